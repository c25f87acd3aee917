// Check boxes for a table of races, and the bar of actions for those that are checked.
import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { canTriage } from "../lib/session.js";
import { triageButtons } from "./triage.js";

/**
 * Both parts are false for someone who may not triage.
 * @template {import("../lib/documents.js").Race} Row
 * @param {string} project
 * @returns {{bar: HTMLElement | false, column: (races: Row[]) => import("./blocks.js").Column<Row> | false}}
 */
export function createSelection(project) {
  if (!canTriage(project)) return { bar: false, column: () => false };
  const bar = h("div", { class: "selection actions", role: "group", "aria-label": "Selected races", hidden: true });
  /** @type {Set<Row>} */
  const selected = new Set();

  /** @param {Row[]} races */
  function column(races) {
    const boxes = new Map(
      races.map((race) => [
        race,
        h("input", { type: "checkbox", "aria-label": `Select ${race.title}`, onchange: update }),
      ]),
    );
    const all = h("input", { type: "checkbox", onchange: selectAll });
    function selectAll() {
      for (const box of boxes.values()) box.checked = all.checked;
      update();
    }
    function update() {
      for (const [race, box] of boxes) {
        if (box.checked) selected.add(race);
        else selected.delete(race);
      }
      all.checked = races.every((race) => selected.has(race));
      all.indeterminate = !all.checked && races.some((race) => selected.has(race));
      bar.hidden = selected.size === 0;
      fill(bar, h("strong", {}, `${count(selected.size)} selected`), triageButtons(project, [...selected]));
    }
    const head = h("label", {}, all, h("span", { class: "unit" }, "Select all"));
    return { name: "pick", head, cell: (/** @type {Row} */ race) => boxes.get(race) };
  }
  return { bar, column };
}
