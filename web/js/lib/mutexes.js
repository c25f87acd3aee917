// A deadlock's cycle, and names for mutexes that people can tell apart. Older versions of ThreadSanitizer number a
// mutex with up to 18 digits.
/** @import { Report, Section } from "./documents.js" */

const LEAST_DIGITS = 4;

/**
 * The report with each long id cut to as many last digits as tell it from the others, such as "M…7360".
 * Headers and the raw text keep the whole ids.
 * @param {Report} report
 * @returns {Report}
 */
export function withShortMutexes(report) {
  const mentioned = [...report.accesses, ...report.sections].flatMap(({ mutex, locks }) => [
    ...(mutex ? [mutex] : []),
    ...locks.map((lock) => lock.id),
  ]);
  const ids = [...new Set([...(report.cycle ?? []), ...mentioned])];
  let digits = LEAST_DIGITS;
  while (new Set(ids.map((id) => id.slice(-digits))).size < ids.length) digits++;
  const short = (/** @type {string} */ id) =>
    /^M\d+$/.test(id) && id.length > digits + 2 ? `M…${id.slice(-digits)}` : id;
  /** @param {Section} section */
  const renamed = (section) => ({
    ...section,
    mutex: section.mutex && short(section.mutex),
    locks: section.locks.map((lock) => ({ ...lock, id: short(lock.id) })),
  });
  return {
    ...report,
    cycle: report.cycle && report.cycle.map(short),
    accesses: report.accesses.map(renamed),
    sections: report.sections.map(renamed),
  };
}

/**
 * In each step a thread takes one mutex while it holds another. There are none unless it is a deadlock.
 * @param {Report} report
 */
export function cycleSteps(report) {
  const mutexes = [...new Set(report.cycle)];
  if (mutexes.length < 2) return [];
  const sections = [...report.accesses, ...report.sections].filter((section) => section.type === "lock_taken");
  return mutexes.map((held, index) => {
    const taken = mutexes[(index + 1) % mutexes.length] ?? held;
    return { held, taken, section: sections.find((section) => section.mutex === taken) };
  });
}
