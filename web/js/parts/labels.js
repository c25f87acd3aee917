// Small marks for verdicts, states, branches and times. Each says its meaning in words as well as in colour.
import { h } from "../lib/dom.js";
import { ago, capitalized, count } from "../lib/format.js";
import { icon } from "./icons.js";
import { commitLink, itemLink } from "./links.js";
/** @import { BriefRun, Race, Status, Verdict } from "../lib/documents.js" */

/** @type {Record<Verdict, string>} */
const VERDICT_TONES = { pass: "good", fail: "bad", inconclusive: "warn" };
/** @type {Record<Status, string>} */
export const STATUS_TONES = { new: "bad", regressed: "bad", ignored: "plain", known: "plain" };
export const STATUSES = /** @type {Status[]} */ (Object.keys(STATUS_TONES));

/** @param {Status | null | undefined} status */
export function fails(status) {
  return status === "new" || status === "regressed";
}

/**
 * Whether accepting would change anything. A race that failed a run may be fixed or ignored elsewhere, and still need it.
 * @param {Race & {status?: Status | null}} race
 */
export function awaitsDecision({ state, status, accepted, regressed }) {
  if (status === "regressed") return state === "fixed" || regressed;
  return (state === "open" || status === "new") && (regressed || !accepted);
}

/**
 * @param {string} tone
 * @param {string} text
 * @param {string} [title]
 */
export function badge(tone, text, title) {
  return h("span", { class: `badge ${tone}`, title }, text);
}

/**
 * A run whose log lacks reports is not green, even if it passed.
 * @param {BriefRun} run
 * @param {string} [text] In place of the verdict's name.
 */
export function verdictLabel({ verdict, complete }, text) {
  const isDoubtful = verdict === "pass" && !complete;
  const look = isDoubtful ? "inconclusive" : verdict;
  const name = isDoubtful ? "Pass, incomplete" : capitalized(verdict);
  return h("span", { class: `verdict ${VERDICT_TONES[look]}` }, icon(look), text ?? name);
}

/** @param {Race & {status?: Status | null, undecided?: boolean}} race */
export function stateBadge(race) {
  if (race.state === "ignored" && race.undecided) return badge("bad", "New site", "Its ignore does not cover this run");
  if (race.state === "fixed" && fails(race.status)) return badge("plain", "Fixed", "Fixed, but not in this run");
  if (race.state === "fixed") return badge("good", "Fixed");
  if (race.state === "ignored") return badge("plain", "Ignored", race.ignored?.reason);
  if (race.regressed) return badge("bad", "Regressed", "It was fixed, and has shown again");
  if (race.quiet) return badge("info", "Quiet", "Open, and missing from recent runs: too few to call it fixed");
  if (race.accepted) return badge("plain", "Accepted", "Open, and fails no build");
  // The baseline branch or the baseline file can make it known to a run.
  if (race.status === "known") return badge("plain", "Open", "Open, and known to this run");
  return badge("bad", "New", "Open, and nobody has accepted it");
}

/** @param {string | null} branch */
export function branchLabel(branch) {
  return branch ? h("span", { class: "branch" }, icon("branch"), branch) : null;
}

/**
 * What a run tested.
 * @param {BriefRun} run
 */
export function revisionLabels(run) {
  return [
    branchLabel(run.branch),
    commitLink(run),
    !run.branch && !run.commit && h("span", { class: "muted" }, "no branch or commit"),
    run.is_baseline && badge("plain", "baseline", "Other branches are judged against runs like this"),
    run.modified && badge("plain", "modified", "The checkout had changes that were not committed"),
  ];
}

/** @param {string} time */
export function timeLabel(time) {
  return h("time", { datetime: time, title: new Date(time).toLocaleString() }, ago(time));
}

/**
 * A run in one line. Its verdict links to its page.
 * @param {string} project
 * @param {BriefRun} run
 */
export function runLabels(project, run) {
  return [
    itemLink({ project, list: "runs", id: run.id }, {}, verdictLabel(run)),
    branchLabel(run.branch),
    timeLabel(run.created_at),
  ];
}

/**
 * "1 new, 17 known".
 * @param {BriefRun} run
 */
export function countLabels(run) {
  const present = STATUSES.filter((status) => run.counts[status] > 0);
  if (!present.length) return h("span", { class: "muted" }, run.complete ? "no races" : "nothing proved");
  return h(
    "span",
    { class: "cluster" },
    present.map((status) =>
      h("span", { class: fails(status) ? "alarm" : "muted" }, `${count(run.counts[status])} ${status}`),
    ),
  );
}
