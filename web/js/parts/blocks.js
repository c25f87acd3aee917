// The larger pieces that pages are made of.
import { h } from "../lib/dom.js";
import { copyButton } from "./copy.js";
/** @import { Child } from "../lib/dom.js" */

/**
 * @param {Child} title
 * @param {Child} details The line below the title.
 * @param {Child} [actions]
 */
export function pageHead(title, details, actions) {
  return h(
    "div",
    { class: "page-head" },
    h("div", {}, h("h1", {}, title), details ? h("div", { class: "cluster muted" }, details) : null),
    actions ? h("div", { class: "actions" }, actions) : null,
  );
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function panel(title, ...children) {
  return h("section", { class: "panel", "aria-label": title }, h("h2", {}, title), ...children);
}

/**
 * @param {string} tone
 * @param {Child} headline
 * @param {Child[]} children
 */
export function notice(tone, headline, ...children) {
  return h("div", { class: `notice ${tone}` }, h("strong", { class: "headline" }, headline), ...children);
}

/**
 * A row of named values. Those that are absent are left out.
 * @param {[name: string, value: Child][]} entries
 */
export function facts(entries) {
  const present = entries.filter(([, value]) => value);
  return h(
    "dl",
    { class: "facts" },
    present.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", { class: "cluster" }, value))),
  );
}

/** @param {string} text */
export function command(text) {
  // Lines break between words, not inside "--option".
  const words = text.split(/(\S+)/).map((piece, index) => (index % 2 ? h("span", {}, piece) : piece));
  return h(
    "div",
    { class: "command" },
    h("pre", {}, words),
    copyButton("Copy the command", () => text, { bare: true }),
  );
}

/**
 * Stands where content is missing, and says what to do.
 * @param {"h1" | "h2"} level
 * @param {string} title
 * @param {Child[]} children
 */
export function placeholder(level, title, ...children) {
  return h("div", { class: "placeholder" }, h(level, {}, title), ...children);
}

/**
 * @template Row
 * @typedef {{name: string, head: Child, cell: (row: Row) => Child}} Column `name` is the class of its cells.
 */

/**
 * @template Row
 * @param {string} name The table's class.
 * @param {(Column<Row> | false)[]} columns
 * @param {Row[]} rows
 */
export function table(name, columns, rows) {
  const shown = columns.filter((column) => column !== false);
  /** @param {Row} row */
  const cells = (row) => shown.map((column) => h("td", { class: column.name }, column.cell(row)));
  return h(
    "table",
    { class: `list ${name}` },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        shown.map((column) => h("th", { class: column.name, scope: "col" }, column.head)),
      ),
    ),
    h(
      "tbody",
      {},
      rows.map((row) => h("tr", {}, cells(row))),
    ),
  );
}
