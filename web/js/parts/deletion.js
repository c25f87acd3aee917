// Deleting a run or a project. Each dialog first shows what the server says would go.
import { NoAnswer, projectPath, request } from "../lib/api.js";
import { h, prose } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { listAddress } from "../lib/route.js";
import { renewSession } from "../lib/session.js";
import { notice } from "./blocks.js";
import { openDialog } from "./dialog.js";
import { field } from "./form.js";
import { toast } from "./toast.js";

/**
 * @typedef {{race: string, title: string, actions: string[]}} LostDecision
 * @typedef {{forgotten_count: number, lost_decisions: LostDecision[], warnings: string[]}} DeletedRun
 * @typedef {{run_count: number, race_count: number, binary_count: number, revoked_token_count: number}} DeletedProject
 */

const LISTED_MAX = 8;

/** @param {string} path */
const preview = (path) => request("DELETE", `${path}?dry_run=1`);

/** @param {string} path */
async function remove(path) {
  try {
    return await request("DELETE", path);
  } catch (error) {
    throw error instanceof NoAnswer ? new Error(`${error.message} It may have been deleted or not.`) : error;
  }
}

/** @param {LostDecision[]} lost */
function lostNotice(lost) {
  const items = lost.slice(0, LISTED_MAX).map(({ title, actions }) => h("li", {}, `${title} (${actions.join(", ")})`));
  const rest = lost.length > LISTED_MAX && h("li", {}, `and ${plural(lost.length - LISTED_MAX, "more race")}`);
  return notice("warn", `Decisions about ${plural(lost.length, "race")} go with it`, h("ul", {}, items, rest));
}

/**
 * Rejects if the server cannot say what would go.
 * @param {string} project
 * @param {string} id
 */
export async function openRunDeletion(project, id) {
  const path = projectPath(project, "runs", id);
  /** @type {DeletedRun} */
  const expected = await preview(path);
  async function submit() {
    /** @type {DeletedRun} */
    const done = await remove(path);
    toast(`Deleted run ${id}, and forgot ${plural(done.forgotten_count, "race")}.`);
    // Somebody may have decided more while the dialog was open.
    const shown = new Set(expected.lost_decisions.map((lost) => JSON.stringify(lost)));
    const unseen = done.lost_decisions.filter((lost) => !shown.has(JSON.stringify(lost))).map((lost) => lost.race);
    if (unseen.length) toast(`Decisions made meanwhile went with it, about ${unseen.join(", ")}.`, { sticky: true });
    location.replace(listAddress(project, "runs"));
  }
  const effect = expected.forgotten_count
    ? `It takes with it ${plural(expected.forgotten_count, "race")} that no other run has shown.`
    : "No race is forgotten with it.";
  const content = [
    h("p", {}, `${effect} This cannot be undone.`),
    expected.lost_decisions.length > 0 && lostNotice(expected.lost_decisions),
    expected.warnings.map((text) => h("p", { class: "muted" }, prose(text))),
  ];
  openDialog(`Delete run ${id}`, content, { label: "Delete run", submit });
}

/** @param {string} project */
async function openProjectDeletion(project) {
  const path = projectPath(project);
  /** @type {DeletedProject} */
  const expected = await preview(path);
  /** @param {Record<string, string>} values */
  async function submit({ name }) {
    if (name !== project.trim()) throw new Error("That is not the project's name.");
    await remove(path);
    toast(`Deleted the project ${project}.`);
    await renewSession().finally(() => location.replace("#/"));
  }
  const tokens = expected.revoked_token_count;
  const content = [
    h(
      "p",
      {},
      `This deletes ${plural(expected.run_count, "run")} and ${plural(expected.race_count, "race")}, ` +
        "with all decisions, rules, sources and binaries. It cannot be undone.",
    ),
    tokens > 0 && h("p", { class: "muted" }, `It also revokes ${plural(tokens, "token")} for this project alone.`),
    field("Type the project's name to confirm", h("input", { name: "name", required: true, autocomplete: "off" })),
  ];
  openDialog(`Delete ${project}`, content, { label: "Delete project", submit });
}

/**
 * @param {string} label
 * @param {() => Promise<void>} open
 */
function deleteButton(label, open) {
  const button = h("button", { type: "button", class: "danger" }, label);
  button.addEventListener("click", async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = button.ariaDisabled = "true";
    await open().catch((error) => toast(`Nothing was deleted: ${error.message}`, { sticky: true }));
    button.ariaBusy = button.ariaDisabled = null;
  });
  return button;
}

/**
 * @param {string} project
 * @param {string} id
 */
export const deleteRunButton = (project, id) => deleteButton("Delete run", () => openRunDeletion(project, id));

/** @param {string} project */
export const deleteProjectButton = (project) => deleteButton("Delete project", () => openProjectDeletion(project));
