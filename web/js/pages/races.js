import { getDocument } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { listAddress } from "../lib/route.js";
import { pageHead, placeholder, table } from "../parts/blocks.js";
import { filteredList, filterMenu, valueMenu } from "../parts/filtered_list.js";
import { firstUpload } from "../parts/first_upload.js";
import { icon } from "../parts/icons.js";
import { runLabels, timeLabel } from "../parts/labels.js";
import { buttonLink } from "../parts/links.js";
import { raceSummary, rateColumn, RECENT_COLUMN, STATE_COLUMN } from "../parts/race_columns.js";
import { createSelection } from "../parts/selection.js";
/**
 * @import { Project, Race } from "../lib/documents.js"
 * @import { Filters } from "../parts/filtered_list.js"
 */

/**
 * @param {Project} project
 * @param {Filters} filters
 */
function stateTabs(project, filters) {
  /** @type {[value: string, text: string, races?: number][]} */
  const states = [
    ["open", "Open", project.open_count],
    ["new", "New", project.new_count],
    ["quiet", "Quiet"],
    ["fixed", "Fixed", project.fixed_count],
    ["ignored", "Ignored", project.ignored_count],
    ["all", "All"],
  ];
  return h(
    "div",
    { class: "segments", role: "radiogroup", "aria-label": "State" },
    states.map(([value, text, races]) =>
      h(
        "label",
        {},
        h("input", { type: "radio", name: "state", value, checked: value === (filters.state || "open") }),
        text,
        races !== undefined && h("small", {}, count(races)),
      ),
    ),
  );
}

/**
 * @param {Project} project
 * @param {Filters} filters
 */
function controls(project, filters) {
  const label = "Search by function, file or module";
  return [
    stateTabs(project, filters),
    h(
      "div",
      { class: "search" },
      icon("search"),
      h("input", {
        type: "search",
        name: "q",
        value: filters.q,
        placeholder: "Function, file or module",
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
 */
function nothingFound(project, filters) {
  if (!project.last_run) return firstUpload(project.name);
  const state = filters.state || "open";
  const races = state === "all" ? "races" : `${state} races`;
  const everyState =
    state !== "all" &&
    buttonLink(listAddress(project.name, "races", { ...filters, state: "all", cursor: "" }), "Look in every state");
  if (filters.q || filters.kind || filters.branch || filters.suite) {
    return placeholder(
      "h2",
      `No ${races} match`,
      h("div", { class: "actions" }, everyState, buttonLink(listAddress(project.name, "races"), "Clear the filters")),
    );
  }
  return placeholder(
    "h2",
    `No ${races}`,
    h("p", { class: "muted" }, "A race is listed once a run reports it."),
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
 * @param {Race[]} races
 */
function raceTable(project, races) {
  const selection = createSelection(project.name);
  const list = table(
    "races",
    [
      selection.column(races),
      { name: "lead", head: "Race", cell: (race) => raceSummary(project.name, race) },
      STATE_COLUMN,
      RECENT_COLUMN,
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
  /** @param {Filters} wanted */
  async function load(wanted) {
    const state = wanted.state === "all" ? null : wanted.state || "open";
    /** @type {{races: Race[], next: string | null}} */
    const { races, next } = await getDocument(project.name, ["races"], { ...wanted, state });
    return { content: races.length ? raceTable(project, races) : nothingFound(project, wanted), next };
  }
  const list = await filteredList({
    project: project.name,
    name: "races",
    filters,
    controls: controls(project, filters),
    load,
  });
  return { title: "Races", content: [heading(project), list] };
}
