// The verdict of a comparison. It is of all the stacks, so no view changes it.
import { verdictCommandLine } from "./command_line.js";
import { byId, element, refill } from "./dom.js";
import { nameCell } from "./function_table.js";

/**
 * @typedef {object} Verdict what explorer_verdict.c describes
 * @property {string} conclusion
 * @property {string} headline
 * @property {string} remarks one to a line
 * @property {Record<string, string>[]} rows the cells of each, by their headings
 * @property {string[]?} found the functions that really changed; null if the noise is not known
 */

/** @type {Record<string, string>} */
const CLASSES = { slower: "growth", grew: "growth", FAILS: "growth", faster: "shrinking", shrank: "shrinking" };

/**
 * @param {import("./capture.js").Capture} capture
 * @param {Verdict} verdict
 * @param {import("./view.js").ChangeView} change
 */
export function showVerdict(capture, verdict, change) {
  const rows = verdict.rows.map((cells, index) => element("tr", {
    title: `${cells.Before} before and ${cells.After} after`,
  }, element("td", { class: `finding ${CLASSES[cells.Finding] || ""}` }, cells.Finding),
  element("td", { class: "change" }, cells.Change), element("td", { class: "interval hint" }, cells.Interval),
  element("td", { class: "kind hint" }, cells.Weight),
  nameCell(cells.Function, `${index}`, () => change({ selected: capture.names.findInJson(cells.Function) }))));

  refill(byId("verdict"), [
    element("h2", { class: CLASSES[verdict.conclusion] || "" }, verdict.headline),
    element("table", {}, ...rows),
    ...verdict.remarks.trim().split("\n").map(remark => element("p", { class: "hint" }, remark)),
    element("code", {}, verdictCommandLine(capture)),
  ]);
  byId("verdict").hidden = false;
  byId("pale").hidden = !verdict.found;
}
