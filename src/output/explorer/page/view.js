// The view is all that the user has chosen. It lives in the address, after the `#`.
/** @typedef {import("./capture.js").Capture} Capture */
/** @typedef {import("./axis.js").Range} Range */

/**
 * Functions are the numbers of their names, and 0 is none.
 * @typedef {object} View
 * @property {Range?} range
 * @property {Range?} other compared with `range`, which is then the side before
 * @property {number} dimension
 * @property {number[]} tracks of that dimension; none means all
 * @property {number} focus
 * @property {number[]} hidden
 * @property {number[]} excluded
 * @property {boolean} isInverted
 * @property {number[]} zoom the way from the root to the frame that fills the graph
 * @property {string} search
 * @property {number} selected the function whose callers and lines are shown
 * @property {string} sort a column of the table
 * @property {boolean} isAscending
 * @typedef {(change: Partial<View>) => void} ChangeView
 */

const SORT_KEYS = ["name", "own", "total", "before", "change"];

/**
 * @param {Capture} capture
 * @returns {View}
 */
export function wholeView(capture) {
  return {
    range: null, other: null, dimension: 0, tracks: [], focus: 0, hidden: [], excluded: [],
    isInverted: capture.about.isInverted, zoom: [], search: "", selected: 0, sort: "", isAscending: false,
  };
}

/**
 * @param {Capture} capture
 * @param {View} view
 */
export function viewToAddress({ about, axis, dimensions, names }, view) {
  const rangeText = (/** @type {Range?} */ range) => axis && range ? axis.rangeToAddress(range) : "";
  const namesText = (/** @type {number[]} */ numbers) =>
    numbers.filter(Boolean).map(number => names.texts[number]).join(";");
  const dimension = dimensions[view.dimension];
  const fields = [
    ["time", rangeText(view.range)], ["against", rangeText(view.other)], ["by", view.dimension ? dimension.name : ""],
    ...view.tracks.map(track => ["only", dimension.tracks[track].key]),
    ["focus", namesText([view.focus])], ["hide", namesText(view.hidden)], ["exclude", namesText(view.excluded)],
    ["inverted", view.isInverted === about.isInverted ? "" : `${Number(view.isInverted)}`],
    ["zoom", namesText(view.zoom)],
    ["search", view.search], ["function", namesText([view.selected])], ["sort", view.sort],
    ["ascending", view.isAscending ? "1" : ""],
  ];
  const given = fields.filter(([key, value]) => value || key === "only");
  return `${new URLSearchParams(given)}`.replace(/%2C/g, ",").replace(/%3B/g, ";");
}

/**
 * Null if any part of the address does not fit the capture.
 * @param {Capture} capture
 * @param {string} address
 */
export function viewFromAddress(capture, address) {
  const { axis, dimensions, names } = capture, fields = new URLSearchParams(address);
  const field = (/** @type {string} */ key) => fields.get(key) || "";
  const numbers = (/** @type {string} */ key) => field(key) ? field(key).split(";").map(text => names.find(text)) : [];
  /**
   * @param {string} key
   * @returns {Range?}
   */
  const range = key => {
    const [from, to] = axis && field(key) ? axis.rangeFromAddress(field(key)) : [0, 0];
    return from >= 0 && from < to ? [from, to] : null;
  };
  const dimension = Math.max(dimensions.findIndex(({ name }) => name === field("by")), 0);
  const tracks = dimensions.length ? dimensions[dimension].tracks : [];
  /** @type {View} */
  const view = {
    range: range("time"), other: range("time") && range("against"), dimension,
    tracks: fields.getAll("only").map(key => tracks.findIndex(track => track.key === key && track.value !== null))
      .filter(track => track >= 0),
    focus: numbers("focus")[0] || 0, hidden: numbers("hide"), excluded: numbers("exclude"),
    isInverted: field("inverted") ? field("inverted") === "1" : capture.about.isInverted, zoom: numbers("zoom"),
    search: field("search"), selected: numbers("function")[0] || 0,
    sort: SORT_KEYS.includes(field("sort")) ? field("sort") : "", isAscending: field("ascending") === "1",
  };

  // Whatever was not understood is missing from the view's own address.
  const again = new URLSearchParams(viewToAddress(capture, view));
  fields.sort();
  again.sort();
  return `${fields}` === `${again}` ? view : null;
}
