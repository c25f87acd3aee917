import { getDocument } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { listAddress } from "../lib/route.js";
import { pageHead, placeholder, table } from "../parts/blocks.js";
import { filteredList, valueMenu } from "../parts/filtered_list.js";
import { firstUpload } from "../parts/first_upload.js";
import { icon } from "../parts/icons.js";
import { countLabels, revisionLabels, timeLabel, verdictLabel } from "../parts/labels.js";
import { buttonLink, isWebAddress, itemLink, outLink } from "../parts/links.js";
/** @import { BriefRun, Project } from "../lib/documents.js" */

/**
 * @param {string} project
 * @param {BriefRun[]} runs
 */
function runTable(project, runs) {
  return table(
    "runs",
    [
      {
        name: "outcome",
        head: "Verdict",
        cell: (run) => itemLink({ project, list: "runs", id: run.id }, { "data-row": true }, verdictLabel(run)),
      },
      { name: "run-id muted", head: "Run", cell: (run) => run.id },
      { name: "lead", head: "Commit", cell: (run) => h("div", { class: "cluster" }, revisionLabels(run)) },
      runs.some((run) => run.suite) && { name: "suite muted", head: "Suite", cell: (run) => run.suite },
      { name: "counts", head: "Races", cell: countLabels },
      { name: "figure reports", head: "Reports", cell: (run) => count(run.report_count) },
      runs.some((run) => run.job_url) && {
        name: "figure job",
        head: "CI",
        cell: (run) => isWebAddress(run.job_url) && outLink(run.job_url, {}, "Job", icon("out")),
      },
      { name: "figure when", head: "When", cell: (run) => timeLabel(run.created_at) },
    ],
    runs,
  );
}

/** @param {Project} project */
function nothingFound(project) {
  if (!project.last_run) return firstUpload(project.name);
  const clear = buttonLink(listAddress(project.name, "runs"), "Clear the filters");
  return placeholder("h2", "No runs match", clear);
}

/** @param {import("../lib/route.js").Route} route */
export async function runsPage(route) {
  /** @type {Project} */
  const project = await getDocument(route.project, []);
  const filters = Object.fromEntries(route.query);
  const list = await filteredList({
    project: project.name,
    name: "runs",
    filters,
    controls: [valueMenu("branch", project.branches, filters), valueMenu("suite", project.suites, filters)],
    async load(wanted) {
      /** @type {{runs: BriefRun[], next: string | null}} */
      const { runs, next } = await getDocument(project.name, ["runs"], wanted);
      return {
        content: runs.length ? runTable(project.name, runs) : nothingFound(project),
        isEmpty: !runs.length,
        next,
      };
    },
  });
  return { title: "Runs", content: [pageHead("Runs", null), list] };
}
