import { getDocument } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { capitalized, count } from "../lib/format.js";
import { listAddress } from "../lib/route.js";
import { pageHead, placeholder, table } from "../parts/blocks.js";
import { filteredList, filterMenu, valueMenu } from "../parts/filtered_list.js";
import { firstUpload } from "../parts/first_upload.js";
import { icon } from "../parts/icons.js";
import { runLabels, timeLabel } from "../parts/labels.js";
import { buttonLink } from "../parts/links.js";
import { raceSummary, rateColumn, recentColumn, STATE_COLUMN } from "../parts/race_columns.js";
import { createSelection } from "../parts/selection.js";
/**
 * @import { Project, Race, RaceList } from "../lib/documents.js"
 * @import { Filters } from "../parts/filtered_list.js"
 */

const STATES = ["open", "new", "regressed", "quiet", "fixed", "ignored", "all"];

/**
 * The tabs, and the function that gives them their counts.
 * @param {Filters} filters
 */
function stateTabs(filters) {
  const tabs = STATES.map((value) => ({ value, figure: h("small", {}) }));
  const element = h(
    "div",
    { class: "segments", role: "radiogroup", "aria-label": "State" },
    tabs.map(({ value, figure }) =>
      h(
        "label",
        {},
        h("input", { type: "radio", name: "state", value, checked: value === (filters.state || "open") }),
        capitalized(value),
        figure,
      ),
    ),
  );
  /** @param {RaceList["counts"] | undefined} counts */
  function showCounts(counts) {
    for (const { value, figure } of tabs) {
      const number = counts?.[value];
      fill(figure, number !== undefined && count(number));
      figure.classList.toggle("alarm", value === "regressed" && Boolean(number));
    }
  }
  return { element, showCounts };
}

/**
 * @param {Project} project
 * @param {Filters} filters
 */
function controls(project, filters) {
  const label = "Search by title, function, place or id";
  return [
    h(
      "div",
      { class: "search" },
      icon("search"),
      h("input", {
        type: "search",
        name: "q",
        value: filters.q,
        placeholder: "Title, function, file:line or id",
        maxlength: 1000,
        "aria-label": label,
        autocomplete: "off",
        spellcheck: "false",
      }),
      h("kbd", { class: "roomy" }, "/"),
    ),
    valueMenu("kind", project.kinds, filters),
    valueMenu("branch", project.branches, filters),
    valueMenu("suite", project.suites, filters),
    filterMenu(
      "sort",
      "Sort",
      [
        ["", "Sort: last seen"],
        ["first_seen", "Sort: first seen"],
        ["reports", "Sort: reports"],
      ],
      filters,
    ),
  ];
}

/**
 * @param {Project} project
 * @param {Filters} filters
 * @param {RaceList["counts"]} counts
 */
function nothingFound(project, filters, { all }) {
  if (!project.last_run) return firstUpload(project.name);
  const state = filters.state || "open";
  const races = state === "all" ? "races" : `${state} races`;
  const everyState =
    Boolean(all) &&
    buttonLink(listAddress(project.name, "races", { ...filters, state: "all", cursor: "" }), "Look in every state");
  const withoutLines = filters.q?.replace(/(?<=[^\s:])(:\d+)+:?(?=\s|$)/g, "");
  const everyLine =
    withoutLines !== filters.q &&
    buttonLink(listAddress(project.name, "races", { ...filters, q: withoutLines }), "Look in the whole file");
  if (filters.q || filters.kind || filters.branch || filters.suite) {
    return placeholder(
      "h2",
      `No ${races} match`,
      h(
        "div",
        { class: "actions" },
        everyLine,
        everyState,
        buttonLink(listAddress(project.name, "races"), "Clear the filters"),
      ),
    );
  }
  return placeholder(
    "h2",
    `No ${races}`,
    !all && h("p", { class: "muted" }, "A race is listed once a run reports it."),
    everyState,
  );
}

/**
 * @param {"first_seen" | "last_seen"} key
 * @param {string} head
 * @returns {import("../parts/blocks.js").Column<Race>}
 */
function seenColumn(key, head) {
  return { name: `figure when ${key}`, head, cell: (race) => race[key] && timeLabel(race[key].at) };
}

/**
 * @param {Project} project
 * @param {RaceList} found
 */
function raceTable(project, { races, recent_runs: runs }) {
  const selection = createSelection(project.name);
  const list = table(
    "races",
    [
      selection.column(races),
      { name: "lead", head: "Race", cell: (race) => raceSummary(project.name, race) },
      STATE_COLUMN,
      recentColumn(runs),
      rateColumn(project.base),
      { name: "figure reports", head: "Reports", cell: (race) => count(race.report_count) },
      seenColumn("first_seen", "First seen"),
      seenColumn("last_seen", "Last seen"),
    ],
    races,
  );
  return [list, selection.bar];
}

/**
 * An empty list after a run that proved nothing is no good news, so the last verdict stands above it.
 * @param {Project} project
 */
function heading({ name, last_run: run }) {
  return pageHead("Races", run && ["Last run", ...runLabels(name, run)]);
}

/** @param {import("../lib/route.js").Route} route */
export async function racesPage(route) {
  /** @type {Project} */
  const project = await getDocument(route.project, []);
  const filters = Object.fromEntries(route.query);
  const tabs = stateTabs(filters);
  /** @param {Filters} wanted */
  async function load(wanted) {
    const state = wanted.state === "all" ? null : wanted.state || "open";
    /** @type {RaceList} */
    const found = await getDocument(project.name, ["races"], { ...wanted, state, overview: "true" });
    const { races, next, counts } = found;
    const content = races.length ? raceTable(project, found) : nothingFound(project, wanted, counts);
    return { content, isEmpty: !races.length, next, counts };
  }
  const list = await filteredList({
    project: project.name,
    name: "races",
    filters,
    controls: [tabs.element, ...controls(project, filters)],
    load,
    showCounts: tabs.showCounts,
  });
  return { title: "Races", content: [heading(project), list] };
}
