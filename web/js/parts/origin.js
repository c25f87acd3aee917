// Where a race comes from: the commits between which it came, and the rules that would suit it.
import { h, prose } from "../lib/dom.js";
import { shellQuoted } from "../lib/format.js";
import { command, panel } from "./blocks.js";
import { commitLink, itemLink } from "./links.js";
/** @import { RaceDetails, Sighting } from "../lib/documents.js" */

/**
 * @param {string} project
 * @param {string} label
 * @param {Sighting} end
 */
function endRow(project, label, end) {
  const run = itemLink({ project, list: "runs", id: end.run }, {}, `run ${end.run}`);
  return h("li", {}, h("span", {}, label), h("span", { class: "cluster" }, commitLink(end), run));
}

/**
 * @param {string} project
 * @param {RaceDetails} race
 */
export function commitRangePanel(project, { id, command: tests, commit_range: range }) {
  if (!range) return null;
  const { lacked, showed } = range;
  const ends = [showed.commit, lacked ? lacked.commit : "GOOD_COMMIT"].map((commit) => shellQuoted(commit ?? ""));
  return panel(
    "When it came",
    h(
      "ul",
      { class: "rows" },
      lacked && endRow(project, "Last that convincingly lacked it", lacked),
      endRow(project, "First that showed it", showed),
    ),
    !lacked && h("p", { class: "muted" }, "No earlier commit has had enough runs to show that it lacked the race."),
    command(
      `git bisect start ${ends.join(" ")} && git bisect run racebook verify --bisect ${id} -- ${tests ?? "COMMAND"}`,
    ),
    h("p", { class: "muted" }, "Finds the very commit. Its command must build the tests too."),
  );
}

/** @param {RaceDetails} race */
export function offersPanel({ offers: { inside, skip } }) {
  const offer = (/** @type {string} */ text, /** @type {string} */ words) => [
    h("p", {}, prose(text)),
    command(`racebook ${words}`),
  ];
  if (!inside && skip.length === 0) return null;
  return panel(
    "Whose it is",
    inside &&
      offer(
        "Both accesses are inside one dependency. If it is not yours to fix, let every race inside it pass:",
        `ignore --inside ${shellQuoted(inside)} --reason TEXT`,
      ),
    skip.length > 0 &&
      offer(
        "This site is a small helper with unrelated callers, so several bugs may be one race here. To tell them apart:",
        `skip ${skip.map(shellQuoted).join(" ")}`,
      ),
  );
}
