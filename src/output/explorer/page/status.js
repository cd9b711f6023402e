// The text around the pictures: what is selected, the filters that do so, and the command that prints it.
import { commandLine } from "./command_line.js";
import { byId, element, refill } from "./dom.js";
import { counted, percentText, weightText } from "./figures.js";
import { sumMatches } from "./functions.js";

/** @typedef {import("./capture.js").Capture} Capture */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./view.js").View} View */

/**
 * @param {Capture} capture
 * @param {Selection} selection
 */
function summaryText({ about: { unit }, weightsBefore }, { sums, before }) {
  const sideText = (/** @type {typeof sums} */ { samples, weight }) => {
    const count = counted(samples, "sample");
    if (unit.isTime)
      return `${count}, ${weightText(weight, unit)} of ${unit.name.replace(/\bcpu$/, "CPU")} time`;
    return unit.name === "samples" && weight === samples ? count : `${count}, ${weightText(weight, unit)}`;
  };

  if (!before)
    return sideText(sums);
  return `Before: ${weightsBefore ? weightText(before.weight, unit) : sideText(before)}. After: ${sideText(sums)}.`;
}

/**
 * Each filter with the change that undoes it.
 * @param {Capture} capture
 * @param {View} view
 * @returns {[string, string, Partial<View>][]}
 */
function filtersOf({ axis, dimensions, names }, view) {
  const without = (/** @type {number[]} */ numbers, /** @type {number} */ gone) =>
    numbers.filter(number => number !== gone);
  /** @type {[string, string, Partial<View>][]} */
  const filters = [];

  if (axis && view.range)
    filters.push([view.other ? "Before" : "Range", axis.rangeText(view.range), { range: view.other, other: null }]);
  if (axis && view.other)
    filters.push(["After", axis.rangeText(view.other), { other: null }]);
  for (const track of view.tracks)
    filters.push(["Only", dimensions[view.dimension].tracks[track].label, { tracks: without(view.tracks, track) }]);
  if (view.focus)
    filters.push(["Focus", names.texts[view.focus], { focus: 0, zoom: [] }]);
  for (const name of view.hidden)
    filters.push(["Hidden", names.texts[name], { hidden: without(view.hidden, name), zoom: [] }]);
  for (const name of view.excluded)
    filters.push(["Excluded", names.texts[name], { excluded: without(view.excluded, name) }]);
  if (view.zoom.length)
    filters.push(["Zoom", names.texts[view.zoom[view.zoom.length - 1]], { zoom: [] }]);
  return filters;
}

/**
 * @param {Selection} selection
 * @param {import("./flame_layout.js").FlameLayout} layout
 */
function matchedText({ sums, before, matches, searchProblem }, { zoomed, matchedInZoom }) {
  if (!matches)
    return searchProblem && `Not a pattern: ${searchProblem}`;

  const share = (/** @type {typeof sums} */ side) => percentText(sumMatches(side, matches), side.weight);
  return `Matched: ${before ? `${share(before)} before, ${share(sums)} after` : share(sums)}` +
    (zoomed.depth ? ` (${percentText(matchedInZoom, zoomed.weight)} of the zoomed frame)` : "");
}

/**
 * @param {Capture} capture
 * @param {View} view
 * @param {Selection} selection
 * @param {import("./view.js").ChangeView} change
 */
export function showStatus(capture, view, selection, change) {
  const search = /** @type {HTMLInputElement} */ (byId("search"));

  byId("summary").textContent = summaryText(capture, selection);
  byId("command").textContent = commandLine(capture, view);
  byId("top-down").setAttribute("aria-pressed", `${!view.isInverted}`);
  byId("inverted").setAttribute("aria-pressed", `${view.isInverted}`);
  byId("legend").hidden = !selection.before;
  search.setAttribute("aria-invalid", `${!!selection.searchProblem}`);
  if (search.value !== view.search)
    search.value = view.search;
  refill(byId("filters"), filtersOf(capture, view).map(([kind, text, undo]) => element("button", {
    class: `chip ${kind.toLowerCase()}`, title: `Remove: ${text}`, onclick: () => change(undo),
  }, element("small", {}, kind), element("bdi", {}, text), element("span", { "aria-hidden": "true" }, "×"))));
}

/**
 * @param {Selection} selection
 * @param {import("./flame_layout.js").FlameLayout} layout
 */
export function showMatched(selection, layout) {
  byId("matched").textContent = matchedText(selection, layout);
}
