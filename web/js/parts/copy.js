import { h } from "../lib/dom.js";
import { openDialog } from "./dialog.js";
import { icon } from "./icons.js";
import { toast } from "./toast.js";

/** @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied.");
  } catch {
    // Browsers keep the clipboard from pages served by plain HTTP.
    const area = h("textarea", { class: "mono", readonly: true, rows: 12, "aria-label": "Text to copy" }, text);
    openDialog("Copy this text", [h("p", {}, "The browser does not let this page write to the clipboard."), area]);
    area.select();
  }
}

/**
 * @param {string} label
 * @param {() => string} text
 * @param {{bare?: boolean}} options A bare button shows only its icon.
 */
export function copyButton(label, text, { bare = false } = {}) {
  const look = bare ? { class: "bare", title: label, "aria-label": label } : {};
  return h("button", { type: "button", onclick: () => copy(text()), ...look }, icon("copy"), !bare && label);
}
