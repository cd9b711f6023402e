// A track for each thread, process or CPU, with its activity over time. A click selects it.
import { themeColour } from "./colours.js";
import { byId, element, prepareCanvas, refill } from "./dom.js";
import { percentText } from "./figures.js";
import { remembered } from "./selection.js";

/** @typedef {import("./capture.js").Capture} Capture */
/** @typedef {import("./dimensions.js").Dimension} Dimension */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./view.js").View} View */

const TRACKS_AT_FIRST = 40;
const MOST_BINS = 500;

/**
 * @param {Dimension} dimension
 * @param {Float64Array} lanes
 */
function sumTracks({ tracks, trackOfLane }, lanes) {
  const sums = new Float64Array(tracks.length);
  lanes.forEach((weight, lane) => sums[trackOfLane[lane]] += weight);
  return sums;
}

/**
 * The weight of each listed track in equal stretches of the axis. With a search, only what matches.
 * @param {Capture} capture
 * @param {Dimension} dimension
 * @param {number[]} listed
 * @param {Selection} selection
 */
function sumBins({ axis, leaves, lanes, weights }, { trackOfLane }, listed, { shape: { leafNodes }, matches }) {
  if (!axis)
    return [];

  const cellsPerBin = [1, 2, 5, 10, 25].find(cells => axis.cellCount / cells <= MOST_BINS) || axis.cellsPerColumn;
  const bins = listed.map(() => new Float64Array(Math.ceil(axis.cellCount / cellsPerBin)));
  const placeOfLane = trackOfLane.map(track => listed.indexOf(track));
  for (let cell = 0; cell < axis.cellCount; cell++) {
    const bin = Math.floor(cell / cellsPerBin);
    for (let row = axis.firstRows[cell]; row < axis.firstRows[cell + 1]; row++) {
      const place = placeOfLane[lanes[row]], node = leafNodes[leaves[row]];
      if (place >= 0 && node >= 0 && (!matches || matches.stacks[node]))
        bins[place][bin] += weights[row];
    }
  }
  return bins;
}

export class Tracks {
  /**
   * @param {Capture} capture
   * @param {import("./view.js").ChangeView} change
   */
  constructor(capture, change) {
    const lanes = new Float64Array(capture.laneCount);
    for (let row = 0; row < capture.rowCount; row++)
      lanes[capture.lanes[row]] += capture.weights[row];

    this.capture = capture;
    this.change = change;
    this.limit = TRACKS_AT_FIRST;
    this.lastBins = remembered();
    /** By dimension: its tracks, the busiest in the whole capture first, so that they keep their places. */
    this.orders = capture.dimensions.map(dimension => {
      const sums = sumTracks(dimension, lanes);
      return [...sums.keys()].sort((a, b) => sums[b] - sums[a]);
    });
  }

  /**
   * With Ctrl, Shift or Cmd it joins those that are selected.
   * @param {number} track
   * @param {View} view
   * @param {MouseEvent} event
   */
  select(track, { tracks }, event) {
    const others = tracks.filter(other => other !== track), joins = event.ctrlKey || event.shiftKey || event.metaKey;
    this.change({ tracks: others.length < tracks.length ? others : [...joins ? others : [], track] });
  }

  /**
   * @param {HTMLElement} canvas
   * @param {Float64Array} bins
   * @param {number} most
   * @param {View} view
   * @param {string} colour
   */
  draw(canvas, bins, most, view, colour) {
    const { context, width, height } = prepareCanvas(canvas), { axis } = this.capture, step = width / bins.length;

    context.fillStyle = themeColour(colour);
    context.beginPath();
    for (let bin = 0; bin < bins.length; bin++) {
      if (bins[bin])
        context.rect(bin * step, height, step - (step > 8 ? 1 : 0), -Math.max(bins[bin] / most * (height - 2), 1));
    }
    context.fill();
    context.globalAlpha = 0.2;
    for (const range of [view.range, view.other]) {
      if (!range || !axis)
        continue;

      const [from, to] = range.map(tick => axis.placeOf(tick) / axis.cellCount * width);
      context.fillStyle = themeColour(range === view.range ? "accent" : "growth");
      context.fillRect(from, 0, Math.max(to - from, 1), height);
    }
  }

  /**
   * @param {View} view
   * @param {Selection} selection
   */
  show(view, selection) {
    const { capture } = this, dimension = capture.dimensions[view.dimension], order = this.orders[view.dimension];
    const listed = order.filter((track, place) => place < this.limit || view.tracks.includes(track));
    const sums = sumTracks(dimension, selection.sums.lanes), whole = sums.reduce((a, b) => a + b, 0);
    const bins = this.lastBins([selection.shape, selection.matches, dimension, `${listed}`],
      () => sumBins(capture, dimension, listed, selection));
    const strips = listed.map(track => capture.axis ? element("canvas", { class: "strip" }) :
      element("span", { class: "strip" }, element("i", { style: `width: ${percentText(sums[track], whole)}` })));

    refill(byId("dimensions"), capture.dimensions.map(({ name }, index) => element("button", {
      "data-key": name, "aria-pressed": `${index === view.dimension}`,
      onclick: () => this.change({ dimension: index, tracks: [] }),
    }, name[0].toUpperCase() + name.slice(1))));

    const buttons = listed.map((track, place) => {
      const { label, value } = dimension.tracks[track];
      return element("button", {
        class: "lane", "data-key": `${track}`, title: label, "aria-pressed": `${view.tracks.includes(track)}`,
        ...value === null ? { disabled: "" } : { onclick: event => this.select(track, view, event) },
      }, element("span", { class: "label" }, element("bdi", {}, label),
        element("small", {}, percentText(sums[track], whole))), strips[place]);
    });
    if (listed.length < order.length) {
      buttons.push(element("button", {
        class: "more", "data-key": "more",
        onclick: () => {
          this.limit *= 2;
          this.show(view, selection);
        },
      }, `Show more of ${order.length}`));
    }
    refill(byId("tracks"), buttons);
    byId("tracks").classList.toggle("filtered", view.tracks.length > 0);

    const most = bins.reduce((all, track) => track.reduce((a, b) => Math.max(a, b), all), 0);
    bins.forEach((track, place) =>
      this.draw(strips[place], track, most, view, selection.matches ? "match" : "activity"));
  }
}
