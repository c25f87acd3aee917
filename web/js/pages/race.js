// A race's page. Its first screen answers which lines collide, whether this change did it, and what to do.
import { ApiError, getDocument, snapshot } from "../lib/api.js";
import { h, joined, prose } from "../lib/dom.js";
import { count, overallRate, percent, share } from "../lib/format.js";
import { raceMarkdown } from "../lib/markdown.js";
import { withShortMutexes } from "../lib/mutexes.js";
import { itemAddress } from "../lib/route.js";
import { canTriage } from "../lib/session.js";
import { accessCard } from "../parts/access.js";
import { facts, notice, pageHead } from "../parts/blocks.js";
import { CHART_RUNS } from "../parts/charts.js";
import { copyButton } from "../parts/copy.js";
import { cycleFigure } from "../parts/cycle.js";
import { branchLabel, stateBadge, timeLabel } from "../parts/labels.js";
import { commitLink, itemLink } from "../parts/links.js";
import { commitRangePanel, offersPanel } from "../parts/origin.js";
import { historyPanel, hitsPanel, reproducePanel } from "../parts/race_life.js";
import { runNotice, stateNotice } from "../parts/race_notices.js";
import { newSites, sitesPanel } from "../parts/race_sites.js";
import { testsPanel } from "../parts/race_tests.js";
import { contextPanels, rawPanel } from "../parts/report_context.js";
import { triageButtons } from "../parts/triage.js";
/** @import { BriefRun, RaceDetails, Sighting } from "../lib/documents.js" */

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
    ["Hit rate", rate.runs > 0 && [percent(rate), h("span", { class: "muted" }, share(rate))]],
    ["Reports", count(race.report_count)],
    ["First seen", sighting(project, race.first_seen)],
    ["Last seen", sighting(project, race.last_seen)],
    ["Programs", race.programs.join(", ")],
  ]);
}

/** @param {RaceDetails} race */
function collision(race) {
  if (!race.report)
    return [notice("plain", "No report of this race is stored", h("p", {}, "The next run that shows it adds one."))];
  const report = withShortMutexes(race.report);
  return [
    report.cut_off &&
      notice("warn", "This report was cut off", h("p", {}, "The log ended before it did, so parts are missing.")),
    cycleFigure(report),
    report.notes.length > 0 &&
      notice(
        "plain",
        "About this report",
        report.notes.map((note) => h("p", {}, prose(note))),
      ),
    h(
      "div",
      { class: "accesses" },
      report.accesses.map((access) => accessCard(access, newSites(race.sites))),
    ),
  ];
}

/**
 * @param {string} project
 * @param {RaceDetails} race
 */
function head(project, race) {
  const address = snapshot ? null : new URL(itemAddress(project, "races", race.id), location.href).href;
  const urgent = race.undecided;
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
 * A race keeps its id in another data folder, where the run in its link may not exist.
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
    askedRun && runNotice(project, race),
    stateNotice(project, race),
    ...collision(race),
    race.cure && h("section", { class: "cure" }, h("h2", {}, "The usual cure"), h("p", {}, prose(race.cure))),
    raceFacts(project, race, (race.run ?? latest?.runs[0])?.base),
    h(
      "div",
      { class: "columns" },
      h(
        "div",
        {},
        testsPanel(race),
        sitesPanel(project, race),
        offersPanel(race),
        commitRangePanel(project, race),
        race.report && [...contextPanels(race.report), rawPanel(race.report)],
      ),
      h("div", {}, hitsPanel(project, race, latest?.runs ?? null), reproducePanel(race), historyPanel(project, race)),
    ),
  ];
  return { title: race.title, content };
}
