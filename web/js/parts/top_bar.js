// The bar above every page: where you are, and who you are.
import { snapshot } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { listAddress, settingsAddress } from "../lib/route.js";
import { canTriage } from "../lib/session.js";
import { account } from "./account.js";
import { icon, logo } from "./icons.js";
import { showKeys } from "./keys.js";
import { themeButton } from "./theme.js";

/**
 * @param {string} page
 * @param {string} project
 */
function tabs(page, project) {
  /**
   * @param {string} href
   * @param {string} text
   * @param {string} list
   */
  const tab = (href, text, list) =>
    h("a", { class: "tab", href, "aria-current": page.startsWith(list) && "true" }, text);
  if (snapshot) return [tab(`#${snapshot.start}`, "Run", "runs")];
  return [
    tab(listAddress(project, "races"), "Races", "races"),
    tab(listAddress(project, "runs"), "Runs", "runs"),
    canTriage(project) && tab(settingsAddress(project), "Settings", "settings"),
  ];
}

/** @param {{page: string, project: string}} route */
export function topBar({ page, project }) {
  return [
    h(
      "nav",
      { "aria-label": "Main" },
      h(
        "a",
        { class: "brand", href: `#${snapshot?.start ?? "/"}`, "aria-label": "racebook" },
        logo(),
        h("span", { class: project && "roomy" }, "racebook"),
      ),
      project ? [h("span", { class: "project-name", title: project }, project), tabs(page, project)] : null,
    ),
    h(
      "div",
      { class: "tools" },
      snapshot ? h("span", { class: "muted roomy" }, "Read-only copy") : account(page),
      h(
        "button",
        { type: "button", class: "bare roomy", title: "Keys", "aria-label": "Keys", onclick: showKeys },
        icon("keys"),
      ),
      themeButton(),
    ),
  ];
}
