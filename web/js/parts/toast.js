// Says what an action did, to the eye and to a screen reader.
import { h } from "../lib/dom.js";

const SHOWN_MS = 5000;

export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * @param {string} text
 * @param {{sticky?: boolean}} options A sticky one stays until it is dismissed.
 */
export function toast(text, { sticky = false } = {}) {
  const element = h("div", { class: "toast" }, h("span", {}, text));
  const dismiss = () => element.remove();
  if (sticky) element.append(h("button", { type: "button", onclick: dismiss }, "Dismiss"));
  else setTimeout(dismiss, SHOWN_MS);
  toasts.append(element);
}
