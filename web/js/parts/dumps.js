// The stacks of a run's tests that crashed or hung.
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { panel } from "./blocks.js";
import { stackList } from "./stack.js";
/** @import { Dump, DumpStack } from "../lib/documents.js" */

/** @param {DumpStack} stack */
const hasOwnCode = ({ frames }) => frames.some(({ owner }) => owner === "project" || owner === "dependency");

/** @param {DumpStack} stack */
function threadStack(stack) {
  return h(
    "div",
    { class: "thread" },
    h("h3", {}, stack.threads.join(", ")),
    stack.frames.length > 0 ? stackList(stack) : h("p", { class: "muted" }, "Its stack could not be read."),
    stack.cut_off && h("p", { class: "muted" }, "The outer frames of this stack were not kept."),
  );
}

/** @param {Dump} dump */
export function dumpPanel({ title, stacks }) {
  const idle = stacks.some(hasOwnCode) ? stacks.filter((stack) => stack.frames.length > 0 && !hasOwnCode(stack)) : [];
  const idleCount = idle.flatMap((stack) => stack.threads).length;
  return panel(
    title,
    h(
      "div",
      { class: "dump" },
      stacks.filter((stack) => !idle.includes(stack)).map(threadStack),
      idle.length > 0 &&
        h(
          "details",
          {},
          h("summary", {}, `${plural(idleCount, "thread")} with only the runtime's frames`),
          h("div", { class: "threads" }, idle.map(threadStack)),
        ),
    ),
  );
}
