// Who is signed in, and word of a sign-in that has ended.
import { h } from "../lib/dom.js";
import { refresh, signInAddress } from "../lib/route.js";
import { dismissEndedTokens, endedTokens, heldTokens, session, signOut } from "../lib/session.js";
import { notice } from "./blocks.js";
import { buttonLink } from "./links.js";
import { toast } from "./toast.js";
/** @import { SessionToken } from "../lib/documents.js" */

/** @param {SessionToken[]} tokens */
export function projectsOf(tokens) {
  if (tokens.some((token) => token.all_projects)) return "all projects";
  return new Intl.ListFormat("en").format([...new Set(tokens.flatMap((token) => token.projects))].sort());
}

/** @param {string} page */
export function account(page) {
  if (!session?.required || page === "sign-in") return null;
  const tokens = heldTokens();
  if (!tokens.length) return h("a", { href: signInAddress() }, "Sign in");
  const names = tokens[0]?.is_proxy ? session.name : [...new Set(tokens.map((token) => token.name))].join(", ");
  const title = tokens.map((token) => `${token.name}: ${token.scopes.join(", ")} in ${projectsOf([token])}`).join("\n");
  const onclick = () =>
    signOut().then(refresh, (error) => toast(`Still signed in: ${error.message}`, { sticky: true }));
  return [
    h("span", { class: "account-name muted roomy", title }, names),
    tokens.some((token) => !token.is_proxy) && h("button", { type: "button", class: "small", onclick }, "Sign out"),
  ];
}

export function addTokenLink() {
  return heldTokens().length > 0 && buttonLink(signInAddress(), "Add a token");
}

/** @param {boolean} offersSignIn */
export function endedNotice(offersSignIn) {
  if (!endedTokens.length) return null;
  const dismiss = h("button", { type: "button", onclick: dismissEndedTokens }, "Dismiss");
  return notice(
    "warn",
    `You have been signed out of ${projectsOf(endedTokens)}`,
    h("p", {}, "The session has ended, or its token was revoked."),
    offersSignIn && h("div", { class: "actions" }, buttonLink(signInAddress(), "Sign in again"), dismiss),
  );
}
