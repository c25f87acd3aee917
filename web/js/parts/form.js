// Forms that show their own failures.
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
