// Keeps an open page up to date, without taking away what the person is doing on it.
import { snapshot, viewHasChanged } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ago } from "../lib/format.js";
import { currentRoute, refresh } from "../lib/route.js";
import { toast } from "./toast.js";

const POLL_MS = 30_000;
const LISTS = ["projects", "races", "runs"];
const FOCUSABLE = "a, button, input, select, summary";

/** Whether drawing the view again would lose something. A part that holds such a thing has data-in-use. */
function isInUse() {
  const holder = document.querySelector("dialog[open], main tbody :checked, main [data-in-use]");
  return Boolean(holder) || getSelection()?.type === "Range";
}

/**
 * What an element is known by from one drawing of a view to the next.
 * @param {Element} element
 */
function identity(element) {
  const value = element.matches("[type=radio]") && element.getAttribute("value");
  const name = ["href", "name", "aria-label"].map((key) => element.getAttribute(key)).find(Boolean);
  return [element.tagName, name ?? element.textContent, value].join("\n");
}

/**
 * A function that finds the element which stands for this one in the next drawing.
 * @param {Element} element
 */
function finder(element) {
  const wanted = identity(element);
  const alike = () => [...document.querySelectorAll(FOCUSABLE)].filter((other) => identity(other) === wanted);
  const index = alike().indexOf(element);
  return () => alike()[index];
}

/** Notes the focus and what is unfolded, and gives the function that restores them in the next drawing. */
export function keepPlace() {
  const unfolded = [...document.querySelectorAll("main details[open] > summary")].map(finder);
  const before = document.activeElement;
  const findFocused = before?.matches(FOCUSABLE) && finder(before);
  return () => {
    for (const find of unfolded) find()?.parentElement?.setAttribute("open", "");
    const after = findFocused && findFocused();
    if (after instanceof HTMLElement) after.focus({ preventScroll: true });
    if (after instanceof HTMLInputElement && before instanceof HTMLInputElement && after.type === "search") {
      after.value = before.value;
      after.setSelectionRange(before.selectionStart, before.selectionEnd);
    }
  };
}

/**
 * Looks for changes on each return to the window, and now and then while a list is in view.
 * @param {(isStillWanted: () => boolean) => Promise<void>} redraw
 */
export function watchForUpdates(redraw) {
  if (snapshot) return;
  let timer = 0;
  let inputs = 0;
  let isChecking = false;
  let isBehind = false;
  /** @type {(() => void) | null} */
  let withdrawOffer = null;

  /** @param {boolean} hasReturned */
  async function update(hasReturned) {
    const inputsBefore = inputs;
    const hasChanged = await viewHasChanged();
    if (!hasChanged && !isBehind) return;
    isBehind = true;
    // A menu that is open has the focus, and cannot be opened again by a script.
    const mayRedraw = () =>
      inputs === inputsBefore && !isInUse() && (hasReturned || !document.activeElement?.matches("select"));
    if (mayRedraw()) await redraw(mayRedraw);
    if (!isBehind || withdrawOffer) return;
    const button = h("button", { type: "button", onclick: refresh }, "Show the changes");
    withdrawOffer = toast("This page is out of date.", { sticky: true, button });
  }

  /** @param {boolean} hasReturned */
  async function check(hasReturned) {
    schedule();
    if (isChecking || document.hidden || document.querySelector("[aria-busy]")) return;
    for (const time of document.querySelectorAll("time")) time.textContent = ago(time.dateTime);
    if (!hasReturned && !LISTS.includes(currentRoute().page)) return;
    isChecking = true;
    await update(hasReturned).finally(() => (isChecking = false));
  }

  function schedule() {
    clearTimeout(timer);
    timer = setTimeout(() => check(false), POLL_MS);
  }

  addEventListener("input", () => inputs++);
  addEventListener("focus", () => check(true));
  document.addEventListener("visibilitychange", () => check(true));
  addEventListener("drawn", () => {
    isBehind = false;
    withdrawOffer?.();
    withdrawOffer = null;
    schedule();
  });
}
