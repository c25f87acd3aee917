// Forms that show their own failures.
import { Refusal } from "../lib/api.js";
import { fill, h, prose } from "../lib/dom.js";
import { endedTokens, signIn } from "../lib/session.js";
/** @import { Child } from "../lib/dom.js" */

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("label", { class: "field" }, h("span", {}, label), control);
}

/** @param {import("../lib/dom.js").Attributes} attributes Of its input. */
export function tokenField(attributes = {}) {
  const input = h("input", {
    type: "password",
    required: true,
    autocomplete: "current-password",
    class: "mono",
    ...attributes,
  });
  // Password managers file a secret under a user name.
  const account = h("input", { hidden: true, autocomplete: "username", value: "racebook" });
  return { input, element: h("div", {}, account, field("Token", input)) };
}

/** @param {unknown} error */
function explain(error) {
  const message = error instanceof Error ? error.message : String(error);
  if (!(error instanceof Refusal)) return message;
  const cause = endedTokens.length ? "Your session has ended, or its token was revoked." : `Refused: ${message}`;
  return `${cause.replace(/\.?$/, ".")} Nothing was saved. Enter a token to sign in and send this again.`;
}

/**
 * @typedef {object} FormAction
 * @property {string} label
 * @property {(values: Record<string, string>) => Promise<void>} submit
 */

/**
 * While `submit` works, the form shows that. If it fails, the form says why and keeps what was typed.
 * If it is refused, the form asks for a token, and signs in before it tries again.
 * @param {Child} content
 * @param {FormAction} action
 * @param {Child} [otherButton]
 */
export function form(content, { label, submit }, otherButton) {
  const failure = h("p", { class: "alarm", role: "alert" });
  const button = h("button", { type: "submit", class: "primary" }, label);
  // It has no name, so it is none of the form's values.
  const token = tokenField();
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
      if (token.element.isConnected) await signIn(token.input.value);
      token.input.value = "";
      token.element.remove();
      await submit(Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, `${value}`.trim()])));
    } catch (error) {
      fill(failure, prose(explain(error)));
      if (error instanceof Refusal) {
        failure.after(token.element);
        token.input.focus();
      }
    }
    setBusy(false);
  });
  return element;
}
