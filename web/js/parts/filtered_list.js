// A list whose filters live in the address. A change redraws only the results, so typing goes on undisturbed.
import { fill, h } from "../lib/dom.js";
import { listAddress } from "../lib/route.js";
import { failureView } from "./failure.js";
import { buttonLink } from "./links.js";
/**
 * @import { Child } from "../lib/dom.js"
 * @typedef {Record<string, string>} Filters
 * @typedef {{content: Child, isEmpty: boolean, next: string | null, counts?: Record<string, number>}} Loaded
 */

const TYPING_PAUSE_MS = 150;

/**
 * @param {string} name
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {Filters} filters
 */
export function filterMenu(name, label, options, filters) {
  const current = filters[name] ?? "";
  const all = options.some(([value]) => value === current) ? options : [...options, [current, current]];
  return h(
    "select",
    { name, "aria-label": label },
    all.map(([value, text]) => h("option", { value, selected: value === current }, text)),
  );
}

/**
 * A menu of the values that a project has, if it has any.
 * @param {string} name
 * @param {string[]} values
 * @param {Filters} filters
 */
export function valueMenu(name, values, filters) {
  const choices = values.filter(Boolean).map((value) => /** @type {[string, string]} */ ([value, value]));
  if (!choices.length && !filters[name]) return null;
  return filterMenu(name, `Filter by ${name}`, [["", `Any ${name}`], ...choices], filters);
}

/**
 * @param {object} list
 * @param {string} list.project
 * @param {"races" | "runs"} list.name
 * @param {Filters} list.filters As the address has them.
 * @param {Child} list.controls Named inputs and menus, one for each filter.
 * @param {(filters: Filters) => Promise<Loaded>} list.load
 * @param {(counts: Loaded["counts"]) => void} [list.showCounts] Called as the results change.
 */
export async function filteredList({ project, name, filters, controls, load, showCounts }) {
  const results = h("div", { class: "results" });
  const form = h("form", { class: "filters", role: "search" }, controls);
  let shown = filters;
  let timer = 0;

  /**
   * @param {Filters} wanted
   * @returns {Promise<{parts: Child[], counts?: Loaded["counts"]}>}
   */
  async function page(wanted) {
    const address = location.hash;
    const { content, isEmpty, next, counts } = await load(wanted);
    // Triage can empty the last page while earlier ones still have rows.
    if (isEmpty && wanted.cursor && address === location.hash) {
      const first = { ...wanted, cursor: "" };
      history.replaceState(null, "", listAddress(project, name, first));
      return page(first);
    }
    const links = [
      wanted.cursor && buttonLink(listAddress(project, name, { ...wanted, cursor: null }), "First page"),
      next && buttonLink(listAddress(project, name, { ...wanted, cursor: next }), "Next page"),
    ];
    const pages = links.some(Boolean) && h("nav", { class: "actions pages", "aria-label": "Pages" }, links);
    return { parts: [content, pages], counts };
  }

  /** @param {Awaited<ReturnType<typeof page>>} loaded */
  function show({ parts, counts }) {
    fill(results, ...parts);
    showCounts?.(counts);
  }

  async function apply() {
    clearTimeout(timer);
    if (!form.isConnected) return;
    const entries = [...new FormData(form)].map(([key, value]) => [key, `${value}`.trim()]);
    /** @type {Filters} */
    const wanted = { ...Object.fromEntries(entries), limit: filters.limit ?? "" };
    const address = listAddress(project, name, wanted);
    if (address === location.hash) return;
    // One search is one step back, however many keys it took.
    if (shown.q && wanted.q && shown.q !== wanted.q) history.replaceState(null, "", address);
    else history.pushState(null, "", address);
    shown = wanted;
    results.ariaBusy = "true";
    const loaded = await page(wanted).catch((error) => ({ parts: [failureView(error, "h2").content] }));
    if (shown !== wanted) return;
    results.ariaBusy = null;
    show(loaded);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    apply();
  });
  form.addEventListener("input", (event) => {
    clearTimeout(timer);
    if (event.target instanceof HTMLInputElement && event.target.type === "search") {
      timer = setTimeout(apply, TYPING_PAUSE_MS);
    } else {
      apply();
    }
  });
  show(await page(filters));
  return [form, results];
}
