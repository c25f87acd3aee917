// What a race's page says first: how the run that you came from judged it, and whether it is still open.
import { h, prose } from "../lib/dom.js";
import { capitalized, day, shortCommit } from "../lib/format.js";
import { notice } from "./blocks.js";
import { branchLabel, fails, STATUS_TONES, verdictLabel } from "./labels.js";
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

/** @type {Record<string, string>} What can end a regression, besides an ignore. */
const DECIDED = { accept: "accepted", resolve: "resolved again", fixed: "fixed again", reopen: "reopened" };

/**
 * What people have decided since the run, if that would give the race another status.
 * @param {RaceDetails} race
 */
function changeSince({ run, status, reason, site, sites, state, ignored, undecided, history }) {
  if (fails(status)) {
    if (undecided) return state === "fixed" && status === "new" && "It is now marked as fixed, but this run had it";
    const where = run?.used_baseline_file ? " on this server, but only the baseline file counts" : "";
    const last = history.filter(({ action }) => action in DECIDED).at(-1);
    const deed = status === "regressed" && last ? DECIDED[last.action] : "accepted";
    return `It has been ${ignored ? "ignored" : deed} since${where}`;
  }
  if (status === "ignored") {
    const now = state === "fixed" ? "marked as fixed" : "open again";
    return !ignored && !run?.used_baseline_file && `Its ignore has ended since, and it is ${now}`;
  }
  const isAccepted = sites.some((each) => each.id === site && each.accepted);
  return reason === "accepted" && site && !isAccepted && "Its accept has been taken back since";
}

/**
 * @param {string} project
 * @param {RaceDetails} race
 */
export function runNotice(project, race) {
  const { run, status, why } = race;
  if (!run || !status) return notice("plain", "The run in this address did not show this race, or is not stored here");
  const change = changeSince(race);
  const outcome = fails(status) ? "it failed the build" : "it did not fail the build";
  return notice(
    change && !fails(status) ? "warn" : STATUS_TONES[status],
    change ? `${capitalized(status)} in this run: ${outcome}. ${change}.` : headline(race, status),
    h(
      "div",
      { class: "cluster origin" },
      branchLabel(run.branch),
      commitLink(run),
      !run.complete && verdictLabel(run),
      itemLink({ project, list: "runs", id: run.id }, {}, "See the run"),
    ),
    h("p", {}, change ? "At the time: " : null, prose(why ?? ""), change ? " A run keeps its verdict." : null),
  );
}

/**
 * @param {string} project
 * @param {RaceDetails} race
 */
function regressionNotice(project, { history, fixed_commit: fix }) {
  const found = history.filter((decision) => decision.action === "regressed").at(-1);
  return notice(
    "bad",
    `Regressed: it was fixed${fix ? ` at ${shortCommit(fix)}` : ""}, and is back on the baseline`,
    found &&
      h(
        "div",
        { class: "cluster origin" },
        commitLink(found),
        found.run && itemLink({ project, list: "runs", id: found.run }, {}, "See the run that found it"),
      ),
  );
}

/**
 * @param {string} project
 * @param {RaceDetails} race
 */
export function stateNotice(project, race) {
  const { state, status, ignored, fixed_commit: commit, quiet } = race;
  if (ignored && !race.regressed) {
    const until = ignored.until ? ` until ${day(ignored.until)}` : "";
    const by = race.ignored_by_rule ? " by a rule of the project" : "";
    // A merge can join an ignored race with an open one, and an ignored one can gain a site.
    const what = state === "ignored" && !race.undecided ? "Ignored" : "Partly ignored";
    return notice("plain", `${what}${by}${until}`, h("p", {}, ignored.reason));
  }
  if (state === "fixed")
    return notice(fails(status) ? "plain" : "good", commit ? `Fixed at ${shortCommit(commit)}` : "Fixed");
  if (race.regressed) return status !== "regressed" && regressionNotice(project, race);
  return quiet && notice("plain", "Quiet", h("p", {}, "Recent runs have missed it, but too few to call it fixed."));
}
