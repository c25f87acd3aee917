import { getDocument, projectPath, request } from "../lib/api.js";
import { h, prose } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { refresh, settingsAddress, signInAddress } from "../lib/route.js";
import { canAdminister, canTriage, session } from "../lib/session.js";
import { notice, pageHead } from "../parts/blocks.js";
import { copyButton } from "../parts/copy.js";
import { deleteProjectButton, openRunDeletion } from "../parts/deletion.js";
import { openDialog } from "../parts/dialog.js";
import { field, form } from "../parts/form.js";
import { buttonLink } from "../parts/links.js";
import { addRuleButtons, ruleList } from "../parts/rules.js";
import { toast } from "../parts/toast.js";
/**
 * @import { Child } from "../lib/dom.js"
 * @import { Project, Settings } from "../lib/documents.js"
 */

/**
 * @param {string} title
 * @param {string} about Backticks mark code.
 * @param {Child[]} children
 */
function setting(title, about, ...children) {
  return h(
    "section",
    { class: "setting card", "aria-label": title },
    h("div", {}, h("h2", {}, title), h("p", { class: "muted" }, prose(about))),
    h("div", {}, ...children),
  );
}

/**
 * @param {string} project
 * @param {{public?: boolean, webhook?: string | null}} change
 * @param {string} done
 */
async function save(project, change, done) {
  await request("POST", projectPath(project, "settings"), change);
  toast(done);
  refresh();
}

/**
 * @param {string} label
 * @param {string} effect
 * @param {() => Promise<void>} submit
 */
function confirmedButton(label, effect, submit) {
  const onclick = () => openDialog(label, h("p", {}, effect), { label, submit });
  return h("button", { type: "button", onclick }, label);
}

/**
 * @param {string} project
 * @param {Settings["webhook"]} webhook
 */
function webhookSetting(project, webhook) {
  const input = h("input", { name: "url", type: "url", required: true, value: webhook?.url, placeholder: "https://" });
  /** @param {Record<string, string>} values */
  const submit = ({ url = "" }) => save(project, { webhook: url }, "Saved the webhook.");
  const remove = () => save(project, { webhook: null }, "Removed the webhook.");
  return setting(
    "Webhook",
    "The baseline's new and regressed races are announced there. A new address gets a new signing secret.",
    webhook?.last_error && notice("warn", "The last delivery failed", h("p", {}, webhook.last_error)),
    form(field("Address", input), { label: "Save webhook", submit }),
    webhook && webhook.pending > 0 && h("p", {}, `Waiting to be announced: ${plural(webhook.pending, "run")}.`),
    webhook &&
      h(
        "div",
        { class: "actions" },
        copyButton("Copy the signing secret", () => webhook.secret),
        confirmedButton("Remove webhook", "Its secret and the announcements that are waiting go with it.", remove),
      ),
  );
}

/**
 * @param {string} project
 * @param {boolean} isPublic
 */
function accessSetting(project, isPublic) {
  const label = isPublic ? "Make private" : "Make public";
  const effect = isPublic
    ? "Reading the project will need a token."
    : "Anyone who reaches this server will be able to read the project's races, logs, source and binaries.";
  const submit = () => save(project, { public: !isPublic }, `The project is now ${isPublic ? "private" : "public"}.`);
  const state = isPublic ? "Public: anyone may read it." : "Private: reading it needs a token.";
  return setting(
    "Who may read it",
    "Changes always need a token, once the server has any.",
    h("p", {}, session?.required ? state : "This server has no tokens yet, so whoever reaches it may do anything."),
    session?.required && h("div", { class: "actions" }, confirmedButton(label, effect, submit)),
  );
}

/** @param {string} project */
function nameSetting(project) {
  /** @param {Record<string, string>} values */
  async function submit({ name }) {
    const answer = await request("POST", projectPath(project, "rename"), { name });
    toast(`The project is now named ${answer.project}.`);
    location.replace(settingsAddress(answer.project));
  }
  return setting(
    "Name",
    "Its tokens follow a new name. Old links stop working, and uploads must give the new name.",
    form(field("Project name", h("input", { name: "name", required: true, value: project })), {
      label: "Rename",
      submit,
    }),
  );
}

/** @param {string} project */
function deletionSettings(project) {
  const input = h("input", { name: "run", required: true, inputmode: "numeric", pattern: " *[0-9]+ *" });
  /** @param {Record<string, string>} values */
  const submit = ({ run = "" }) => openRunDeletion(project, run);
  return [
    setting(
      "Delete a run",
      "What only that run showed is forgotten. You see what would go before it does.",
      form(field("Run number", input), { label: "Review", submit }),
    ),
    setting(
      "Delete the project",
      "With its runs, races, decisions, sources and binaries.",
      h("div", { class: "actions" }, deleteProjectButton(project)),
    ),
  ];
}

/** @param {import("../lib/route.js").Route} route */
export async function settingsPage({ project }) {
  /** @type {[Project, Settings | false]} */
  const [{ rules }, settings] = await Promise.all([
    getDocument(project, []),
    canAdminister(project) && getDocument(project, ["settings"]),
  ]);
  const rulesSetting = setting(
    "Rules",
    "A run with a baseline file follows the rules in that file instead.",
    ruleList(project, rules, canTriage(project)),
    canTriage(project) && h("div", { class: "actions" }, addRuleButtons(project)),
  );
  const rest = settings
    ? [
        webhookSetting(project, settings.webhook),
        accessSetting(project, settings.public),
        nameSetting(project),
        ...deletionSettings(project),
      ]
    : setting(
        "Webhook, name and deletion",
        "These need a token with the scope `admin`.",
        h("div", { class: "actions" }, buttonLink(signInAddress(), "Add a token")),
      );
  return {
    title: "Settings",
    content: [pageHead("Settings", null), h("div", { class: "settings" }, rulesSetting, rest)],
  };
}
