// The columns that the list of races and a run's page share.
import { canOpen } from "../lib/api.js";
import { h, joined } from "../lib/dom.js";
import { overallRate, percent, place, plural, share } from "../lib/format.js";
import { sparkline } from "./charts.js";
import { stateBadge } from "./labels.js";
import { itemLink } from "./links.js";
import { testName } from "./race_tests.js";
/**
 * @import { Race } from "../lib/documents.js"
 * @typedef {import("./blocks.js").Column<Race>} RaceColumn
 */

const SITES_SHOWN = 3;

/**
 * A race's title, which links to its page, above its kind and sites.
 * @param {string} project
 * @param {Race} race
 * @param {string} [run] The run that the link comes from.
 */
export function raceSummary(project, race, run) {
  const more = race.sites.length - SITES_SHOWN;
  const sites = race.sites
    .slice(0, SITES_SHOWN)
    .map((site) => h("span", { class: "mono", title: site.function }, place(site) || site.function));
  const named = race.tests.find((test) => test.told_by);
  const rest = [
    more > 0 && plural(more, "more site"),
    named &&
      `in ${testName(named)}${race.tests.length > 1 ? ` and ${plural(race.tests.length - 1, "more test")}` : ""}`,
    !canOpen("races", race.id) && "no page in this file",
  ];
  return [
    itemLink({ project, list: "races", id: race.id, query: { run } }, { class: "title", "data-row": true }, race.title),
    h("div", { class: "sub" }, joined([race.kind, ...sites, ...rest], " · ")),
  ];
}

/** @type {RaceColumn} */
export const STATE_COLUMN = { name: "state", head: "State", cell: stateBadge };

/**
 * @param {import("../lib/documents.js").BriefRun[]} runs
 * @returns {RaceColumn}
 */
export function recentColumn(runs) {
  return { name: "recent", head: "Recent runs", cell: (race) => sparkline(race, runs) };
}

/**
 * @param {string | null} base
 * @returns {RaceColumn}
 */
export function rateColumn(base) {
  return {
    name: "figure rate",
    head: "Hit rate",
    cell(race) {
      const rate = overallRate(race.rates, base);
      return rate.runs > 0 && h("span", { title: share(rate) }, percent(rate));
    },
  };
}
