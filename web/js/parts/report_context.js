// The rest of a report: where its threads, memory and mutexes came from, and its text as ThreadSanitizer printed it.
import { h } from "../lib/dom.js";
import { frameName, framePlace, siteFrame } from "../lib/format.js";
import { panel } from "./blocks.js";
import { copyButton } from "./copy.js";
import { stackList } from "./stack.js";
/** @import { Report, Section } from "../lib/documents.js" */

/**
 * One line that names the section's site, and opens to its stack.
 * @param {Section} section
 */
function sectionRow(section) {
  const title = section.header?.replace(/( at| here)?:$/, "") || "Stack";
  if (!section.frames.length) return h("p", {}, title, section.stack_lost && " (ThreadSanitizer lost this stack)");
  const site = siteFrame(section);
  return h(
    "details",
    {},
    h(
      "summary",
      {},
      title,
      site && h("span", { class: "mono" }, frameName(site), " ", h("span", { class: "muted" }, framePlace(site))),
    ),
    stackList(section),
  );
}

/**
 * @param {string} title
 * @param {Section[]} sections
 */
function sectionsPanel(title, sections) {
  return sections.length > 0 && panel(title, h("div", { class: "context card" }, sections.map(sectionRow)));
}

/** @param {Report} report */
export function contextPanels(report) {
  const threads = report.sections.filter((section) => section.type === "thread");
  const others = report.sections.filter((section) => section.type !== "thread" && section.type !== "cycle");
  return [
    sectionsPanel("Where the threads were spawned", threads),
    sectionsPanel("Memory, mutexes and other stacks", others),
  ];
}

/** @param {Report} report */
export function rawPanel({ raw, program }) {
  return raw
    ? panel(
        "Raw report",
        h(
          "details",
          { class: "raw card" },
          h("summary", {}, "As ThreadSanitizer printed it", program && ` for ${program}`),
          copyButton("Copy the raw report", () => raw, { bare: true }),
          h("pre", { tabindex: 0 }, raw),
        ),
      )
    : null;
}
