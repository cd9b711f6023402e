// What is known of the selected function: its callers, its callees, and its hot lines or its source.
import { actionsFor } from "./actions.js";
import { byId, element, refill } from "./dom.js";
import { percentOf, percentText } from "./figures.js";
import { changeCell, nameCell, shareCell } from "./function_table.js";
import { sumCalls, sumLines } from "./functions.js";

/** @typedef {import("./capture.js").Capture} Capture */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {ReturnType<typeof sumLines>} Lines */

const ENTRIES_AT_FIRST = 8;
const LINES_AROUND = 4;

/**
 * A table with a title, and a button for all of its rows.
 * @param {string} title
 * @param {number} count
 * @param {(index: number) => HTMLElement[]} cells
 */
function shortList(title, count, cells) {
  const rows = (/** @type {number} */ length) =>
    Array.from({ length }, (_, index) => element("tr", {}, ...cells(index)));
  const table = element("table", { "aria-label": title }, ...rows(Math.min(count, ENTRIES_AT_FIRST)));
  const more = element("button", {
    class: "more",
    onclick: () => {
      refill(table, rows(count));
      more.remove();
    },
  }, `Show all ${count}`);

  return !count ? [] : [element("h3", {}, title), table, ...count > ENTRIES_AT_FIRST ? [more] : []];
}

/**
 * @param {Capture} capture
 * @param {number} file
 */
function fileText({ names, about }, file) {
  return about.showsFullPaths ? names.texts[file] : names.texts[file].replace(/^.*\//, "");
}

/**
 * Each file's sampled lines, with some around them.
 * @param {Capture} capture
 * @param {Lines} lines
 * @param {number} whole
 */
function sourceListings(capture, lines, whole) {
  return [...new Set(lines.map(({ file }) => file))].flatMap(file => {
    const source = (capture.about.sources || []).find(([path]) => path === capture.names.texts[file]);
    if (!source)
      return [element("p", { class: "hint" },
        `${fileText(capture, file)} was not found; name its folder with --source-dir.`)];

    const texts = source[1].split(/\r?\n/), rows = [];
    const weights = new Map(lines.filter(line => line.file === file).map(({ line, weight }) => [line, weight]));
    let next = 1;
    for (const sampled of [...weights.keys()].sort((a, b) => a - b)) {
      if (rows.length && sampled - LINES_AROUND > next)
        rows.push(element("tr", {}, element("td"), element("td", {}, "⋯")));
      next = Math.max(next, sampled - LINES_AROUND);
      for (; next <= Math.min(sampled + LINES_AROUND, texts.length); next++) {
        const weight = weights.get(next) || 0;
        rows.push(element("tr", { class: weight ? "sampled" : "" },
          element("td", {}, weight ? percentText(weight, whole) : ""),
          element("td", {}, `${next}`), element("td", {}, texts[next - 1])));
      }
    }
    return [element("h3", {}, fileText(capture, file)),
      element("div", { class: "source" }, element("table", {}, ...rows))];
  });
}

/**
 * Shares are of the whole selection.
 * @param {Capture} capture
 * @param {import("./view.js").View} view
 * @param {Selection} selection
 * @param {import("./view.js").ChangeView} change
 */
export function showDetails(capture, view, selection, change) {
  const { names, about } = capture, { shape, sums, before } = selection, name = view.selected;

  byId("details").hidden = !name;
  if (!name)
    return;

  const calls = sumCalls(shape.tree, sums, names.count, name), lines = sumLines(capture, selection, name);
  const earlier = before ? sumCalls(shape.tree, before, names.count, name) : calls;
  /**
   * @param {string} title
   * @param {Float64Array} weights
   * @param {Float64Array} weightsBefore
   */
  const callList = (title, weights, weightsBefore) => {
    const others = [...weights.keys()].filter(other => weights[other] || weightsBefore[other])
      .sort((a, b) => weights[b] - weights[a] || a - b);

    return shortList(title, others.length, index => {
      const other = others[index];
      const shareBefore = before ? percentOf(weightsBefore[other], before.weight) : 0;
      return [
        ...before ? [changeCell(percentOf(weights[other], sums.weight) - shareBefore)] : [],
        shareCell(weights[other], sums.weight, about.unit),
        nameCell(names.texts[other], `${title} ${other}`, () => change({ selected: other })),
      ];
    });
  };
  const hotLines = shortList("Hot lines", lines.length, index => [
    shareCell(lines[index].weight, sums.weight, about.unit),
    element("td", { class: "name" }, `${fileText(capture, lines[index].file)}:${lines[index].line}`),
  ]);

  refill(byId("details-head"), [
    element("h2", { title: names.texts[name] }, names.texts[name]),
    ...actionsFor(name, view, change).map(({ label, hint, act }) =>
      element("button", { title: hint, "data-key": label, onclick: act }, label)),
    element("button", { "aria-label": "Close the details", onclick: () => change({ selected: 0 }) }, "×"),
  ]);
  refill(byId("details-body"), [
    ...callList("Callers", calls.callers, earlier.callers), ...callList("Callees", calls.callees, earlier.callees),
    ...hotLines, ...about.sources ? sourceListings(capture, lines, sums.weight) : [],
    ...lines.length || capture.weightsBefore ? [] : [element("p", { class: "hint" },
      "No hot lines: it has no samples of its own here, or no debug information was found for it.")],
  ]);
}
