// The function around a site, highlighted, with the reported line marked.
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { highlight } from "../lib/highlight.js";
import { outLink } from "./links.js";

const CONTEXT_LINES = 6;
const LEAST_FOLDED = 3;

/**
 * Hides rows behind a button, unless they are so few that it would save nothing.
 * @param {HTMLElement[]} rows
 */
function folded(rows) {
  if (rows.length < LEAST_FOLDED) return rows;
  const content = h("div", { tabindex: -1 }, rows);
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

/** @param {import("../lib/documents.js").Source} source */
export function sourceListing(source) {
  const marked = source.line - source.first_line;
  const rows = highlight(source.lines, source.language).map((tokens, index) => {
    const number = source.first_line + index;
    const isMarked = index === marked;
    return h(
      "div",
      { class: isMarked ? "line marked" : "line", "aria-current": isMarked && "location" },
      outLink(isMarked ? source.url : null, { class: "number" }, number),
      h(
        "code",
        {},
        tokens.map(({ text, kind }) => (kind ? h("span", { class: `token-${kind}` }, text) : text)),
      ),
    );
  });
  const start = Math.max(marked - CONTEXT_LINES, 0);
  const end = marked + CONTEXT_LINES + 1;
  return h("div", { class: "source" }, folded(rows.slice(0, start)), rows.slice(start, end), folded(rows.slice(end)));
}
