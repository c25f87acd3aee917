// A race over time: the runs that showed it, how to show it again, and what people decided.
import { h } from "../lib/dom.js";
import { day, percent, share, shortCommit } from "../lib/format.js";
import { command, panel } from "./blocks.js";
import { hitsChart } from "./charts.js";
import { badge, branchLabel, STATUS_TONES, timeLabel } from "./labels.js";
import { commitLink, itemLink } from "./links.js";
/** @import { BriefRun, Decision, Hit, RaceDetails, Rate } from "../lib/documents.js" */

/** @type {Record<string, string>} */
const PAST = {
  accept: "accepted it",
  unaccept: "took its accept back",
  ignore: "ignored it",
  resolve: "resolved it",
  reopen: "reopened it",
  note: "added a note",
  merge: "merged it",
  split: "split a site off",
  fixed: "found it fixed",
  regressed: "found it regressed",
  expired: "stopped ignoring it",
};

/** @param {Rate} rate */
function rateRow(rate) {
  return h(
    "li",
    {},
    h("span", { class: "cluster" }, branchLabel(rate.branch) ?? "no branch", h("span", { class: "muted" }, rate.suite)),
    h("span", {}, h("span", { class: "muted" }, `${share(rate)} · `), percent(rate)),
  );
}

/**
 * @param {string} project
 * @param {Hit} hit
 */
function hitRow(project, hit) {
  return h(
    "li",
    {},
    h(
      "span",
      { class: "cluster" },
      badge(STATUS_TONES[hit.status], hit.status, hit.why),
      branchLabel(hit.branch),
      commitLink(hit),
    ),
    itemLink({ project, list: "runs", id: hit.run }, {}, timeLabel(hit.at)),
  );
}

/**
 * @param {string} project
 * @param {RaceDetails} race
 * @param {BriefRun[] | null} runs
 */
export function hitsPanel(project, race, runs) {
  const { hits, rates } = race;
  return panel(
    "Hits per run",
    hitsChart(project, race, runs),
    h("ul", { class: "rows" }, rates.filter((rate) => rate.runs > 0).map(rateRow)),
    hits.length > 0 &&
      h(
        "details",
        {},
        h("summary", {}, "Runs that showed it"),
        h(
          "ul",
          { class: "rows" },
          hits.map((hit) => hitRow(project, hit)),
        ),
      ),
  );
}

/** @param {RaceDetails} race */
export function reproducePanel(race) {
  return panel(
    "Reproduce",
    command(`racebook verify ${race.id} -- ${race.command ?? "COMMAND"}`),
    h(
      "p",
      { class: "muted" },
      "Repeats the tests until the race shows, or until its absence is convincing.",
      !race.command && " Its logs were uploaded without their command, so fill in your own.",
    ),
  );
}

/**
 * @param {string} project
 * @param {Decision} decision
 */
function decisionRow(project, { action, actor, at, note, until, commit, run }) {
  return h(
    "li",
    {},
    h(
      "span",
      {},
      h("strong", {}, actor ?? "racebook"),
      " ",
      PAST[action] ?? action,
      run && [" in ", itemLink({ project, list: "runs", id: run }, {}, `run ${run}`)],
      commit && [" at ", h("span", { class: "mono" }, shortCommit(commit))],
      until && ` until ${day(until)}`,
    ),
    timeLabel(at),
    note && h("p", { class: "note" }, note),
  );
}

/**
 * @param {string} project
 * @param {RaceDetails} race
 */
export function historyPanel(project, { history, first_seen: first }) {
  const newestFirst = [...history].reverse();
  return panel(
    "History",
    h(
      "ol",
      { class: "history" },
      newestFirst.map((decision) => decisionRow(project, decision)),
      first &&
        h(
          "li",
          {},
          h(
            "span",
            {},
            "First seen in ",
            itemLink({ project, list: "runs", id: first.run }, {}, "a run"),
            first.branch && ` of ${first.branch}`,
          ),
          timeLabel(first.at),
        ),
    ),
  );
}
