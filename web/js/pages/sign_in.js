import { h } from "../lib/dom.js";
import { currentRoute, refresh } from "../lib/route.js";
import { heldTokens, signIn } from "../lib/session.js";
import { projectsOf } from "../parts/account.js";
import { command } from "../parts/blocks.js";
import { form, tokenField } from "../parts/form.js";

/**
 * Also stands in for any view that needs a token, at that view's own address.
 * @param {import("../lib/route.js").Route} route
 */
export function signInPage({ query }) {
  /** @param {Record<string, string>} values */
  async function submit(values) {
    await signIn(values.token ?? "");
    if (currentRoute().page === "sign-in") location.replace(`#${query.get("next") || "/"}`);
    else refresh();
  }
  const token = tokenField({ name: "token", "data-focus": true });
  const content = h(
    "div",
    { class: "sign-in card" },
    h("h1", {}, "Sign in"),
    heldTokens().length > 0 && h("p", {}, `You stay signed in to ${projectsOf(heldTokens())}.`),
    form(token.element, { label: "Sign in", submit }),
    h(
      "p",
      { class: "muted" },
      "Ask whoever runs this server for a token with the scope read or triage. They make one with:",
    ),
    command("racebook-server token create --data DIR --project NAME --scope triage"),
  );
  return { title: "Sign in", content };
}
