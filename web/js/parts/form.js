// Forms that show their own failures.
import { fill, h, prose } from "../lib/dom.js";
/** @import { Child } from "../lib/dom.js" */

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("label", { class: "field" }, h("span", {}, label), control);
}

/**
 * @typedef {object} FormAction
 * @property {string} label
 * @property {(values: Record<string, string>) => Promise<void>} submit
 */

/**
 * While `submit` works, the form shows that. If it fails, the form says why and keeps what was typed.
 * @param {Child} content
 * @param {FormAction} action
 * @param {Child} [otherButton]
 */
export function form(content, { label, submit }, otherButton) {
  const failure = h("p", { class: "alarm", role: "alert" });
  const button = h("button", { type: "submit", class: "primary" }, label);
  const element = h("form", {}, content, failure, h("div", { class: "actions" }, otherButton, button));
  /** @param {boolean} isBusy Nothing is disabled outright, as that would lose the focus. */
  function setBusy(isBusy) {
    element.ariaBusy = button.ariaDisabled = isBusy ? "true" : null;
    fill(button, isBusy && h("span", { class: "spinner" }), label);
  }
  element.addEventListener("input", () => (element.dataset.inUse = ""));
  element.addEventListener("beforeinput", (event) => element.ariaBusy && event.preventDefault());
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    setBusy(true);
    fill(failure);
    try {
      await submit(Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, `${value}`.trim()])));
    } catch (error) {
      fill(failure, prose(error instanceof Error ? error.message : String(error)));
    }
    setBusy(false);
  });
  return element;
}
