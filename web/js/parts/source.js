// The function around a site, highlighted, with its line and expression marked.
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { highlight } from "../lib/highlight.js";
import { outLink } from "./links.js";
/** @import { Source } from "../lib/documents.js" */
/** @import { Token } from "../lib/highlight.js" */

const CONTEXT_LINES = 6;
const LEAST_FOLDED = 3;

/**
 * Hides rows behind a button, unless they are so few that it would save nothing.
 * @param {HTMLElement[]} rows
 */
function folded(rows) {
  if (rows.length < LEAST_FOLDED) return rows;
  const content = h("div", { tabindex: -1, "data-in-use": true }, rows);
  const button = h(
    "button",
    { type: "button", class: "more", onclick: unfold },
    `Show ${plural(rows.length, "more line")}`,
  );
  function unfold() {
    button.replaceWith(content);
    content.focus({ preventScroll: true });
  }
  return [button];
}

/**
 * @param {Token[]} tokens
 * @param {number} from
 * @param {number} to Both count characters from 0.
 */
function coloured(tokens, from, to) {
  let at = 0;
  return tokens.map(({ text, kind }) => {
    const characters = [...text];
    const part = characters.slice(Math.max(from - at, 0), Math.max(to - at, 0)).join("");
    at += characters.length;
    return part && kind ? h("span", { class: `token-${kind}` }, part) : part;
  });
}

/**
 * @param {Source} source
 * @param {Token[]} tokens
 * @param {number} number
 */
function lineCode({ line, column, end_line, end_column }, tokens, number) {
  if (!column || !end_line || !end_column || number < line || number > end_line) return coloured(tokens, 0, Infinity);
  const indent = tokens
    .map(({ text }) => text)
    .join("")
    .search(/\S|$/);
  const from = number === line ? column - 1 : indent;
  const to = number === end_line ? end_column - 1 : Infinity;
  return [coloured(tokens, 0, from), h("mark", {}, coloured(tokens, from, to)), coloured(tokens, to, Infinity)];
}

/** @param {Source} source */
export function sourceListing(source) {
  const marked = source.line - source.first_line;
  const rows = highlight(source.lines, source.language).map((tokens, index) => {
    const number = source.first_line + index;
    const isMarked = index === marked;
    return h(
      "div",
      { class: isMarked ? "line marked" : "line", "aria-current": isMarked && "location" },
      outLink(isMarked ? source.url : null, { class: "number" }, number),
      h("code", {}, lineCode(source, tokens, number)),
    );
  });
  const start = Math.max(marked - CONTEXT_LINES, 0);
  const end = marked + CONTEXT_LINES + 1;
  return h("div", { class: "source" }, folded(rows.slice(0, start)), rows.slice(start, end), folded(rows.slice(end)));
}
