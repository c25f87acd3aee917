// A deadlock as its cycle: an arrow from one mutex to the next says that a thread took the second holding the first.
import { h, svg } from "../lib/dom.js";
import { framePlace, siteFrame } from "../lib/format.js";
import { cycleSteps } from "../lib/mutexes.js";
/** @import { Report } from "../lib/documents.js" */

const LEAST_NODE_RADIUS = 21;
const CHARACTER_WIDTH = 7.5;
const STEP_RADIUS = 10;

/** @param {ReturnType<typeof cycleSteps>} steps */
function drawing(steps) {
  const longest = Math.max(...steps.map((step) => step.held.length));
  const nodeRadius = Math.max(LEAST_NODE_RADIUS, (longest * CHARACTER_WIDTH) / 2 + 6);
  const radius = nodeRadius * Math.max(3, steps.length * 0.9);
  const reach = radius + nodeRadius + 2;
  const turn = (2 * Math.PI) / steps.length;
  const gap = (nodeRadius + 6) / radius;
  const point = (/** @type {number} */ angle) => ({ x: -radius * Math.cos(angle), y: -radius * Math.sin(angle) });
  /**
   * @param {string} name
   * @param {number} angle
   * @param {number} r
   * @param {string | number} text
   */
  const disc = (name, angle, r, text) => {
    const { x, y } = point(angle);
    return svg("g", { class: name }, svg("circle", { cx: x, cy: y, r }), svg("text", { x, y }, text));
  };
  const label = `Lock order: ${[...steps.map((step) => step.held), steps[0]?.held].join(", then ")}`;
  return svg(
    "svg",
    { viewBox: `${-reach} ${-reach} ${2 * reach} ${2 * reach}`, width: 2 * reach, role: "img", "aria-label": label },
    svg(
      "marker",
      { id: "arrow", viewBox: "0 0 8 8", refX: 6, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" },
      svg("path", { d: "M0 0l8 4-8 4z" }),
    ),
    steps.map((step, index) => {
      const [start, end] = [point(index * turn + gap), point((index + 1) * turn - gap)];
      const arc = `M${start.x} ${start.y}A${radius} ${radius} 0 0 1 ${end.x} ${end.y}`;
      return [
        svg("path", { class: "edge", d: arc, "marker-end": "url(#arrow)" }),
        disc("mutex", index * turn, nodeRadius, step.held),
        disc("step", (index + 0.5) * turn, STEP_RADIUS, index + 1),
      ];
    }),
  );
}

/** @param {Report} report */
export function cycleFigure(report) {
  const steps = cycleSteps(report);
  if (!steps.length) return null;
  const sentences = steps.map(({ held, taken, section }) => {
    const site = section && siteFrame(section);
    return h(
      "li",
      {},
      h(
        "span",
        {},
        section?.thread ?? "a thread",
        " takes ",
        h("code", {}, taken),
        site && [" at ", h("span", { class: "mono" }, framePlace(site))],
        " while holding ",
        h("code", {}, held),
      ),
    );
  });
  return h(
    "figure",
    { class: "cycle card" },
    drawing(steps),
    h(
      "figcaption",
      {},
      h("ol", {}, sentences),
      h("p", { class: "muted" }, "If these steps ever overlap, each thread waits for the next and none goes on."),
    ),
  );
}
