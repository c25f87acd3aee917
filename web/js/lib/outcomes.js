// What each recent run says about a race. A run that could not have shown it is no miss.
import { count, plural } from "./format.js";
/** @import { BriefRun, Race } from "./documents.js" */

/** @typedef {{run: BriefRun, reports: number, kind: "hit" | "miss" | "unsure"}} Outcome */

/**
 * Leaves out the runs of other suites, of branches that lack the race, and from before it was there.
 * @param {Race} race
 * @param {BriefRun[]} runs The oldest first, as in the result.
 * @param {number[]} reports The race's, in each of them.
 * @returns {Outcome[]}
 */
export function outcomes({ rates, first_seen: first }, runs, reports) {
  // A rate is over the latest complete rounds of its suite and branch.
  const roundsLeft = new Map(rates.map((rate) => [rate, rate.runs]));
  /** @param {BriefRun} run Each is asked about once, the newest first. */
  function couldShow(run) {
    const showing = rates.filter((rate) => rate.suite === run.suite && rate.hits > 0);
    const own = showing.find((rate) => rate.branch === run.branch);
    const isLater = Number(run.id) > Number(first?.run);
    if (!own) return isLater && showing.some((rate) => rate.branch === run.base);
    const left = roundsLeft.get(own) ?? 0;
    if (run.complete) roundsLeft.set(own, left - run.rounds);
    return left > 0;
  }
  return runs
    .map((run, index) => ({ run, reports: reports[index] ?? 0 }))
    .reverse()
    .filter((each) => couldShow(each.run) || each.reports > 0)
    .reverse()
    .map((each) => ({ ...each, kind: each.reports ? "hit" : each.run.complete ? "miss" : "unsure" }));
}

/**
 * "Showed in 5 of 6 recent runs; 2 more were incomplete".
 * @param {Outcome[]} all
 */
export function outcomesText(all) {
  const number = (/** @type {Outcome["kind"]} */ kind) => all.filter((each) => each.kind === kind).length;
  const [hits, misses, unsure] = [number("hit"), number("miss"), number("unsure")];
  if (hits + misses === 0) return "No recent run was complete and could show it";
  const rest = unsure ? `; ${count(unsure)} more ${unsure === 1 ? "was" : "were"} incomplete` : "";
  return `Showed in ${count(hits)} of ${plural(hits + misses, "recent run")}${rest}`;
}
