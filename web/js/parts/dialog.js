// Modal dialogs, and forms that show their own failures.
import { fill, h } from "../lib/dom.js";
/** @import { Child } from "../lib/dom.js" */

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("label", { class: "field" }, h("span", {}, label), control);
}

/**
 * If `submit` fails, the form says why and keeps what was typed.
 * @param {Child} content
 * @param {{label: string, submit: (values: Record<string, string>) => Promise<void>}} action
 * @param {Child} [otherButton]
 */
export function form(content, { label, submit }, otherButton) {
  const failure = h("p", { class: "alarm", role: "alert" });
  const button = h("button", { type: "submit", class: "primary" }, label);
  const element = h("form", {}, content, failure, h("div", { class: "actions" }, otherButton, button));
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    button.disabled = true;
    fill(failure);
    try {
      await submit(Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, `${value}`.trim()])));
    } catch (error) {
      fill(failure, error instanceof Error ? error.message : String(error));
    }
    button.disabled = false;
  });
  return element;
}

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
