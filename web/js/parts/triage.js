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
/** @import { Pair, Race, Site } from "../lib/documents.js" */

const noteField = () => field("Note (optional)", h("textarea", { name: "note", rows: 2 }));

const DAY_MS = 24 * 60 * 60 * 1000;
// An ignore ends as its day begins in UTC, so an earlier day would ignore nothing.
const tomorrow = () => day(new Date(Date.now() + DAY_MS).toISOString());

/** @param {Race["ignored"]} now */
const ignoreFields = (now) => [
  field("Reason", h("textarea", { name: "note", rows: 2, required: true }, now?.reason)),
  field(
    "Until (optional)",
    h("input", { name: "until", type: "date", min: tomorrow(), value: now?.until && day(now.until) }),
  ),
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
  unaccept: {
    label: "Unaccept",
    done: "Unaccepted",
    effect:
      "The race fails the builds that show it again. If its return after a fix was accepted, it is a regression again. " +
      "If the project has a baseline file, use `racebook unaccept` instead, which writes that file.",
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
    effect:
      "A fixed race that shows in code that has had the fix is regressed, and fails the build. " +
      "Without a commit, the fix is at the baseline's latest one or, if that still has the race, " +
      "at the first that changes the race's code.",
    fields: () => [
      field("Commit of the fix", h("input", { name: "commit", class: "mono", placeholder: "its id, full or short" })),
      noteField(),
    ],
  },
  reopen: {
    label: "Reopen",
    done: "Reopened",
    effect: "This undoes the ignore or else the fix, and the race is what it was before.",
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
    effect: "If races were merged, they get their ids and sites back. Otherwise the site becomes a race of its own.",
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
 * @typedef {{races?: string[], run?: string, site?: string, sites?: string[], pairs?: string[], edit?: boolean}} Target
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
 * @param {{fields?: import("../lib/dom.js").Leaf[], label?: string, done?: string, effect?: string}} own In place of the action's.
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
    // The answer has the races that changed. Merging and splitting change how many there are.
    const races = action === "merge" || action === "split" ? (chosen.races ?? []) : answer.races;
    if (races.length > 0) toast(`${done} ${plural(races.length, "race")}.`);
    else if (!answer.warnings?.length) toast("Nothing was left to change.");
    for (const warning of answer.warnings ?? []) toast(warning, { sticky: true });
    refresh();
  }
  openDialog(title, [h("p", { class: "muted" }, prose(effect)), fields], { label, submit });
}

/**
 * An accept covers only what this page has shown. Other runs may have added to the races since it was loaded.
 * @param {(Race & {pairs?: Pair[]})[]} races
 */
function shownOf(races) {
  const sites = races.flatMap((race) => race.sites.map((site) => site.id));
  return { sites, pairs: races.length === 1 ? races[0]?.pairs?.map((pair) => pair.id) : undefined };
}

/**
 * @param {string} project
 * @param {Action} action
 * @param {Race[]} races
 */
function decideAbout(project, action, races) {
  const [only] = races.length === 1 ? races : [];
  const target = { races: races.map((race) => race.id), ...(action === "accept" && shownOf(races)) };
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
function editIgnoreButton(project, { id, ignored, ignored_by_rule: isByRule }) {
  if (!ignored || isByRule) return null;
  const effect = "This changes the reason and the date. A site that the race has gained since is still new.";
  const own = () => ({ effect, fields: ignoreFields(ignored), label: "Save", done: "Changed the ignore of" });
  const onclick = () => confirmAction(project, "ignore", { races: [id], edit: true }, "Edit this race's ignore", own());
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
    ["unaccept", races.some((race) => race.sites.some((site) => site.accepted))],
    ["ignore", races.some((race) => race.state !== "ignored" || race.undecided)],
    ["resolve", races.some((race) => race.state !== "fixed")],
    [
      "reopen",
      races.some((race) => race.state !== "open" || race.ignored) && !races.some((race) => race.ignored_by_rule),
    ],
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
  const onclick = () => confirmAction(project, "accept", { run }, "Accept all that failed this run");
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
