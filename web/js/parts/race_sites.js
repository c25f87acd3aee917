// A race's sites, which of them collide, and why they are one race.
import { snapshot } from "../lib/api.js";
import { h, joined, prose } from "../lib/dom.js";
import { place, plural } from "../lib/format.js";
import { itemAddress } from "../lib/route.js";
import { canTriage } from "../lib/session.js";
import { panel, table } from "./blocks.js";
import { badge } from "./labels.js";
import { outLink } from "./links.js";
import { splitButton } from "./triage.js";
/** @import { Pair, RaceDetails, Site } from "../lib/documents.js" */

/**
 * The sites that a race has gained since it was accepted.
 * @param {Site[]} sites
 */
export function newSites(sites) {
  return sites.some((site) => site.accepted) ? sites.filter((site) => !site.accepted) : [];
}

/**
 * @param {RaceDetails} race
 * @param {string} siteId
 */
function siteMark(race, siteId) {
  const index = race.sites.findIndex((site) => site.id === siteId);
  return h("span", { class: "site-mark" }, index < 0 ? "?" : index < 26 ? String.fromCharCode(65 + index) : index + 1);
}

/**
 * @param {string} project
 * @param {RaceDetails} race
 */
function siteTable(project, race) {
  /** @param {Site} site */
  const name = (site) =>
    h(
      "div",
      { class: "cluster" },
      siteMark(race, site.id),
      h("span", { class: "mono" }, site.function ?? "unknown function"),
      site.library && badge("plain", `in ${site.library}`),
      newSites(race.sites).includes(site) && badge("bad", "new site"),
    );
  return table(
    "sites",
    [
      { name: "lead", head: "Site", cell: name },
      race.sites.some((site) => site.expression) && {
        name: "expression",
        head: "Access",
        cell: (site) => h("code", {}, site.expression),
      },
      {
        name: "where",
        head: "Place",
        cell: (site) => [
          site.approximate && h("span", { class: "muted" }, "near "),
          outLink(site.url, { class: "mono" }, place(site)),
        ],
      },
      canTriage(project) &&
        race.splittable.length > 0 && {
          name: "figure",
          head: h("span", { class: "unseen" }, "Action"),
          cell: (site) => race.splittable.includes(site.id) && splitButton(project, race, site),
        },
    ],
    race.sites,
  );
}

/**
 * @param {string} project
 * @param {RaceDetails} race
 */
function pairTable(project, race) {
  /** @param {string} id */
  function side(id) {
    const site = race.sites.find((candidate) => candidate.id === id);
    const name = site ? place(site) || site.function : "a site of another race";
    return h("span", { class: "side" }, siteMark(race, id), h("span", { class: "mono" }, name));
  }
  /** @param {Pair} pair */
  function sides({ sites, stack_lost: isLost }) {
    const distinct = [...new Set(sites)].map(side);
    const other = sites.length > 1 ? "with itself" : isLost && "with a stack that was lost";
    return h(
      "div",
      { class: "cluster" },
      joined(distinct, "↔"),
      distinct.length === 1 && h("span", { class: "muted" }, other),
    );
  }
  /** @param {Pair} pair */
  function choice(pair) {
    if (pair.id === race.pair) return h("span", { class: "muted" }, "Shown above");
    const href = itemAddress(project, "races", race.id, { pair: pair.id, run: race.run?.id });
    return !snapshot && h("a", { href, "data-row": true }, "Show");
  }
  return table(
    "pairs",
    [
      { name: "lead", head: "Which collide", cell: sides },
      { name: "figure muted", head: "Reports", cell: (pair) => plural(pair.report_count, "report") },
      { name: "figure", head: h("span", { class: "unseen" }, "Report"), cell: choice },
    ],
    race.pairs,
  );
}

/**
 * @param {string} project
 * @param {RaceDetails} race
 */
export function sitesPanel(project, race) {
  return panel(
    "Sites",
    siteTable(project, race),
    race.pairs.some((pair) => pair.sites.length > 1) && pairTable(project, race),
    h("h3", {}, "Why these reports are one race"),
    h(
      "p",
      { class: "muted" },
      prose(race.grouping),
      race.merged.length > 0 && ` Merged into it: ${race.merged.join(", ")}.`,
    ),
  );
}
