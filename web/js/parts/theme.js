// Light or dark: the system's choice, until the person makes another.
import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

const KEY = "racebook-theme";
const root = document.documentElement;

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A sandboxed page, as CI services show artifacts in, has no storage. The choice then lasts until a reload.
  }
}

export function restoreTheme() {
  withStorage((storage) => (root.dataset.theme = storage.getItem(KEY) ?? ""));
}

function toggle() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  const choice = wanted === system ? "" : wanted;
  root.dataset.theme = choice;
  withStorage((storage) => storage.setItem(KEY, choice));
}

export function themeButton() {
  const label = "Switch between light and dark";
  return h(
    "button",
    { type: "button", class: "bare", title: label, "aria-label": label, onclick: toggle },
    icon("theme"),
  );
}
