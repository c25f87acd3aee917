// A race's page. Its first screen answers which lines collide, whether this change did it, and what to do.
import { ApiError, getDocument, snapshot } from "../lib/api.js";
import { h, joined } from "../lib/dom.js";
import { count, overallRate, percent, plural, shortCommit } from "../lib/format.js";
import { raceMarkdown } from "../lib/markdown.js";
import { itemAddress } from "../lib/route.js";
import { canTriage } from "../lib/session.js";
import { accessCard } from "../parts/access.js";
import { facts, notice, pageHead, prose } from "../parts/blocks.js";
import { CHART_RUNS } from "../parts/charts.js";
import { copyButton } from "../parts/copy.js";
import { cycleFigure } from "../parts/cycle.js";
import { branchLabel, fails, stateBadge, STATUS_TONES, timeLabel, verdictLabel } from "../parts/labels.js";
import { commitLink, itemLink } from "../parts/links.js";
import { historyPanel, hitsPanel, reproducePanel } from "../parts/race_life.js";
import { sitesPanel } from "../parts/race_sites.js";
import { contextPanels, rawPanel } from "../parts/report_context.js";
import { triageButtons } from "../parts/triage.js";
/** @import { BriefRun, RaceDetails, Report, Sighting } from "../lib/documents.js" */

const HEADLINES = {
  new: "New in this run, so it fails the build",
  regressed: "Fixed before and back in this run, so it fails the build",
  ignored: "Ignored, so it does not fail this run",
  known: "Known before this run, so it does not fail the build",
};

/**
 * @param {string} project
 * @param {RaceDetails} race
 * @param {string | null} askedRun
 */
function runNotice(project, { run, status, why, accepted, regressed, state }, askedRun) {
  if (!run || !status) {
    return askedRun ? notice("plain", "The run in this address did not show this race, or is no longer stored") : null;
  }
  const settled = fails(status) && (state === "ignored" || (accepted && !regressed));
  return notice(
    STATUS_TONES[status],
    HEADLINES[status],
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
      settled && ` It has been ${state === "ignored" ? "ignored" : "accepted"} since; a run keeps its verdict.`,
    ),
  );
}

/** @param {RaceDetails} race */
function stateNotice({ state, ignored, fixed_commit: commit, quiet }) {
  if (state === "ignored" && ignored) {
    return notice(
      "plain",
      ignored.until ? `Ignored until ${ignored.until.slice(0, 10)}` : "Ignored",
      h("p", {}, ignored.reason),
    );
  }
  if (state === "fixed") return notice("good", commit ? `Fixed at ${shortCommit(commit)}` : "Fixed");
  return quiet && notice("plain", "Quiet", h("p", {}, "Recent runs have missed it, but too few to call it fixed."));
}

/**
 * @param {string} project
 * @param {Sighting | null} seen
 */
function sighting(project, seen) {
  return (
    seen && [
      itemLink({ project, list: "runs", id: seen.run }, {}, timeLabel(seen.at)),
      h("span", { class: "cluster muted" }, branchLabel(seen.branch), commitLink(seen)),
    ]
  );
}

/**
 * @param {string} project
 * @param {RaceDetails} race
 * @param {string | null | undefined} base
 */
function raceFacts(project, race, base) {
  const rate = overallRate(race.rates, base);
  return facts([
    [
      "Hit rate",
      rate.runs > 0 && [percent(rate), h("span", { class: "muted" }, `${rate.hits} of ${plural(rate.runs, "run")}`)],
    ],
    ["Reports", count(race.report_count)],
    ["First seen", sighting(project, race.first_seen)],
    ["Last seen", sighting(project, race.last_seen)],
    ["Programs", race.programs.join(", ")],
  ]);
}

/** @param {Report | null} report */
function collision(report) {
  if (!report)
    return [notice("plain", "No report of this race is stored", h("p", {}, "The next run that shows it adds one."))];
  return [
    report.cut_off &&
      notice("warn", "This report was cut off", h("p", {}, "The log ended before it did, so parts are missing.")),
    cycleFigure(report),
    h("div", { class: "accesses" }, report.accesses.map(accessCard)),
  ];
}

/**
 * @param {string} project
 * @param {RaceDetails} race
 */
function head(project, race) {
  const address = snapshot ? null : new URL(itemAddress(project, "races", race.id), location.href).href;
  const urgent =
    Boolean(race.status && fails(race.status)) && race.state !== "ignored" && (race.regressed || !race.accepted);
  return pageHead(
    race.title,
    [stateBadge(race), h("span", {}, joined([race.kind, h("span", { class: "mono" }, race.id)], " · "))],
    [
      canTriage(project) && triageButtons(project, [race], { urgent }),
      copyButton("Copy as Markdown", () => raceMarkdown(race, address)),
    ],
  );
}

/**
 * A link from an old build outlives its run, and should still lead to the race.
 * @param {string} project
 * @param {string} id
 * @param {string | null} run
 * @param {string | null} pair
 * @returns {Promise<RaceDetails>}
 */
async function loadRace(project, id, run, pair) {
  try {
    return await getDocument(project, ["races", id], { run, pair });
  } catch (error) {
    if (run && error instanceof ApiError && error.status === 404) return loadRace(project, id, null, pair);
    throw error;
  }
}

/** @param {import("../lib/route.js").Route} route */
export async function racePage({ project, id, query }) {
  const askedRun = query.get("run");
  /** @type {[RaceDetails, {runs: BriefRun[]} | null]} */
  const [race, latest] = await Promise.all([
    loadRace(project, id, askedRun, query.get("pair")),
    snapshot ? null : getDocument(project, ["runs"], { limit: CHART_RUNS }),
  ]);
  const content = [
    head(project, race),
    runNotice(project, race, askedRun),
    stateNotice(race),
    ...collision(race.report),
    race.cure && h("section", { class: "cure" }, h("h2", {}, "The usual cure"), h("p", {}, prose(race.cure))),
    raceFacts(project, race, (race.run ?? latest?.runs[0])?.base),
    h(
      "div",
      { class: "columns" },
      h("div", {}, sitesPanel(project, race), race.report && [...contextPanels(race.report), rawPanel(race.report)]),
      h("div", {}, hitsPanel(project, race, latest?.runs ?? null), reproducePanel(race), historyPanel(project, race)),
    ),
  ];
  return { title: race.title, content };
}
