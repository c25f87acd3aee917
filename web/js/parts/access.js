// One side of a report: what was done and by whom, the source, and the stack.
import { h, joined, prose } from "../lib/dom.js";
import { capitalized, deed, frameName, framePlace, plural, siteFrame } from "../lib/format.js";
import { badge } from "./labels.js";
import { outLink } from "./links.js";
import { sourceListing } from "./source.js";
import { stackList } from "./stack.js";
/** @import { Section, Site } from "../lib/documents.js" */

/** @param {Section} section */
function locksHeld({ operation, locks }) {
  if (!operation) return null;
  if (!locks.length) return "no lock held";
  return `holding ${locks.map((lock) => (lock.write ? lock.id : `${lock.id} (to read)`)).join(", ")}`;
}

/** @param {Section} section */
function whyNoSource(section) {
  if (section.stack_lost) {
    return "ThreadSanitizer lost this stack. `racebook run` raises `history_size` in `TSAN_OPTIONS`, which keeps more.";
  }
  const site = siteFrame(section);
  if (!site) return "This stack names no place in the source.";
  if (site.unresolved) return site.unresolved;
  if (site.owner !== "project") return `This code is ${site.library ? `in ${site.library}, ` : ""}outside the project.`;
  return "The server has no source for this line. Upload from a checkout, without `--no-source`, to see it here.";
}

/** @param {Section} section */
function sourcePart(section) {
  const { source } = section;
  const line = source?.line ?? siteFrame(section)?.line;
  const guess =
    (source?.approximate || section.approximate) &&
    line &&
    h("p", { class: "aside" }, `Line ${line} is ThreadSanitizer's guess: the access is near it.`);
  return h(
    "div",
    { class: "listing" },
    source ? sourceListing(source) : h("p", { class: "no-source" }, prose(whyNoSource(section))),
    guess,
  );
}

/**
 * @param {Section} section
 * @param {Site[]} newSites
 */
export function accessCard(section, newSites) {
  const site = siteFrame(section);
  const where = section.source ?? site;
  const isNew = newSites.some(
    ({ file, line, column }) =>
      line && file === where?.file && line === where.line && column === (section.source?.column ?? column),
  );
  const size = section.size ? plural(section.size, "byte") : null;
  return h(
    "article",
    { class: `access card ${section.operation ?? "other"}` },
    h(
      "header",
      {},
      h(
        "h2",
        {},
        h("span", { class: "deed" }, capitalized(deed(section))),
        " ",
        section.data && ["of ", h("code", {}, section.data), " "],
        section.thread && h("span", {}, section.type === "thread" ? "" : "by ", section.thread),
        isNew && badge("bad", "new site"),
      ),
      h("span", { class: "muted" }, joined([size, locksHeld(section)], " · ")),
      site &&
        h(
          "p",
          { class: "mono" },
          h("strong", {}, frameName(site)),
          " ",
          outLink(section.source?.url ?? site.url, {}, framePlace(site)),
        ),
    ),
    sourcePart(section),
    section.frames.length > 0 && stackList(section),
  );
}
