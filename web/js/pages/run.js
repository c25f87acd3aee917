import { canOpen, getDocument, projectPath, snapshot } from "../lib/api.js";
import { h, prose } from "../lib/dom.js";
import { capitalized, count, plural } from "../lib/format.js";
import { canAdminister, canTriage } from "../lib/session.js";
import { facts, notice, pageHead, table } from "../parts/blocks.js";
import { deleteRunButton } from "../parts/deletion.js";
import { dumpPanel } from "../parts/dumps.js";
import { icon } from "../parts/icons.js";
import { fails, revisionLabels, STATUSES, timeLabel, verdictLabel } from "../parts/labels.js";
import { isWebAddress, outLink } from "../parts/links.js";
import { raceSummary, rateColumn, recentColumn, STATE_COLUMN } from "../parts/race_columns.js";
import { createSelection } from "../parts/selection.js";
import { acceptRunButton } from "../parts/triage.js";
/** @import { Run, RunRace, Status } from "../lib/documents.js" */

/** @param {string[]} sentences */
const bullets = (sentences) =>
  h(
    "ul",
    {},
    sentences.map((text) => h("li", {}, prose(text))),
  );

/** @param {Run} run */
function failingCounts(run) {
  const failing = STATUSES.filter((status) => fails(status) && run.counts[status] > 0);
  return failing.map((status) => plural(run.counts[status], `${status} race`)).join(" and ");
}

/** @param {Run} run */
function title(run) {
  const pass = run.complete ? "Passed: no new races" : "Passed, but the run is incomplete";
  const words = { pass, fail: `Failed: ${failingCounts(run)}`, inconclusive: "Inconclusive" };
  return words[run.verdict];
}

/** @param {Run} run A failed one. */
function howToAccept(run) {
  if (run.used_baseline_file) {
    const advice = "To accept a race, run `racebook accept ID` in the checkout and commit the file.";
    return notice("info", "Only the baseline file makes a race known", h("p", {}, prose(advice)));
  }
  const step =
    run.rounds > 1
      ? "accept this run"
      : "run the tests with `racebook run --repeat auto`, which finds the rare races too, and accept that run";
  const advice = `To adopt racebook, ${step}. From then on only a new race fails a build.`;
  return run.is_first && notice("info", "Nothing is accepted yet", h("p", {}, prose(advice)));
}

function incompleteNotice() {
  const loss =
    "A report in its log is cut off or missing, so the log may lack others, and a new race may be among them.";
  const advice = "Run the tests again, with `racebook run`, or upload the whole log.";
  return notice(
    "warn",
    "This run's log is not whole",
    h("p", {}, prose(`${loss} It marks no race as fixed. ${advice}`)),
  );
}

/** @param {Run} run */
function decidedNotice(run) {
  const failing = run.counts.new + run.counts.regressed;
  const left = run.undecided_count;
  if (left === failing || run.used_baseline_file) return null;
  const remain = `${count(left)} of ${plural(failing, "race")} ${left === 1 ? "remains" : "remain"} undecided`;
  const decided = left ? `The other ${failing - left === 1 ? "has" : `${count(failing - left)} have`}` : "Each has";
  return notice(
    left ? "bad" : "plain",
    left ? remain : "No race of this run is left to decide",
    h("p", {}, `${decided} been decided since this run, which keeps its verdict.`),
  );
}

/** @param {Run} run */
function fileNotice(run) {
  const held = run.races.filter((race) => canOpen("races", race.id)).length;
  if (!snapshot || held === run.race_count) return null;
  const advice = "The failing ones come first. For the others, open the run on the server or use `racebook show ID`.";
  const headline = `This file holds the pages of ${count(held)} of the run's ${plural(run.race_count, "race")}`;
  return notice("info", headline, h("p", {}, prose(advice)));
}

/** @param {Run} run */
function notices(run) {
  const causes = [...(run.exit_status ? [`The command failed with status ${run.exit_status}.`] : []), ...run.problems];
  return [
    run.verdict === "inconclusive" &&
      notice(
        "warn",
        "This run does not show that the code is free of new races",
        bullets(causes),
        failingCounts(run) && h("p", {}, `Even so, it found ${failingCounts(run)}.`),
      ),
    run.verdict !== "inconclusive" && !run.complete && incompleteNotice(),
    decidedNotice(run),
    run.verdict === "fail" && howToAccept(run),
    fileNotice(run),
  ];
}

/**
 * @param {string} project
 * @param {Run} run
 */
function actions(project, run) {
  const path = `api/v1/${projectPath(project, "runs", run.id)}`;
  const download = (/** @type {string} */ href, /** @type {string} */ extension, /** @type {string} */ text) =>
    h("a", { class: "button", href, download: `racebook-${run.id}.${extension}` }, icon("download"), text);
  return [
    canTriage(project) && run.undecided_count > 0 && !run.used_baseline_file && acceptRunButton(project, run.id),
    isWebAddress(run.job_url) && outLink(run.job_url, { class: "button" }, icon("out"), "CI job"),
    !snapshot && run.has_log && download(`${path}/log`, "log", "Log"),
    !snapshot && download(`${path}?format=html`, "html", "HTML file"),
    canAdminister(project) && deleteRunButton(project, run.id),
  ];
}

/**
 * @param {string} project
 * @param {Run} run
 * @param {Status} status
 * @param {ReturnType<typeof createSelection<RunRace>>} selection
 */
function statusGroup(project, run, status, selection) {
  const races = run.races.filter((race) => race.status === status);
  const total = run.counts[status];
  if (!total) return null;
  /** @param {RunRace} race */
  const lead = (race) => [
    ...raceSummary(project, race, run.id),
    fails(status) && h("p", { class: "why" }, prose(race.why)),
  ];
  const name = `${capitalized(status)} races`;
  return h(
    "section",
    { class: "group", "aria-label": name },
    h("h2", {}, name, " ", h("span", { class: fails(status) ? "alarm" : "muted" }, count(total))),
    races.length > 0 &&
      table(
        "races",
        [
          selection.column(races),
          { name: "lead", head: "Race", cell: lead },
          { ...STATE_COLUMN, head: "State now" },
          recentColumn(run.recent_runs),
          rateColumn(run.base),
          run.rounds > 1 && {
            name: "figure rounds",
            head: "Rounds",
            cell: (race) => `${race.rounds_hit} of ${run.rounds}`,
          },
          { name: "figure reports", head: "Reports", cell: (race) => count(race.run_report_count) },
        ],
        races,
      ),
    races.length < total &&
      h(
        "p",
        { class: "muted" },
        prose(`${count(total - races.length)} more are not listed here; the run's \`--json\` output has them all.`),
      ),
  );
}

/** @param {import("../lib/route.js").Route} route */
export async function runPage({ project, id }) {
  /** @type {Run} */
  const run = await getDocument(project, ["runs", id], { format: "summary" });
  /** @type {ReturnType<typeof createSelection<RunRace>>} */
  const selection = createSelection(project);
  const group = (/** @type {Status} */ status) => statusGroup(project, run, status, selection);
  const content = [
    pageHead(verdictLabel(run, title(run)), [...revisionLabels(run), timeLabel(run.created_at)], actions(project, run)),
    ...notices(run),
    facts([
      ["Run", run.id],
      ["Suite", run.suite],
      ["Judged against", run.used_baseline_file ? "the baseline file" : run.base],
      ["Reports", count(run.report_count)],
      ["Rounds", run.rounds > 1 && count(run.rounds)],
      ["Programs", run.programs.join(", ")],
      ["Command", run.command && h("span", { class: "mono" }, run.command)],
    ]),
    ...run.dumps.map(dumpPanel),
    ...STATUSES.filter(fails).map(group),
    run.warnings.length > 0 && notice("plain", plural(run.warnings.length, "warning"), bullets(run.warnings)),
    ...STATUSES.filter((status) => !fails(status)).map(group),
    run.complete && run.report_count === 0 && h("p", { class: "muted" }, "ThreadSanitizer reported nothing."),
    selection.bar,
  ];
  return { title: title(run), content };
}
