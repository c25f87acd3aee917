// Reports per run, as bars: small in lists, and large on a race's page.
import { canOpen } from "../lib/api.js";
import { h, svg } from "../lib/dom.js";
import { ago, plural, shortCommit } from "../lib/format.js";
import { itemAddress } from "../lib/route.js";
import { fails } from "./labels.js";
/** @import { BriefRun, Hit } from "../lib/documents.js" */

const SPARK = { slots: 20, step: 5, height: 20 };
const CHART = { width: 360, height: 64, leastSlots: 20 };
export const CHART_RUNS = 40;

/**
 * A run without reports gets a tick on the axis, and one with any stands clearly above it.
 * @param {{x: number, width: number, height: number}} box
 * @param {number} value
 * @param {number} most
 * @param {string} kind
 */
function bar({ x, width, height }, value, most, kind) {
  const tall = value ? Math.max(5, Math.round((value / most) * height)) : 2;
  return svg("rect", { class: kind, x, y: height - tall, width, height: tall, rx: 1 });
}

/** @param {number[]} recent Reports in each run, oldest first. */
export function sparkline(recent) {
  const { slots, step, height } = SPARK;
  const values = recent.slice(-slots);
  const most = Math.max(...values, 2);
  const label = `Showed in ${values.filter(Boolean).length} of the last ${plural(values.length, "run")}`;
  return svg(
    "svg",
    { class: "bars spark", width: slots * step, height, role: "img", "aria-label": label },
    svg("title", {}, label),
    values.map((value, index) => {
      const x = (slots - values.length + index) * step;
      return bar({ x, width: step - 2, height }, value, most, value ? "hit" : "miss");
    }),
  );
}

/**
 * @param {Hit[]} hits Newest first.
 * @param {BriefRun[] | null} runs The project's latest, newest first. Without them, only hits are drawn.
 *   A log that was uploaded again counts once, so its repeats are left out.
 */
function timeline(hits, runs) {
  const byRun = new Map(hits.map((hit) => [hit.run, hit]));
  const all =
    runs
      ?.filter((run) => !run.repeat_of)
      .map(({ id, created_at: at, branch, commit, complete }) => ({ id, at, branch, commit, complete })) ??
    hits.slice(0, CHART_RUNS).map(({ run: id, at, branch, commit }) => ({ id, at, branch, commit, complete: true }));
  return all.reverse().map((run) => {
    const hit = byRun.get(run.id);
    const outcome = hit ? `${plural(hit.report_count, "report")}, ${hit.status}` : "did not show";
    const tip = [
      run.branch,
      run.commit && shortCommit(run.commit),
      ago(run.at),
      outcome,
      !run.complete && "incomplete run",
    ];
    const kind = hit ? (fails(hit.status) ? "failing" : "hit") : run.complete ? "miss" : "unsure";
    return { ...run, value: hit?.report_count ?? 0, kind, tip: tip.filter(Boolean).join(" · ") };
  });
}

const LEGEND = { failing: "failed the build", hit: "known or ignored", miss: "did not show", unsure: "incomplete run" };

/**
 * @param {string} project
 * @param {Hit[]} hits
 * @param {BriefRun[] | null} runs
 */
export function hitsChart(project, hits, runs) {
  const { width, height, leastSlots } = CHART;
  const points = timeline(hits, runs);
  const most = Math.max(...points.map((point) => point.value), 0);
  const step = width / Math.max(points.length, leastSlots);
  const bars = points.map(({ id, value, kind, tip }, index) => {
    const x = width - (points.length - index) * step;
    // The list of runs below the chart serves the keyboard.
    return svg(
      "a",
      canOpen("runs", id) ? { href: itemAddress(project, "runs", id), tabindex: -1 } : {},
      svg("title", {}, tip),
      svg("rect", { class: "slot", x, width: step, height }),
      bar({ x: x + 1, width: step - 2, height }, value, most, kind),
    );
  });
  const shown = points.filter((point) => point.value).length;
  const caption = runs ? `Showed in ${shown} of ${plural(points.length, "recent run")}` : "The runs that showed it";
  const legend = Object.entries(LEGEND).filter(([kind]) => points.some((point) => point.kind === kind));
  return h(
    "figure",
    { class: "chart" },
    h("figcaption", {}, h("span", {}, caption), most > 0 && h("span", {}, `tallest: ${plural(most, "report")}`)),
    svg("svg", { class: "bars axis", viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" }, bars),
    h(
      "div",
      { class: "cluster legend" },
      legend.map(([kind, text]) => h("span", { class: kind }, text)),
    ),
  );
}
