// Modal dialogs.
import { h } from "../lib/dom.js";
import { form } from "./form.js";
import { toast } from "./toast.js";
/**
 * @import { Child } from "../lib/dom.js"
 * @import { FormAction } from "./form.js"
 */

/** @param {HTMLDialogElement} dialog */
function show(dialog) {
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * A request that is on its way cannot be called back. So meanwhile the dialog can be closed but not cancelled, and it
 * comes back with what was typed if the request fails.
 * @param {HTMLDialogElement} dialog
 * @param {HTMLButtonElement} close
 * @param {FormAction["submit"]} submit
 * @returns {FormAction["submit"]}
 */
function followed(dialog, close, submit) {
  const hint = h("p", { class: "muted", role: "status" }, "Waiting for the server. Closing this does not stop it.");
  return async (values) => {
    let dismiss = () => {};
    const onClose = () => (dismiss = toast(`${dialog.ariaLabel}: still waiting for the server…`, { sticky: true }));
    dialog.addEventListener("close", onClose);
    close.textContent = "Close";
    close.parentElement?.before(hint);
    try {
      await submit(values);
      dialog.close();
    } catch (error) {
      if (!dialog.open) show(dialog);
      throw error;
    } finally {
      dialog.removeEventListener("close", onClose);
      close.textContent = "Cancel";
      hint.remove();
      dismiss();
    }
  };
}

/**
 * @param {string} title
 * @param {Child} content
 * @param {FormAction} [action] The dialog closes once it succeeds.
 */
export function openDialog(title, content, action) {
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title));
  dialog.addEventListener("close", () => dialog.open || dialog.remove());
  const close = h("button", { type: "button", onclick: () => dialog.close() }, action ? "Cancel" : "Close");
  dialog.append(
    action
      ? form(content, { ...action, submit: followed(dialog, close, action.submit) }, close)
      : h("div", { class: "body" }, content, h("div", { class: "actions" }, close)),
  );
  show(dialog);
}
