// Says what an action did, to the eye and to a screen reader.
import { h, prose } from "../lib/dom.js";

const SHOWN_MS = 5000;

export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * Gives the function that takes it away.
 * @param {string} text Backticks mark code.
 * @param {{sticky?: boolean, button?: HTMLElement}} options A sticky one stays until it is dismissed.
 */
export function toast(text, { sticky = false, button } = {}) {
  const element = h("div", { class: "toast" }, h("p", {}, prose(text)), button);
  const dismiss = () => element.remove();
  if (sticky) element.append(h("button", { type: "button", onclick: dismiss }, "Dismiss"));
  else setTimeout(dismiss, SHOWN_MS);
  toasts.append(element);
  return dismiss;
}
