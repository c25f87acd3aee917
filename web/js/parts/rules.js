// A project's rules: the list, and the dialogs that add and remove one.
import { projectPath, request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { day } from "../lib/format.js";
import { refresh } from "../lib/route.js";
import { openDialog } from "./dialog.js";
import { field } from "./form.js";
import { toast } from "./toast.js";
/** @import { Rule } from "../lib/documents.js" */

/** @type {Record<string, {add: string, verb: string, nameLabel: string, effect: string, ending: string}>} */
const TYPES = {
  inside: {
    add: "Ignore a library",
    verb: "Ignore races inside",
    nameLabel: "Library, or LIBRARY.FUNCTION",
    effect: "A race with both accesses inside the library fails no build.",
    ending: "The library's races fail builds again, unless they are known.",
  },
  in_test: {
    add: "Ignore a test",
    verb: "Ignore races in the test",
    nameLabel: "Test program or case",
    effect: "For a test that races on purpose. The same race in another test still fails.",
    ending: "The test's races fail builds again, unless they are known.",
  },
  skip: {
    add: "Skip a helper",
    verb: "Skip the helper",
    nameLabel: "Function or module",
    effect: "A helper is never a site: its caller is. The stored runs are grouped again, which can take a while.",
    ending: "The helper can be a site again. The stored runs are grouped again, which can take a while.",
  },
};

/**
 * @param {string} project
 * @param {object} body
 * @param {string} done
 */
async function save(project, body, done) {
  await request("POST", projectPath(project, "rules"), body);
  toast(done);
  refresh();
}

/** @param {string} project */
export function addRuleButtons(project) {
  return Object.entries(TYPES).map(([type, { add, nameLabel, effect }]) => {
    const ignores = type !== "skip";
    const content = () => [
      h("p", { class: "muted" }, effect),
      field(nameLabel, h("input", { name: "name", class: "mono", required: true })),
      field(ignores ? "Reason" : "Reason (optional)", h("textarea", { name: "reason", rows: 2, required: ignores })),
      ignores && field("Until (optional)", h("input", { name: "until", type: "date" })),
    ];
    /** @param {Record<string, string>} values */
    const submit = (values) => save(project, { type, ...values }, "Added the rule.");
    return h(
      "button",
      { type: "button", onclick: () => openDialog(add, content(), { label: "Add rule", submit }) },
      add,
    );
  });
}

/**
 * @param {string} project
 * @param {Rule} rule
 * @param {boolean} mayChange
 */
function ruleItem(project, { type, name, reason, actor, at, until }, mayChange) {
  const submit = () => save(project, { type, name, remove: true }, "Removed the rule.");
  const onclick = () =>
    openDialog(`Remove the rule for ${name}`, h("p", { class: "muted" }, TYPES[type]?.ending), {
      label: "Remove",
      submit,
    });
  const origin = [actor && `By ${actor}`, day(at), until && `until ${day(until)}`].filter(Boolean).join(", ");
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("p", {}, `${TYPES[type]?.verb ?? type} `, h("code", {}, name)),
      reason && h("p", {}, reason),
      h("p", { class: "muted" }, origin),
    ),
    mayChange &&
      h("button", { type: "button", class: "small", "aria-label": `Remove the rule for ${name}`, onclick }, "Remove"),
  );
}

/**
 * @param {string} project
 * @param {Rule[]} rules
 * @param {boolean} mayChange
 */
export function ruleList(project, rules, mayChange) {
  const items = rules.map((rule) => ruleItem(project, rule, mayChange));
  return rules.length ? h("ul", { class: "rules" }, items) : h("p", {}, "The project has no rules.");
}
