// The tests that showed a race, each with the command that runs it alone.
import { h, joined } from "../lib/dom.js";
import { command, panel } from "./blocks.js";
/** @import { Race, Test } from "../lib/documents.js" */

const TESTS_OPEN = 3;

/**
 * The few words that tell a test from the others of its race.
 * @param {Test} test
 */
export function testName(test) {
  return test.case ?? (test.candidates.join(" or ") || test.program);
}

/** @param {Test} test */
function testEntry(test) {
  const remarks = [
    testName(test) !== test.program && test.program && h("span", { class: "mono" }, test.program),
    test.told_by === "frame" && "a function in the stack",
    test.candidates.length > 0 && "these may have run at once",
    test.seed !== null && `seed ${test.seed}`,
    test.on_purpose && "races on purpose",
  ];
  return h(
    "li",
    {},
    h("strong", {}, testName(test) ?? "An unnamed test"),
    h("div", { class: "muted" }, joined(remarks, " · ")),
    test.command && command(test.command),
  );
}

/** @param {Race} race */
export function testsPanel({ tests }) {
  if (tests.length === 0) return null;
  const list = (/** @type {Test[]} */ some) => h("ul", { class: "tests" }, some.map(testEntry));
  const rest = tests.slice(TESTS_OPEN);
  return panel(
    "Tests",
    list(tests.slice(0, TESTS_OPEN)),
    rest.length > 0 && h("details", {}, h("summary", {}, `${rest.length} more`), list(rest)),
  );
}
