// Reports per run, as bars: small in lists, and large on a race's page.
import { canOpen } from "../lib/api.js";
import { h, svg } from "../lib/dom.js";
import { ago, plural, shortCommit } from "../lib/format.js";
import { outcomes, outcomesText } from "../lib/outcomes.js";
import { itemAddress } from "../lib/route.js";
import { fails } from "./labels.js";
/** @import { BriefRun, Race, RaceDetails } from "../lib/documents.js" */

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

/**
 * @param {Race} race
 * @param {BriefRun[]} runs Those that its `recent` is of.
 */
export function sparkline(race, runs) {
  const { slots, step, height } = SPARK;
  const points = outcomes(race, runs, race.recent).slice(-slots);
  const most = Math.max(...points.map((point) => point.reports), 2);
  const label = outcomesText(points);
  const box = { width: slots * step, height, viewBox: `0 0 ${slots * step} ${height}`, preserveAspectRatio: "none" };
  return svg(
    "svg",
    { class: "bars spark", ...box, role: "img", "aria-label": label },
    svg("title", {}, label),
    points.map(({ reports, kind }, index) => {
      const x = (slots - points.length + index) * step;
      return bar({ x, width: step - 2, height }, reports, most, kind);
    }),
  );
}

/**
 * @param {RaceDetails} race
 * @param {BriefRun[] | null} runs The project's latest, newest first. Without them, only hits are drawn.
 *   A log that was uploaded again counts once, so its repeats are left out.
 */
function timeline(race, runs) {
  const byRun = new Map(race.hits.map((hit) => [hit.run, hit]));
  const counted = runs?.filter((run) => !run.repeat_of).reverse();
  const reports = (counted ?? []).map((run) => byRun.get(run.id)?.report_count ?? 0);
  const told = counted && outcomes(race, counted, reports);
  const all =
    told?.map(({ run: { id, created_at: at, branch, commit, complete } }) => ({ id, at, branch, commit, complete })) ??
    race.hits
      .slice(0, CHART_RUNS)
      .reverse()
      .map(({ run: id, at, branch, commit }) => ({ id, at, branch, commit, complete: true }));
  const points = all.map((run) => {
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
  return { points, caption: told ? outcomesText(told) : "The runs that showed it" };
}

const LEGEND = { failing: "failed the build", hit: "known or ignored", miss: "did not show", unsure: "incomplete run" };

/**
 * @param {string} project
 * @param {RaceDetails} race
 * @param {BriefRun[] | null} runs
 */
export function hitsChart(project, race, runs) {
  const { width, height, leastSlots } = CHART;
  const { points, caption } = timeline(race, runs);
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
  const legend = Object.entries(LEGEND).filter(([kind]) => points.some((point) => point.kind === kind));
  return h(
    "figure",
    { class: "chart" },
    h("figcaption", {}, caption),
    svg("svg", { class: "bars axis", viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" }, bars),
    h(
      "div",
      { class: "cluster legend" },
      legend.map(([kind, text]) => h("span", { class: kind }, text)),
      most > 0 && h("small", {}, `tallest: ${plural(most, "report")}`),
    ),
  );
}
