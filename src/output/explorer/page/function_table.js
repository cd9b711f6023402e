// The table of functions. A search narrows it to the matches.
import { byId, element, refill } from "./dom.js";
import { changeText, counted, grouped, percentOf, percentText, shortWeightText } from "./figures.js";
import { sumFunctions } from "./functions.js";
import { scopeLength } from "./names.js";
import { remembered } from "./selection.js";

/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./view.js").View} View */
/**
 * @typedef {object} Column
 * @property {string} key
 * @property {string} title
 * @property {(name: number) => number} value
 * @property {(name: number) => HTMLElement} cell
 */

const ROWS_AT_FIRST = 100;

/**
 * A share over a bar of its size.
 * @param {number} weight
 * @param {number} whole
 * @param {import("./capture.js").Unit} unit
 */
export function shareCell(weight, whole, unit) {
  const title = `${grouped(weight)} ${unit.isTime ? "ns" : unit.name}`;
  return element("td", { class: "share", title, style: `--share: ${percentText(weight, whole)}` },
    element("small", {}, shortWeightText(weight, unit)), percentText(weight, whole));
}

/** @param {number} points */
export function changeCell(points) {
  return element("td", { class: `share change ${points > 0 ? "growth" : points < 0 ? "shrinking" : ""}` },
    changeText(points));
}

/**
 * Where room is short, a namespace or a folder gives way first.
 * @param {string} text
 * @param {string} key
 * @param {() => void} select
 */
export function nameCell(text, key, select) {
  const cut = scopeLength(text);

  return element("td", { class: "name" }, element("button", { title: text, "data-key": key, onclick: select },
    ...cut ? [element("span", { class: "scope" }, text.slice(0, cut))] : [], element("span", {}, text.slice(cut))));
}

export class FunctionTable {
  /**
   * @param {import("./capture.js").Capture} capture
   * @param {import("./view.js").ChangeView} change
   */
  constructor(capture, change) {
    this.capture = capture;
    this.change = change;
    this.limit = ROWS_AT_FIRST;
    this.lastSums = remembered();
    this.lastSumsBefore = remembered();
  }

  /**
   * The first is sorted by at the start.
   * @param {Selection} selection
   */
  columnsOf({ shape, sums, before }) {
    const { names, about } = this.capture;
    const after = this.lastSums([sums], () => sumFunctions(shape.tree, sums, names.count));
    const earlier = before ? this.lastSumsBefore([before], () => sumFunctions(shape.tree, before, names.count)) : after;
    /**
     * @param {string} key
     * @param {string} title
     * @param {Float64Array} weights
     * @param {number} whole
     * @returns {Column}
     */
    const shares = (key, title, weights, whole) =>
      ({ key, title, value: name => weights[name], cell: name => shareCell(weights[name], whole, about.unit) });
    /**
     * @param {string} key
     * @param {string} title
     * @param {"own" | "total"} kind
     * @returns {Column}
     */
    const changes = (key, title, kind) => {
      const value = (/** @type {number} */ name) =>
        percentOf(after[kind][name], sums.weight) - percentOf(earlier[kind][name], before ? before.weight : 0);
      return { key, title, value, cell: name => changeCell(value(name)) };
    };

    return {
      isPresent: (/** @type {number} */ name) => after.total[name] > 0 || earlier.total[name] > 0,
      columns: !before ? [
        shares("own", "Own", after.own, sums.weight), shares("total", "Total", after.total, sums.weight),
      ] : [
        changes("change", "Own ±", "own"), shares("before", "Before", earlier.own, before.weight),
        shares("own", "After", after.own, sums.weight), changes("total", "Total ±", "total"),
      ],
    };
  }

  /**
   * @param {View} view
   * @param {Selection} selection
   */
  show(view, selection) {
    const { texts } = this.capture.names, { matches } = selection, { columns, isPresent } = this.columnsOf(selection);
    const sign = view.isAscending ? -1 : 1;
    columns.push({
      key: "name", title: "Function", value: name => name,
      cell: name =>
        nameCell(texts[name], `${name}`, () => this.change({ selected: name === view.selected ? 0 : name })),
    });

    const sorted = columns.find(({ key }) => key === view.sort) || columns[0];
    const values = Float64Array.from(texts, (_, name) => sorted.value(name));
    const listed = [...texts.keys()].filter(name => isPresent(name) && (!matches || matches.names[name]))
      .sort((a, b) => sign * (values[b] - values[a]) || a - b);
    const heading = columns.map(column => element("th", {
      class: column.key === "name" ? "name" : "share",
      "aria-sort": column !== sorted ? "none" : view.isAscending ? "ascending" : "descending",
    }, element("button", {
      "data-key": column.key,
      onclick: () => this.change({
        sort: column.key, isAscending: column === sorted ? !view.isAscending : column.key === "name",
      }),
    }, column.title)));
    const rows = listed.slice(0, this.limit).map(name =>
      element("tr", { class: name === view.selected ? "selected" : "" }, ...columns.map(({ cell }) => cell(name))));
    const more = element("button", {
      class: "more", "data-key": "more",
      onclick: () => {
        this.limit *= 3;
        this.show(view, selection);
      },
    }, "Show more");

    byId("function-count").textContent = counted(listed.length, matches ? "matching function" : "function");
    byId("functions").classList.toggle("compares", !!selection.before);
    refill(byId("functions"), [
      element("table", {}, element("thead", {}, element("tr", {}, ...heading)), element("tbody", {}, ...rows)),
      ...listed.length > rows.length ? [more] : [],
    ]);
  }
}
