// A stack with the project's frames in view, and each stretch of the others folded to one line.
import { h } from "../lib/dom.js";
import { frameName, framePlace, plural } from "../lib/format.js";
import { outLink } from "./links.js";
/** @import { Frame, Section } from "../lib/documents.js" */

const OWNERS = { project: "project", dependency: "a dependency", stdlib: "standard library", runtime: "runtime" };

/**
 * @param {Frame} frame
 * @param {boolean} isSite
 */
function frameRow(frame, isSite) {
  // A path outside the checkout is long and differs from one machine to the next; its end says enough.
  const where = framePlace(frame);
  const short = frame.owner === "project" ? where : where.split("/").slice(-2).join("/");
  return h(
    "li",
    { class: `frame ${frame.owner}${isSite ? " site" : ""}` },
    h(
      "span",
      { class: "name", title: frame.unresolved ?? frame.symbol },
      frameName(frame),
      frame.inlined && h("small", {}, " inlined"),
    ),
    outLink(frame.url, { class: "where", title: where }, frame.approximate ? `near ${short}` : short),
  );
}

/** @param {Frame[]} frames */
function fold(frames) {
  const owners = new Set(frames.map((frame) => (frame.owner === "dependency" && frame.library) || OWNERS[frame.owner]));
  return h(
    "li",
    {},
    h(
      "details",
      {},
      h("summary", {}, `${plural(frames.length, "frame")} in ${[...owners].join(", ")}`),
      h(
        "ol",
        {},
        frames.map((frame) => frameRow(frame, false)),
      ),
    ),
  );
}

/** @param {Pick<Section, "frames" | "site">} section */
export function stackList({ frames, site }) {
  // The library function that the site called says what it touched, such as Hashtbl.replace.
  const called = site !== null && frames[site - 1]?.owner !== "runtime" ? site - 1 : null;
  const rows = [];
  /** @type {Frame[]} */
  let folded = [];
  for (const [index, frame] of frames.entries()) {
    if (frame.owner !== "project" && index !== site && index !== called) {
      folded.push(frame);
      continue;
    }
    if (folded.length) rows.push(fold(folded));
    folded = [];
    rows.push(frameRow(frame, index === site));
  }
  if (folded.length) rows.push(fold(folded));
  return h("ol", { class: "stack" }, rows);
}
