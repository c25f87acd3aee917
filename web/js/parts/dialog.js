// Modal dialogs.
import { h } from "../lib/dom.js";
import { form } from "./form.js";
/** @import { Child } from "../lib/dom.js" */

/**
 * @param {string} title
 * @param {Child} content
 * @param {Parameters<typeof form>[1]} [action] The dialog closes once it succeeds.
 */
export function openDialog(title, content, action) {
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title));
  dialog.addEventListener("close", () => dialog.remove());
  const close = h("button", { type: "button", onclick: () => dialog.close() }, action ? "Cancel" : "Close");
  dialog.append(
    action
      ? form(content, { ...action, submit: (values) => action.submit(values).then(() => dialog.close()) }, close)
      : h("div", { class: "body" }, content, h("div", { class: "actions" }, close)),
  );
  document.body.append(dialog);
  dialog.showModal();
}
