// A race as Markdown for a bug report. Outside text goes only into code, where it can mean nothing.
import { capitalized, day, deed, frameName, framePlace, place, plural, shortCommit, siteFrame } from "./format.js";
import { cycleSteps, withShortMutexes } from "./mutexes.js";
/** @import { RaceDetails, Report, Section } from "./documents.js" */

/**
 * A run of backticks that is longer than any in `text`.
 * @param {string} text
 * @param {number} least
 */
function fence(text, least) {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

/** @param {string} text */
function code(text) {
  const mark = fence(text, 1);
  const pad = mark.length > 1 ? " " : "";
  return mark + pad + text.replace(/[\r\n]+/g, " ") + pad + mark;
}

/**
 * @param {string} text
 * @param {string} language
 */
function block(text, language) {
  const mark = fence(text, 3);
  return `${mark}${language}\n${text.trimEnd()}\n${mark}`;
}

/** @param {Section} section */
function accessParagraphs(section) {
  const { source, thread } = section;
  const site = siteFrame(section);
  const where = site && ` ${section.approximate ? "near" : "at"} ${code(framePlace(site))}`;
  const line = source?.lines[source.line - source.first_line];
  const stack = section.frames
    .filter((frame, index) => frame.owner !== "runtime" || index === section.site)
    .map((frame) => `${frameName(frame)}  ${framePlace(frame)}`);
  return [
    `**${capitalized(deed(section))}**${section.data ? ` of ${code(section.data)}` : ""}${thread ? ` by ${code(thread)}` : ""}${where ?? ""}`,
    line && block(line.trim(), source?.language === "ocaml" ? "ocaml" : "c"),
    section.stack_lost ? "ThreadSanitizer lost this stack." : stack.length > 0 && block(stack.join("\n"), "text"),
  ];
}

/** @param {Report} report */
function cycleList(report) {
  const steps = cycleSteps(report).map(({ held, taken, section }, index) => {
    const site = section && siteFrame(section);
    const who = section?.thread ? code(section.thread) : "A thread";
    return `${index + 1}. ${who} takes ${code(taken)}${site ? ` at ${code(framePlace(site))}` : ""} while holding ${code(held)}`;
  });
  return steps.length > 0 && `**Lock cycle**\n\n${steps.join("\n")}`;
}

/**
 * @param {RaceDetails} race
 * @param {string | null} address Of its page.
 */
export function raceMarkdown(race, address) {
  const first = race.first_seen;
  const report = race.report && withShortMutexes(race.report);
  const command = race.tests[0]?.command ?? race.command;
  const facts = [
    `- Race ${code(race.id)} (${code(race.kind)}), ${race.state}, ${plural(race.report_count, "report")}`,
    first && `- First seen ${day(first.at)}${first.commit ? ` at ${code(shortCommit(first.commit))}` : ""}`,
    ...race.sites.map((site) => `- Site: ${[site.function ?? "", place(site)].filter(Boolean).map(code).join(" at ")}`),
    ...race.tests.map(
      (test) =>
        `- Test: ${[test.program, test.case]
          .filter(Boolean)
          .map((name) => code(name ?? ""))
          .join(", ")}`,
    ),
    address && `- <${address}>`,
  ];
  const paragraphs = [
    `### ${code(race.title)}`,
    facts.filter(Boolean).join("\n"),
    report && cycleList(report),
    ...(report?.accesses ?? []).flatMap(accessParagraphs),
    command && `To reproduce:\n\n${block(command, "sh")}`,
    report?.raw && `<details><summary>Raw report</summary>\n\n${block(report.raw, "text")}\n\n</details>`,
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}
