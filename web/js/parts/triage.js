// People's decisions about races. Each is confirmed in a dialog that says what it does to the gate.
import { NoAnswer, projectPath, request } from "../lib/api.js";
import { h, prose } from "../lib/dom.js";
import { day, place, plural } from "../lib/format.js";
import { refresh } from "../lib/route.js";
import { openDialog } from "./dialog.js";
import { field } from "./form.js";
import { awaitsDecision } from "./labels.js";
import { kindsWarning, racePicker } from "./race_picker.js";
import { toast } from "./toast.js";
/** @import { Race, Site } from "../lib/documents.js" */

const noteField = () => field("Note (optional)", h("textarea", { name: "note", rows: 2 }));

/** @param {Race["ignored"]} now */
const ignoreFields = (now) => [
  field("Reason", h("textarea", { name: "note", rows: 2, required: true }, now?.reason)),
  field("Until (optional)", h("input", { name: "until", type: "date", value: now?.until && day(now.until) })),
];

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
    fields: () => ignoreFields(null),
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

// crypto.randomUUID is missing on pages that are served by plain HTTP.
const randomKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * @param {string} project
 * @param {object} decision
 * @returns {Promise<{races: Race[], warnings?: string[]}>}
 */
async function save(project, decision) {
  try {
    return await request("POST", projectPath(project, "triage"), decision);
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    refresh();
    throw new Error(`${error.message} This may have been saved or not. Trying again does not save it twice.`);
  }
}

/**
 * @param {string} project
 * @param {Action} action
 * @param {Target | (() => Promise<Target>)} target A function, if the dialog chooses it.
 * @param {string} title
 * @param {{fields?: import("../lib/dom.js").Leaf[], label?: string, done?: string}} own In place of the action's.
 */
function confirmAction(project, action, target, title, own = {}) {
  const { label, done, effect, fields } = { ...ACTIONS[action], fields: ACTIONS[action].fields(), ...own };
  // By this the server knows a retry.
  const key = randomKey();
  /** @param {Record<string, string>} values */
  async function submit(values) {
    const chosen = typeof target === "function" ? await target() : target;
    const given = Object.fromEntries(Object.entries(values).filter(([name, value]) => value && name !== "other"));
    const answer = await save(project, { action, ...chosen, ...given, key });
    toast(`${done} ${plural((chosen.races ?? answer.races).length, "race")}.`);
    for (const warning of answer.warnings ?? []) toast(warning, { sticky: true });
    refresh();
  }
  openDialog(title, [h("p", { class: "muted" }, prose(effect)), fields], { label, submit });
}

/**
 * @param {string} project
 * @param {Action} action
 * @param {Race[]} races
 */
function decideAbout(project, action, races) {
  const [only] = races.length === 1 ? races : [];
  const target = { races: races.map((race) => race.id) };
  const subject = only ? "this race" : plural(races.length, "race");
  const title = action === "note" ? `Add a note to ${subject}` : `${ACTIONS[action].label} ${subject}`;
  if (action !== "merge") return confirmAction(project, action, target, title);
  if (!only) return confirmAction(project, action, target, title, { fields: [kindsWarning(races), noteField()] });
  const picker = racePicker(project, only);
  const both = async () => ({ races: [only.id, (await picker.take()).id] });
  return confirmAction(project, action, both, title, { fields: [...picker.fields, noteField()] });
}

/**
 * @param {string} project
 * @param {Race} race
 */
function editIgnoreButton(project, { id, state, ignored, ignored_by_rule: isByRule }) {
  if (state !== "ignored" || !ignored || isByRule) return null;
  const own = () => ({ fields: ignoreFields(ignored), label: "Save", done: "Changed the ignore of" });
  const onclick = () => confirmAction(project, "ignore", { races: [id] }, "Edit this race's ignore", own());
  return h("button", { type: "button", onclick }, "Edit ignore");
}

/**
 * The buttons that make sense for these races.
 * @param {string} project
 * @param {(Race & {undecided?: boolean})[]} races
 * @param {{urgent?: boolean}} options Urgent puts Accept forward.
 */
export function triageButtons(project, races, { urgent = false } = {}) {
  /** @type {[Action, boolean][]} */
  const offers = [
    ["accept", races.some(awaitsDecision)],
    ["ignore", races.some((race) => race.state !== "ignored" || race.undecided)],
    ["resolve", races.some((race) => race.state !== "fixed")],
    ["reopen", races.some((race) => race.state !== "open") && !races.some((race) => race.ignored_by_rule)],
    ["merge", true],
    ["note", true],
  ];
  const buttons = offers
    .filter(([, offered]) => offered)
    .map(([action]) => {
      const onclick = () => decideAbout(project, action, races);
      const primary = urgent && action === "accept";
      return h("button", { type: "button", class: primary && "primary", onclick }, ACTIONS[action].label);
    });
  return [races.length === 1 && races[0] && editIgnoreButton(project, races[0]), ...buttons];
}

/**
 * @param {string} project
 * @param {string} run
 */
export function acceptRunButton(project, run) {
  const onclick = () => confirmAction(project, "accept", { run }, "Accept all races of this run");
  return h("button", { type: "button", class: "primary", onclick }, "Accept all");
}

/**
 * @param {string} project
 * @param {Race} race
 * @param {Site} site
 */
export function splitButton(project, race, site) {
  const name = place(site) || (site.function ?? "this site");
  const onclick = () => confirmAction(project, "split", { races: [race.id], site: site.id }, `Split off ${name}`);
  return h("button", { type: "button", class: "small", "aria-label": `Split off ${name}`, onclick }, "Split off");
}
