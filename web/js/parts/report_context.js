// The rest of a report: where its threads, memory and mutexes came from, and its text as ThreadSanitizer printed it.
import { h } from "../lib/dom.js";
import { panel } from "./blocks.js";
import { copyButton } from "./copy.js";
import { stackList } from "./stack.js";
/** @import { Report, Section } from "../lib/documents.js" */

/** @param {Section} section */
function sectionCard(section) {
  return h(
    "div",
    { class: "card context" },
    h("h3", {}, section.header?.replace(/( at)?:$/, "") || "Stack"),
    section.frames.length > 0 && stackList(section),
    section.stack_lost && h("p", { class: "muted" }, "ThreadSanitizer lost this stack."),
  );
}

/** @param {Report} report */
export function contextPanels(report) {
  const threads = report.sections.filter((section) => section.type === "thread");
  const others = report.sections.filter((section) => section.type !== "thread" && section.type !== "cycle");
  return [
    threads.length > 0 && panel("Where the threads were spawned", threads.map(sectionCard)),
    others.length > 0 && panel("Memory, mutexes and other stacks", others.map(sectionCard)),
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
