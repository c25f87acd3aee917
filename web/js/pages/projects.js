import { getForView } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { listAddress } from "../lib/route.js";
import { addTokenLink } from "../parts/account.js";
import { pageHead, table } from "../parts/blocks.js";
import { firstUpload } from "../parts/first_upload.js";
import { runLabels } from "../parts/labels.js";
import { outLink } from "../parts/links.js";
/** @import { BriefProject } from "../lib/documents.js" */

/**
 * @param {"new" | "regressed" | "open" | "fixed" | "ignored"} state
 * @param {string} head
 * @returns {import("../parts/blocks.js").Column<BriefProject>}
 */
function countColumn(state, head) {
  return {
    name: "figure",
    head,
    cell(project) {
      const number = project[`${state}_count`];
      const tone = number === 0 ? "muted" : ["new", "regressed"].includes(state) ? "alarm" : "";
      return h(
        "a",
        { class: `tally ${tone}`, href: listAddress(project.name, "races", { state }) },
        count(number),
        h("span", { class: "unit" }, ` ${state}`),
      );
    },
  };
}

/** @param {BriefProject} project */
function nameCell({ name, repository_url: url }) {
  return [
    h("a", { class: "title", href: listAddress(name, "races"), "data-row": true }, name),
    url && h("div", { class: "sub" }, outLink(url, { class: "muted" }, url.replace(/^https?:\/\//, ""))),
  ];
}

/** @param {BriefProject} project */
function lastRunCell({ name, last_run: run }) {
  return h("div", { class: "cluster muted" }, run ? runLabels(name, run) : "No runs yet");
}

export async function projectsPage() {
  /** @type {{projects: BriefProject[]}} */
  const { projects } = await getForView("projects");
  const columns = [
    { name: "lead", head: "Project", cell: nameCell },
    countColumn("new", "New"),
    countColumn("regressed", "Regressed"),
    countColumn("open", "Open"),
    countColumn("fixed", "Fixed"),
    countColumn("ignored", "Ignored"),
    { name: "last-run", head: "Last run", cell: lastRunCell },
  ];
  const list = projects.length ? table("projects", columns, projects) : firstUpload();
  return { title: "Projects", content: [pageHead("Projects", null, addTokenLink()), list] };
}
