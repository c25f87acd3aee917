// The bar above every page: where you are, and who you are.
import { snapshot } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { listAddress, refresh, signInAddress } from "../lib/route.js";
import { session, signOut } from "../lib/session.js";
import { icon, logo } from "./icons.js";
import { showKeys } from "./keys.js";
import { themeButton } from "./theme.js";
import { toast } from "./toast.js";

/** @param {string} page */
function account(page) {
  if (snapshot) return h("span", { class: "muted roomy" }, "Read-only copy");
  if (!session?.required || page === "sign-in") return null;
  if (!session.signed_in) return h("a", { href: signInAddress() }, "Sign in");
  const onclick = () =>
    signOut().then(refresh, (error) => toast(`Still signed in: ${error.message}`, { sticky: true }));
  return [
    h("span", { class: "muted roomy", title: `May ${session.scopes.join(", ")}` }, session.name),
    h("button", { type: "button", class: "small", onclick }, "Sign out"),
  ];
}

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
  return [tab(listAddress(project, "races"), "Races", "races"), tab(listAddress(project, "runs"), "Runs", "runs")];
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
      account(page),
      h(
        "button",
        { type: "button", class: "bare roomy", title: "Keys", "aria-label": "Keys", onclick: showKeys },
        icon("keys"),
      ),
      themeButton(),
    ),
  ];
}
