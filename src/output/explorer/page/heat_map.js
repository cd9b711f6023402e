// The heat map: how much ran when. A drag selects a range, and a second one beside it compares the two.
import { heatColour, isDark, themeColour } from "./colours.js";
import { byId, element, hideTooltip, pointIn, prepareCanvas, refill, showTooltip } from "./dom.js";
import { counted, percentText, weightText } from "./figures.js";
import { remembered } from "./selection.js";

/** @typedef {import("./capture.js").Capture} Capture */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./axis.js").AnyAxis} Axis */
/** @typedef {import("./axis.js").Range} Range */
/** @typedef {import("./view.js").View} View */

const LABEL_HEIGHT = 18;

/**
 * By cell.
 * @param {Capture} capture
 * @param {Axis} axis
 * @param {Selection} selection
 */
function sumCells({ leaves, lanes, weights, counts }, { cellCount, firstRows }, { shape, lanes: isSelected, matches }) {
  const [all, matched, samples] = [0, 1, 2].map(() => new Float64Array(cellCount));
  // 0 for a leaf that is filtered out, 1 for one that counts, and 2 if it matches too.
  const states = new Uint8Array(shape.leafNodes.map(node => node < 0 ? 0 : 1 + (matches ? matches.stacks[node] : 0)));

  for (let cell = 0; cell < cellCount; cell++) {
    for (let row = firstRows[cell]; row < firstRows[cell + 1]; row++) {
      const state = states[leaves[row]] * isSelected[lanes[row]];
      if (state) {
        all[cell] += weights[row];
        matched[cell] += (state - 1) * weights[row];
        samples[cell] += counts ? counts[row] : 1;
      }
    }
  }
  return { all, matched, samples };
}

export class HeatMap {
  /**
   * @param {Capture} capture
   * @param {Axis} axis
   * @param {import("./view.js").ChangeView} change
   */
  constructor(capture, axis, change) {
    this.capture = capture;
    this.axis = axis;
    this.change = change;
    this.canvas = byId("heat");
    this.lastCells = remembered();
    /** @type {{view: View, selection: Selection, cells: ReturnType<typeof sumCells>}?} */
    this.shown = null;
    /** The cell that the pointer or the keyboard is on, and the one where a drag began; or -1. */
    this.cursor = -1;
    this.anchor = -1;

    this.canvas.addEventListener("pointerdown", event => {
      if (event.button)
        return;
      this.canvas.setPointerCapture(event.pointerId);
      this.anchor = this.cellAt(event);
      this.pointAt(this.anchor, event);
    });
    this.canvas.addEventListener("pointermove", event => this.pointAt(this.cellAt(event), event));
    this.canvas.addEventListener("pointerup", event => this.endDrag(this.cellAt(event), event.shiftKey));
    for (const type of ["pointerleave", "pointercancel", "blur"])
      this.canvas.addEventListener(type, () => this.leave());
    this.canvas.addEventListener("keydown", event => this.takeKey(event));
    this.showMarks();
  }

  /**
   * @param {View} view
   * @param {Selection} selection
   */
  show(view, selection) {
    const { shape, lanes, matches } = selection;
    const cells = this.lastCells([shape, lanes, matches], () => sumCells(this.capture, this.axis, selection));

    this.shown = { view, selection, cells };
    byId("heat-hint").textContent = `${this.axis.columnText()}. ` +
      (!view.range ? "Drag to select a range." : view.other ? "Drag to start anew." :
        "Drag a second range to compare.");
    this.draw();
  }

  showMarks() {
    const { axis } = this, share = (/** @type {number} */ tick) => 100 * axis.placeOf(tick) / axis.cellCount;
    const { marks } = this.capture.about, kinds = [...new Set(marks.map(({ kind }) => kind))];
    const button = (/** @type {typeof marks[0]} */ { kind, name, from, to }) => {
      const title = `A ${kind} of ${name}, from ${axis.rangeText([from, to])}`;
      return element("button", {
        class: `mark ${kind}`, title, "aria-label": title,
        style: `left: ${share(from)}%; width: ${share(to) - share(from)}%`,
        onclick: () => this.change({ range: [from, to], other: null }),
      });
    };

    refill(byId("marks"), kinds.map(kind => element("div", { class: "lane" },
      element("span", { class: "label" }, `${kind[0].toUpperCase()}${kind.slice(1)}s`),
      element("span", { class: "strip" }, ...marks.filter(mark => mark.kind === kind).map(button)))));
  }

  /**
   * A range is a part of each of its columns.
   * @param {CanvasRenderingContext2D} context
   * @param {Range} range
   * @param {{x: number, y: number}} cell its size
   */
  tracePath(context, range, cell) {
    const rows = this.axis.cellsPerColumn, [from, to] = range.map(tick => this.axis.placeOf(tick));
    const first = Math.floor(from / rows), last = Math.max(Math.ceil(to / rows) - 1, first);
    const top = from - first * rows, bottom = to - last * rows;
    const corners = first === last ? [[first, top], [first + 1, top], [first + 1, bottom], [first, bottom]] : [
      [first, top], [first + 1, top], [first + 1, 0], [last + 1, 0], [last + 1, bottom], [last, bottom], [last, rows],
      [first, rows],
    ];

    context.moveTo(first * cell.x, top * cell.y);
    for (const [x, y] of corners)
      context.lineTo(x * cell.x, y * cell.y);
    context.closePath();
  }

  draw() {
    if (!this.shown)
      return;

    const { view, selection, cells } = this.shown, { axis } = this, rows = axis.cellsPerColumn, dark = isDark();
    const { context, width, height } = prepareCanvas(this.canvas);
    const size = { x: width / axis.starts.length, y: (height - LABEL_HEIGHT) / rows };
    const [most, mostMatched] = [cells.all, cells.matched].map(sums => sums.reduce((a, b) => Math.max(a, b), 0));

    cells.all.forEach((weight, cell) => {
      if (!weight)
        return;

      const column = Math.floor(cell / rows), matched = cells.matched[cell];
      const [x, right] = [column, column + 1].map(edge => Math.round(edge * size.x));
      const [y, bottom] = [cell % rows, cell % rows + 1].map(edge => Math.round(edge * size.y));
      context.globalAlpha = selection.matches && !matched ? 0.15 : 1;
      context.fillStyle = heatColour(matched ? matched / mostMatched : weight / most, matched > 0, dark);
      context.fillRect(x, y, Math.max(right - x - (size.x > 6 ? 1 : 0), 1), bottom - y);
    });

    const dragged = this.anchor < 0 ? null : axis.rangeOfCells(this.anchor, this.cursor);
    const ranges = /** @type {Range[]} */ ([view.range, view.other, dragged].filter(Boolean));
    context.beginPath();
    ranges.forEach(range => this.tracePath(context, range, size));
    context.rect(0, 0, width, height);
    context.globalAlpha = ranges.length ? 0.6 : 0;
    context.fillStyle = themeColour("panel");
    context.fill("evenodd");
    context.globalAlpha = 1;
    if (this.cursor >= 0 && !dragged)
      ranges.push(axis.rangeOfCells(this.cursor, this.cursor));
    for (const range of ranges) {
      context.beginPath();
      this.tracePath(context, range, size);
      context.lineWidth = 1.5;
      context.strokeStyle = themeColour(range === view.range ? "accent" : range === view.other ? "growth" : "text");
      context.stroke();
    }
    this.drawLabels(context, size.x, height);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} columnWidth
   * @param {number} height
   */
  drawLabels(context, columnWidth, height) {
    const labels = this.axis.starts.map(start => this.axis.text(start));
    const room = context.measureText(labels.reduce((a, b) => a.length > b.length ? a : b)).width + 16;

    context.fillStyle = themeColour("faint");
    for (let column = 0; column < labels.length; column += Math.ceil(room / columnWidth)) {
      context.fillRect(Math.round(column * columnWidth), height - LABEL_HEIGHT + 2, 1, LABEL_HEIGHT - 6);
      if ((labels.length - column) * columnWidth > room - 12)
        context.fillText(labels[column], column * columnWidth + 4, height - LABEL_HEIGHT / 2 + 1);
    }
  }

  /**
   * The nearest, also for a point outside.
   * @param {MouseEvent} event
   */
  cellAt(event) {
    const { x, y } = pointIn(this.canvas, event), { starts, cellsPerColumn } = this.axis;
    const part = (/** @type {number} */ share, /** @type {number} */ count) =>
      Math.min(Math.max(Math.floor(share * count), 0), count - 1);

    return part(x / this.canvas.clientWidth, starts.length) * cellsPerColumn +
      part(y / (this.canvas.clientHeight - LABEL_HEIGHT), cellsPerColumn);
  }

  /**
   * @param {number} cell
   * @param {{clientX: number, clientY: number}} point
   */
  pointAt(cell, point) {
    if (!this.shown)
      return;

    const first = this.anchor < 0 ? cell : this.anchor, { cells, selection } = this.shown;
    const [all, matched, samples] = [cells.all, cells.matched, cells.samples]
      .map(sums => sums.subarray(Math.min(first, cell), Math.max(first, cell) + 1).reduce((a, b) => a + b, 0));

    this.cursor = cell;
    this.draw();
    showTooltip(point, this.axis.rangeText(this.axis.rangeOfCells(first, cell)), [
      [counted(samples, "sample"), weightText(all, this.capture.about.unit)],
      ...selection.matches ? [["Matched", percentText(matched, all)]] : [],
    ]);
  }

  leave() {
    this.cursor = this.anchor = -1;
    hideTooltip();
    this.draw();
  }

  /**
   * A range that overlaps the first one takes its place.
   * @param {number} cell
   * @param {boolean} mustCompare
   */
  endDrag(cell, mustCompare) {
    if (this.anchor < 0 || !this.shown)
      return;

    const { range, other } = this.shown.view, dragged = this.axis.rangeOfCells(this.anchor, cell);
    const compares = range && (mustCompare || !other && (dragged[0] >= range[1] || dragged[1] <= range[0]));
    this.anchor = -1;
    hideTooltip();
    this.change(compares ? { other: dragged } : { range: dragged, other: null });
  }

  /** @param {KeyboardEvent} event */
  takeKey(event) {
    const { cellsPerColumn: rows, cellCount, starts } = this.axis, cell = Math.max(this.cursor, 0);
    const step = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -rows, ArrowRight: rows }[event.key];

    if (step && !event.altKey) {
      const next = Math.min(Math.max(cell + step, 0), cellCount - 1), bounds = this.canvas.getBoundingClientRect();
      this.pointAt(next, {
        clientX: bounds.left + bounds.width * Math.floor(next / rows) / starts.length,
        clientY: bounds.top + (bounds.height - LABEL_HEIGHT) * (next % rows) / rows,
      });
    } else if (event.key === "Enter" && this.anchor < 0) {
      this.anchor = this.cursor = cell;
      this.draw();
    } else if (event.key === "Enter") {
      this.endDrag(cell, event.shiftKey);
    } else if (event.key === "Escape" && this.anchor >= 0) {
      this.leave();
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }
}
