// What stands in place of a view that could not be loaded.
import { ApiError, NoAnswer, snapshot } from "../lib/api.js";
import { h, prose } from "../lib/dom.js";
import { refresh, signInAddress } from "../lib/route.js";
import { placeholder } from "./blocks.js";
import { buttonLink } from "./links.js";

/** @param {unknown} error */
function advice(error) {
  const retry = h("button", { type: "button", onclick: refresh }, "Try again");
  const home = snapshot ? buttonLink(`#${snapshot.start}`, "Back to the run") : buttonLink("#/", "See all projects");
  if (error instanceof NoAnswer) {
    const hint = `Check that the server runs.${error.status ? "" : " For local data, `racebook web` starts it."}`;
    return { title: error.status ? "The server is not answering" : "No connection", hint, action: retry };
  }
  switch (error instanceof ApiError && error.status) {
    case 400:
      return { title: "This address is not valid", hint: "Check its filters.", action: home };
    case 401:
    case 403:
      return {
        title: "No access",
        hint: "You need a token that may read this project.",
        action: buttonLink(signInAddress(), "Sign in"),
      };
    case 404:
      return { title: "Not found", hint: snapshot ? "" : "Check the address.", action: home };
    default:
      return {
        title: "This page could not be shown",
        hint: "If it happens again, see the server's log.",
        action: retry,
      };
  }
}

/**
 * @param {unknown} error
 * @param {"h1" | "h2"} level
 * @returns {import("../lib/route.js").View}
 */
export function failureView(error, level) {
  const { title, hint, action } = advice(error);
  const message = h("p", { role: "alert" }, prose(error instanceof Error ? error.message : String(error)));
  return { title, content: placeholder(level, title, message, h("p", { class: "muted" }, prose(hint)), action) };
}
