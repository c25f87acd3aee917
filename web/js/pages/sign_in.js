import { h } from "../lib/dom.js";
import { currentRoute, refresh } from "../lib/route.js";
import { signIn } from "../lib/session.js";
import { command } from "../parts/blocks.js";
import { field, form } from "../parts/form.js";

/**
 * Also stands in for any view that needs a token, at that view's own address.
 * @param {import("../lib/route.js").Route} route
 */
export function signInPage({ query }) {
  /** @param {Record<string, string>} values */
  async function submit({ token = "" }) {
    await signIn(token);
    if (currentRoute().page === "sign-in") location.replace(`#${query.get("next") || "/"}`);
    else refresh();
  }
  const input = h("input", {
    name: "token",
    type: "password",
    required: true,
    "data-focus": true,
    autocomplete: "current-password",
    class: "mono",
  });
  // Password managers file a secret under a user name.
  const account = h("input", { hidden: true, autocomplete: "username", value: "racebook" });
  const content = h(
    "div",
    { class: "sign-in card" },
    h("h1", {}, "Sign in"),
    form([account, field("Token", input)], { label: "Sign in", submit }),
    h(
      "p",
      { class: "muted" },
      "Ask whoever runs this server for a token with the scope read or triage. They make one with:",
    ),
    command("racebook-server token create --data DIR --project NAME --scope triage"),
  );
  return { title: "Sign in", content };
}
