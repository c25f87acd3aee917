// Chooses the race to merge with, by whatever a search takes.
import { projectPath, request } from "../lib/api.js";
import { fill, h, joined } from "../lib/dom.js";
import { place } from "../lib/format.js";
import { queryText } from "../lib/route.js";
import { notice } from "./blocks.js";
import { field } from "./form.js";
/** @import { Race } from "../lib/documents.js" */

const CHOICES = 5;

/** @param {Race[]} races Those that are to be merged. */
export function kindsWarning(races) {
  const kinds = [...new Set(races.map((race) => race.kind))];
  const text = `These are of different kinds: ${kinds.join(", ")}. Merge them only if they have one cause.`;
  return kinds.length > 1 && notice("warn", "Probably not the same bug", h("p", {}, text));
}

/**
 * @param {Race} race
 * @param {boolean} checked
 * @param {() => void} onchange
 */
function choice({ id, title, kind, sites }, checked, onchange) {
  const details = joined([id, kind, ...sites.slice(0, 2).map(place)], " · ");
  return h(
    "label",
    {},
    h("input", { type: "radio", name: "other", value: id, checked, onchange }),
    h("span", {}, title, h("small", { class: "muted" }, details)),
  );
}

/**
 * @param {string} project
 * @param {Race} own
 */
export function racePicker(project, own) {
  const input = h("input", { autocomplete: "off", maxlength: 1000, placeholder: "Its id, title, function or file" });
  const choices = h("div", { class: "choices", role: "radiogroup", "aria-label": "Races that match" });
  const warning = h("div", { role: "status" });
  /** @type {Race[]} */
  let matches = [];
  /** @type {Race | undefined} */
  let chosen;
  /** @type {string | undefined} */
  let listedFor;

  /** @param {Race | undefined} race */
  function choose(race) {
    chosen = race;
    fill(warning, race && kindsWarning([own, race]));
  }

  async function search() {
    const q = input.value.trim();
    /** @type {{races: Race[]}} */
    const { races } = await request("GET", projectPath(project, "races") + queryText({ q, limit: CHOICES + 2 }));
    if (q !== input.value.trim() || q === listedFor) return;
    listedFor = q;
    matches = races.filter((race) => race.id !== own.id);
    const exact = matches.filter((race) => race.id === q || race.title === q);
    const [best, second] = exact.length ? exact : matches;
    choose(q && !second ? best : undefined);
    const shown = [...new Set([...exact, ...matches])].slice(0, CHOICES);
    fill(
      choices,
      shown.map((race) => choice(race, race === chosen, () => choose(race))),
      matches.length > CHOICES && h("small", { class: "muted" }, "There are more. Type to narrow them down."),
    );
  }

  /** The chosen race. It fails until there is one, and any warning about it has been in view. */
  async function take() {
    const seen = chosen;
    if (listedFor !== input.value.trim()) await search();
    if (!chosen && matches.length) throw new Error("Choose one of the races in the list.");
    if (!chosen) throw new Error(`No other race matches "${input.value.trim()}".`);
    if (chosen !== seen && chosen.kind !== own.kind) throw new Error("Press Merge again to merge them anyway.");
    return chosen;
  }

  // Taking the choice searches again, and reports a failure then.
  const suggest = () => search().catch(() => {});
  input.addEventListener("input", suggest);
  suggest();
  return { fields: [field("The other race", input), choices, warning], take };
}
