// People's decisions about races. Each is confirmed in a dialog that says what it does to the gate.
import { getDocument, projectPath, request } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { place, plural } from "../lib/format.js";
import { refresh } from "../lib/route.js";
import { prose } from "./blocks.js";
import { openDialog } from "./dialog.js";
import { field } from "./form.js";
import { awaitsDecision } from "./labels.js";
import { toast } from "./toast.js";
/** @import { Race, Site } from "../lib/documents.js" */

const noteField = () => field("Note (optional)", h("textarea", { name: "note", rows: 2 }));

const ACTIONS = {
  accept: {
    label: "Accept",
    done: "Accepted",
    effect:
      "An accepted race stays open and fails no build. A site that it gains later is still new. " +
      "If the project has a baseline file, use `racebook accept` instead, which writes that file.",
    fields: () => [noteField()],
  },
  ignore: {
    label: "Ignore",
    done: "Ignored",
    effect: "An ignored race leaves the open list and fails no build. A site that it gains later is still new.",
    fields: () => [
      field("Reason", h("textarea", { name: "note", rows: 2, required: true })),
      field("Until (optional)", h("input", { name: "until", type: "date" })),
    ],
  },
  resolve: {
    label: "Resolve",
    done: "Resolved",
    effect: "A fixed race that shows in a commit that contains the fix is regressed, and fails the build.",
    fields: () => [
      field("Commit of the fix", h("input", { name: "commit", class: "mono", placeholder: "the baseline's latest" })),
      noteField(),
    ],
  },
  reopen: {
    label: "Reopen",
    done: "Reopened",
    effect: "A reopened race is no longer fixed or ignored, and returns to the open list.",
    fields: () => [noteField()],
  },
  merge: {
    label: "Merge",
    done: "Merged",
    effect: "The races become one. The oldest id survives, and the others lead to it.",
    fields: () => [noteField()],
  },
  split: {
    label: "Split off",
    done: "Split the site off",
    effect: "The site becomes a race of its own.",
    fields: () => [noteField()],
  },
  note: {
    label: "Add note",
    done: "Added a note to",
    effect: "A note goes into the history and changes nothing else.",
    fields: () => [field("Note", h("textarea", { name: "note", rows: 4, required: true }))],
  },
};

/**
 * @typedef {keyof typeof ACTIONS} Action
 * @typedef {{races?: string[], run?: string, site?: string}} Target
 */

/**
 * @param {string} project
 * @param {Action} action
 * @param {Target} target
 * @param {string} subject What the target is called: "this race", "3 races".
 * @param {HTMLElement[]} extraFields One named "other" adds a race to the target.
 */
function confirmAction(project, action, target, subject, extraFields = []) {
  const { label, done, effect, fields } = ACTIONS[action];
  /** @param {Record<string, string>} values */
  async function submit({ other, ...values }) {
    const races = other ? [...(target.races ?? []), other] : target.races;
    const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value));
    /** @type {{races: Race[], warnings?: string[]}} */
    const answer = await request("POST", projectPath(project, "triage"), { action, ...target, races, ...given });
    toast(`${done} ${plural((races ?? answer.races).length, "race")}.`);
    for (const warning of answer.warnings ?? []) toast(warning, { sticky: true });
    refresh();
  }
  const title = action === "note" ? `Add a note to ${subject}` : `${label} ${subject}`;
  openDialog(title, [h("p", { class: "muted" }, prose(effect)), extraFields, fields()], { label, submit });
}

/**
 * Asks for another race's id, and suggests races as the person types.
 * @param {string} project
 * @param {string} ownId
 */
function otherRaceFields(project, ownId) {
  const choices = h("datalist", { id: "other-races" });
  const input = h("input", {
    name: "other",
    required: true,
    list: choices.id,
    autocomplete: "off",
    oninput: suggest,
    placeholder: "Its id, or type a function or file",
  });
  async function suggest() {
    const q = input.value;
    /** @type {{races: Race[]}} */
    const { races } = await getDocument(project, ["races"], { q, limit: 20 }).catch(() => ({ races: [] }));
    if (q !== input.value) return;
    const others = races.filter((race) => race.id !== ownId);
    fill(
      choices,
      others.map(({ id, title, sites }) => h("option", { value: id }, title, " ", sites.map(place).join(" "))),
    );
  }
  suggest();
  return [field("The other race", input), choices];
}

/**
 * The buttons that make sense for these races.
 * @param {string} project
 * @param {Race[]} races
 * @param {{urgent?: boolean}} options Urgent puts Accept forward.
 */
export function triageButtons(project, races, { urgent = false } = {}) {
  const ids = races.map((race) => race.id);
  const only = ids.length === 1 ? ids[0] : undefined;
  /** @type {[Action, boolean][]} */
  const offers = [
    ["accept", races.some(awaitsDecision)],
    ["ignore", races.some((race) => race.state !== "ignored" || awaitsDecision(race))],
    ["resolve", races.some((race) => race.state !== "fixed")],
    ["reopen", races.some((race) => race.state !== "open")],
    ["merge", true],
    ["note", true],
  ];
  return offers
    .filter(([, offered]) => offered)
    .map(([action]) => {
      const onclick = () =>
        confirmAction(
          project,
          action,
          { races: ids },
          only ? "this race" : plural(ids.length, "race"),
          action === "merge" && only ? otherRaceFields(project, only) : [],
        );
      const primary = urgent && action === "accept";
      return h("button", { type: "button", class: primary && "primary", onclick }, ACTIONS[action].label);
    });
}

/**
 * @param {string} project
 * @param {string} run
 */
export function acceptRunButton(project, run) {
  const onclick = () => confirmAction(project, "accept", { run }, "all races of this run");
  return h("button", { type: "button", class: "primary", onclick }, "Accept all");
}

/**
 * @param {string} project
 * @param {Race} race
 * @param {Site} site
 */
export function splitButton(project, race, site) {
  const name = place(site) || (site.function ?? "this site");
  const onclick = () => confirmAction(project, "split", { races: [race.id], site: site.id }, name);
  return h("button", { type: "button", class: "small", "aria-label": `Split off ${name}`, onclick }, "Split off");
}
