// Keyboard shortcuts. A list takes part by marking the main link of each row with data-row.
import { snapshot } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { currentRoute, listAddress } from "../lib/route.js";
import { openDialog } from "./dialog.js";

const HELP = {
  "/": "Search the races",
  j: "Next row",
  k: "Previous row",
  Enter: "Open the row",
  x: "Select the row",
  Tab: "After x, go to the actions for the selected rows",
  Esc: "Leave the search box or a dialog",
  "?": "Show these keys",
};

export function showKeys() {
  const rows = Object.entries(HELP).map(([key, text]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, text)]);
  openDialog("Keys", h("dl", { class: "keys" }, rows));
}

const focusedRow = () => document.activeElement?.closest("tr");
/** The row that x was last pressed in. */
let pickedRow = focusedRow();

/** @param {number} step */
function move(step) {
  const links = [...document.querySelectorAll("a")].filter((link) => "row" in link.dataset);
  const at = links.findIndex((link) => (focusedRow() ?? pickedRow)?.contains(link));
  links[at < 0 ? 0 : Math.min(Math.max(at + step, 0), links.length - 1)]?.focus();
}

function pick() {
  pickedRow = focusedRow();
  pickedRow?.querySelector("input")?.click();
}

/**
 * Who selects with x moves with j and k, so Tab can skip the rows between the selection and its actions.
 * @param {boolean} isBack
 */
function crossToActions(isBack) {
  const first = document.querySelector(".selection:not([hidden]) button");
  if (!pickedRow?.isConnected || !(first instanceof HTMLElement)) return false;
  if (isBack ? document.activeElement !== first : !focusedRow()) return false;
  (isBack ? pickedRow.querySelector("a") : first)?.focus();
  return true;
}

function selectSearchBox() {
  const box = document.querySelector("input[type=search]");
  if (!(box instanceof HTMLInputElement)) return false;
  box.focus();
  box.select();
  return true;
}

function search() {
  const { project } = currentRoute();
  if (selectSearchBox() || !project || snapshot) return;
  addEventListener("drawn", selectSearchBox, { once: true });
  location.hash = listAddress(project, "races");
}

/** @type {Record<string, () => void>} */
const SHORTCUTS = { "/": search, j: () => move(1), k: () => move(-1), x: pick, "?": showKeys };

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (target instanceof HTMLElement && target.matches("textarea, select, input:not([type=checkbox], [type=radio])")) {
    if (key !== "Escape") return;
    target.blur();
  } else if (key === "Tab") {
    if (!crossToActions(event.shiftKey)) return;
  } else if (SHORTCUTS[key]) {
    SHORTCUTS[key]();
  } else {
    return;
  }
  event.preventDefault();
}
