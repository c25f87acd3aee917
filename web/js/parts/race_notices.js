// What a race's page says first: how the run that you came from judged it, and whether it is still open.
import { h } from "../lib/dom.js";
import { day, shortCommit } from "../lib/format.js";
import { notice, prose } from "./blocks.js";
import { awaitsDecision, branchLabel, fails, STATUS_TONES, verdictLabel } from "./labels.js";
import { commitLink, itemLink } from "./links.js";
/** @import { RaceDetails, Status } from "../lib/documents.js" */

/**
 * Answers "did my change do this?" as far as the gate can tell.
 * @param {RaceDetails} race
 * @param {Status} status
 */
function headline({ run, reason, first_seen: first, sites }, status) {
  if (status === "known") return "Known: it does not fail the build";
  if (status === "ignored") return "Ignored: it does not fail the build";
  if (status === "regressed") return "Regressed: it was fixed, is back in this run, and fails the build";
  if (reason === "unknown_in_old_code") return "New: it fails the build, but this change probably did not cause it";
  if (first?.run === run?.id) return "New: first seen in this run, and it fails the build";
  if (sites.some((site) => site.accepted) && sites.some((site) => !site.accepted)) {
    return "New: a known race has gained a site, and it fails the build";
  }
  return "New: it fails the build, though other runs have shown the race too";
}

/**
 * @param {string} project
 * @param {RaceDetails} race
 */
export function runNotice(project, race) {
  const { run, status, why, state } = race;
  if (!run || !status) return notice("plain", "The run in this address did not show this race, or is not stored here");
  const decided = fails(status) && !awaitsDecision(race);
  return notice(
    STATUS_TONES[status],
    headline(race, status),
    h(
      "div",
      { class: "cluster origin" },
      branchLabel(run.branch),
      commitLink(run),
      run.verdict === "inconclusive" && verdictLabel(run.verdict),
      itemLink({ project, list: "runs", id: run.id }, {}, "See the run"),
    ),
    h(
      "p",
      {},
      prose(why ?? ""),
      decided && ` It has been ${state === "ignored" ? "ignored" : "accepted"} since; a run keeps its verdict.`,
    ),
  );
}

/** @param {RaceDetails} race */
export function stateNotice({ state, status, ignored, fixed_commit: commit, quiet }) {
  if (state === "ignored" && ignored) {
    const until = ignored.until ? ` until ${day(ignored.until)}` : "";
    return notice("plain", `Ignored${until}`, h("p", {}, ignored.reason));
  }
  if (state === "fixed")
    return notice(fails(status) ? "plain" : "good", commit ? `Fixed at ${shortCommit(commit)}` : "Fixed");
  return quiet && notice("plain", "Quiet", h("p", {}, "Recent runs have missed it, but too few to call it fixed."));
}
