// Numbers, times and places as people read them.
/** @import { Frame, Rate, Section } from "./documents.js" */

/** @param {number} number */
export function count(number) {
  return number.toLocaleString("en");
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function plural(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {string} text */
export function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @type {[seconds: number, unit: string][]} */
const UNITS = [
  [365 * 86400, "y"],
  [30 * 86400, "mo"],
  [86400, "d"],
  [3600, "h"],
  [60, "min"],
];

/** @param {string} time ISO 8601. */
export function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  const unit = UNITS.find(([length]) => seconds >= length);
  return unit ? `${Math.floor(seconds / unit[0])} ${unit[1]} ago` : "just now";
}

/** @param {string} time ISO 8601. */
export function day(time) {
  return time.slice(0, 10);
}

/** @param {string} commit */
export function shortCommit(commit) {
  return /^[0-9a-f]{12,}$/.test(commit) ? commit.slice(0, 7) : commit;
}

/**
 * "lib/cache.ml:9", or nothing if the file is unknown.
 * @param {{file: string | null, line: number | null}} where
 */
export function place({ file, line }) {
  return file && line ? `${file}:${line}` : (file ?? "");
}

/** @param {Frame} frame */
export function frameName(frame) {
  return frame.function ?? frame.symbol ?? "unknown function";
}

/** @param {Frame} frame */
export function framePlace(frame) {
  return place(frame) || [frame.module, frame.offset].filter(Boolean).join("+");
}

/**
 * What a section's stack did, such as "atomic write".
 * @param {Section} section
 */
export function deed(section) {
  if (section.operation) return section.atomic ? `atomic ${section.operation}` : section.operation;
  if (section.type === "lock_taken") return `takes ${section.mutex}`;
  if (section.type === "lock_held") return `holds ${section.mutex}`;
  return section.type === "thread" ? "spawned" : "stack";
}

/** @param {Section} section */
export function siteFrame(section) {
  return section.site === null ? undefined : section.frames[section.site];
}

/**
 * "3 of 4 runs".
 * @param {{hits: number, runs: number}} rate
 */
export function share({ hits, runs }) {
  return `${count(hits)} of ${plural(runs, "run")}`;
}

/**
 * Never rounds to "always" or "never".
 * @param {{hits: number, runs: number}} rate
 */
export function percent({ hits, runs }) {
  return `${Math.min(Math.max(Math.round((100 * hits) / runs), hits ? 1 : 0), hits < runs ? 99 : 100)}%`;
}

/**
 * The rate over the suites that show a race: on the baseline if it shows there, else on all its branches.
 * @param {Rate[]} rates
 * @param {string | null | undefined} base
 */
export function overallRate(rates, base) {
  const showing = rates.filter((rate) => rate.hits > 0);
  const onBase = showing.filter((rate) => rate.branch === base);
  return (onBase.length ? onBase : showing).reduce(
    (sum, rate) => ({ hits: sum.hits + rate.hits, runs: sum.runs + rate.runs }),
    { hits: 0, runs: 0 },
  );
}

/** @param {string} word */
export function shellQuoted(word) {
  return /^[\w./:@%+-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
