// How to send a first run to this server.
import { h, prose } from "../lib/dom.js";
import { shellQuoted } from "../lib/format.js";
import { session } from "../lib/session.js";
import { command, placeholder } from "./blocks.js";

/** @param {string} [project] Left out, the client takes it from the checkout. */
export function firstUpload(project) {
  const server = shellQuoted(new URL(".", location.href).href.replace(/\/$/, ""));
  const options = `--server ${server}${project ? ` --project ${shellQuoted(project)}` : ""}`;
  return placeholder(
    "h2",
    "No runs yet",
    h("p", {}, "In a checkout whose tests are built with ThreadSanitizer, run them through racebook:"),
    command(`racebook run ${options} -- dune runtest`),
    h("p", {}, "Or upload a log that you have:"),
    command(`racebook upload ${options} tsan.log`),
    session?.required &&
      h("p", { class: "muted" }, prose("Both need a token with the upload scope in `RACEBOOK_TOKEN`.")),
  );
}
