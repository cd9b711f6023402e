// Draws the flame graph, and lets the pointer and the keyboard move in it. Only the rows on the screen are drawn.
import { actionsFor, copyText, openMenu } from "./actions.js";
import { changeColour, frameColour, isDark, themeColour } from "./colours.js";
import { byId, hideTooltip, pointIn, prepareCanvas, showTooltip } from "./dom.js";
import { changeText, percentOf, percentText, weightText } from "./figures.js";
import { FlameLayout, pathOf } from "./flame_layout.js";
import { scopeLength } from "./names.js";
import { remembered } from "./selection.js";

/** @typedef {import("./flame_layout.js").Box} Box */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./view.js").View} View */

const ROW_HEIGHT = 20;
const NARROWEST_BOX = 1;
/** Milliseconds of work in the background, and between two turns of it. */
const PAUSE = 20;
/** A name that is cut to fewer characters keeps only its start. */
const FEWEST_IN_TWO_PARTS = 14;

export class FlameGraph {
  /**
   * @param {import("./capture.js").Capture} capture
   * @param {import("./view.js").ChangeView} change
   */
  constructor(capture, change) {
    this.capture = capture;
    this.change = change;
    this.scroller = byId("flame");
    this.canvas = byId("flame-canvas");
    this.lastLayout = remembered();
    this.mostRows = 0;
    /** @type {{view: View, selection: Selection, layout: FlameLayout}?} */
    this.shown = null;
    /** @type {Box?} The box that the pointer or the keyboard is on. */
    this.cursor = null;
    /** @type {Map<string, string>} */
    this.colours = new Map();
    const found = capture.about.verdict && capture.about.verdict.found;
    /** The functions whose change is more than noise; null if that is not known. */
    this.found = found && new Set(found.map(name => capture.names.findInJson(name)));

    this.scroller.addEventListener("scroll", () => this.draw());
    this.canvas.addEventListener("pointermove", event => {
      if (event.pointerType !== "touch")
        this.pointAt(this.boxAt(event), event);
    });
    this.canvas.addEventListener("pointerleave", () => this.pointAt(null, null));
    this.canvas.addEventListener("click", event => this.zoomTo(this.boxAt(event)));
    this.canvas.addEventListener("contextmenu", event => {
      if (this.showMenu(this.boxAt(event), event))
        event.preventDefault();
    });
    this.scroller.addEventListener("keydown", event => this.takeKey(event));
    this.scroller.addEventListener("blur", () => this.pointAt(null, null));
  }

  /**
   * @param {View} view
   * @param {Selection} selection
   */
  show(view, selection) {
    const { shape, sums, before, matches } = selection, old = this.shown, width = this.scroller.clientWidth;
    const layout = this.lastLayout([shape, sums, before, matches, view.isInverted, `${view.zoom}`, width],
      () => new FlameLayout(selection, view, this.capture.names.count, NARROWEST_BOX / width));

    this.shown = { view, selection, layout };
    if (!old || old.layout !== layout) {
      this.cursor = this.cursor && layout.zoomed;
      hideTooltip();
    }

    const isElsewhere = !old || `${old.view.zoom}` !== `${view.zoom}` || old.view.isInverted !== view.isInverted ||
      old.view.focus !== view.focus;
    const top = isElsewhere ? topOf(layout) : this.scroller.scrollTop;
    layout.addRowsUpTo((top + innerHeight) / ROW_HEIGHT);
    this.makeRoom(layout);
    this.scroller.scrollTop = top;
    if (!old || old.layout !== layout)
      setTimeout(() => this.finishLayout(layout), PAUSE);
    this.draw();
    return layout;
  }

  /** @param {FlameLayout} layout */
  makeRoom(layout) {
    const { scroller } = this;

    // On a phone the graph takes no more room than the deepest one so far needs.
    this.mostRows = Math.max(this.mostRows, layout.rows.length);
    scroller.style.setProperty("--needed", `${(this.mostRows + 1) * ROW_HEIGHT}px`);
    this.canvas.style.height = `${scroller.clientHeight}px`;
    byId("flame-rows").style.height =
      `${Math.max(layout.rows.length * ROW_HEIGHT, topOf(layout) + scroller.clientHeight)}px`;
  }

  /**
   * Adds the rows below the screen a few at a time, so that the page keeps answering.
   * @param {FlameLayout} layout
   */
  finishLayout(layout) {
    if (!this.shown || this.shown.layout !== layout || layout.isComplete())
      return;
    for (const start = performance.now(); !layout.isComplete() && performance.now() - start < PAUSE;)
      layout.addRow();
    this.makeRoom(layout);
    setTimeout(() => this.finishLayout(layout), PAUSE);
  }

  /**
   * @param {Box} box
   * @param {Selection} selection
   * @param {boolean} dark
   */
  fillOf(box, { sums, before }, dark) {
    if (before) {
      const shares = [percentOf(box.weight, sums.weight), percentOf(box.before, before.weight)];
      return changeColour((shares[0] - shares[1]) / (shares[0] + shares[1] || 1),
        !!this.found && !this.found.has(box.name), dark);
    }

    const key = `${dark}${box.name}`;
    const colour = this.colours.get(key) || frameColour(box.name ? this.capture.names.texts[box.name] : "[]", dark);
    this.colours.set(key, colour);
    return colour;
  }

  draw() {
    if (!this.shown)
      return;

    const { view, selection, layout } = this.shown, { matches } = selection, top = this.scroller.scrollTop;
    const { context, width, height } = prepareCanvas(this.canvas), dark = isDark();
    const [ink, match, onMatch, accent] = ["text", "match", "panel", "accent"].map(themeColour);
    const rows = layout.rows.slice(Math.floor(top / ROW_HEIGHT), Math.ceil((top + height) / ROW_HEIGHT));

    for (const box of rows.flat()) {
      const x = box.x * width, y = box.depth * ROW_HEIGHT - top, isMatch = matches && matches.names[box.name];
      const boxWidth = box.width * width - (box.width * width > 3 ? 1 : 0);

      context.globalAlpha = isMatch ? 1 : matches ? 0.35 : box.depth < layout.zoomed.depth ? 0.5 : 1;
      context.fillStyle = isMatch ? match : this.fillOf(box, selection, dark);
      context.fillRect(x, y, boxWidth, ROW_HEIGHT - 1);
      context.globalAlpha = matches && !isMatch ? 0.7 : 1;
      context.fillStyle = isMatch ? onMatch : ink;
      if (boxWidth > 24)
        context.fillText(fitText(context, this.capture.names.texts[box.name], boxWidth - 8), x + 4, y + ROW_HEIGHT / 2);
      if (box === this.cursor || box.name && box.name === view.selected) {
        context.globalAlpha = 1;
        context.strokeStyle = box === this.cursor ? ink : accent;
        context.lineWidth = 1.5;
        context.strokeRect(x + 0.75, y + 0.75, Math.max(boxWidth - 1.5, 0.1), ROW_HEIGHT - 2.5);
      }
    }
    context.globalAlpha = 1;
    context.fillStyle = match;
    for (const { x, depth } of layout.narrowMatches)
      context.fillRect(Math.min(Math.floor(x * width), width - 1), depth * ROW_HEIGHT - top, 1, ROW_HEIGHT - 1);
  }

  /** @param {MouseEvent} event */
  boxAt(event) {
    const { x, y } = pointIn(this.canvas, event), share = x / this.canvas.clientWidth;
    const row = this.shown && this.shown.layout.rows[Math.floor((y + this.scroller.scrollTop) / ROW_HEIGHT)];
    return row && row.find(box => box.x <= share && share < box.x + box.width) || null;
  }

  /**
   * @param {Box} box
   * @param {Selection} selection
   */
  figuresOf(box, { sums, before }) {
    const row = (/** @type {string} */ label, /** @type {number} */ weight, /** @type {number} */ whole) =>
      [label, weightText(weight, this.capture.about.unit), percentText(weight, whole)];

    if (!before)
      return [row("Total", box.weight, sums.weight), row("Own", box.own, sums.weight)];
    return [row("Before", box.before, before.weight), row("After", box.weight, sums.weight),
      ["Change of share", "", changeText(percentOf(box.weight, sums.weight) - percentOf(box.before, before.weight))]];
  }

  /**
   * @param {Box?} box
   * @param {{clientX: number, clientY: number}?} point
   */
  pointAt(box, point) {
    if (box !== this.cursor) {
      this.cursor = box;
      this.draw();
    }
    this.canvas.style.cursor = box ? "pointer" : "";
    if (box && point && this.shown && byId("menu").hidden)
      showTooltip(point, this.capture.names.texts[box.name], this.figuresOf(box, this.shown.selection));
    else
      hideTooltip();
  }

  /** @param {Box?} box */
  zoomTo(box) {
    if (box)
      this.change({ zoom: pathOf(box), selected: box.name });
  }

  /**
   * False if there is none.
   * @param {Box?} box
   * @param {{clientX: number, clientY: number}} point
   */
  showMenu(box, point) {
    if (!box || !box.name || !this.shown)
      return false;

    const text = this.capture.names.texts[box.name];
    openMenu(point, text, [
      { label: "Callers and lines", hint: "Show the function's details",
        act: () => this.change({ selected: box.name }) },
      ...actionsFor(box.name, this.shown.view, this.change),
      { label: "Copy", hint: "Copy the function's name", act: () => copyText(text) },
    ]);
    return true;
  }

  /**
   * Scrolls the box into sight, and returns its place in the window.
   * @param {Box} box
   */
  reveal(box) {
    const { scroller } = this, y = box.depth * ROW_HEIGHT, bounds = scroller.getBoundingClientRect();
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, y + ROW_HEIGHT - scroller.clientHeight), y);
    return { clientX: bounds.left + box.x * scroller.clientWidth, clientY: bounds.top + y + 8 - scroller.scrollTop };
  }

  /** @param {KeyboardEvent} event */
  takeKey(event) {
    if (!this.shown || event.altKey || event.ctrlKey || event.metaKey)
      return;

    const { rows, zoomed } = this.shown.layout, box = this.cursor || zoomed, row = rows[box.depth];
    this.shown.layout.addRowsUpTo(box.depth + 2);

    const callees = rows[box.depth + 1].filter(({ parent }) => parent === box).sort((a, b) => b.width - a.width);
    /** @type {Record<string, Box | null | undefined>} */
    const moves = {
      ArrowUp: box.parent, ArrowDown: callees[0], ArrowLeft: row[row.indexOf(box) - 1],
      ArrowRight: row[row.indexOf(box) + 1],
    };

    if (event.key in moves) {
      const next = moves[event.key] || box;
      this.pointAt(next, this.reveal(next));
    } else if (event.key === "Enter") {
      this.zoomTo(box);
    } else if (event.key === "m" || event.key === "ContextMenu") {
      this.showMenu(box, this.reveal(box));
    } else {
      return;
    }
    event.preventDefault();
  }
}

/**
 * Where the graph scrolls to, so that two callers of the zoomed box show.
 * @param {FlameLayout} layout
 */
function topOf({ zoomed }) {
  return Math.max(zoomed.depth - 2, 0) * ROW_HEIGHT;
}

/**
 * Cuts the scope off a name that is too wide, and then the middle out of it.
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 * @param {number} room
 */
function fitText(context, name, room) {
  const scope = scopeLength(name);
  const text = scope && context.measureText(name).width > room ? `…${name.slice(scope)}` : name;
  let shown = text, kept = Math.min(text.length, Math.floor(room / 4));
  while (kept > 1) {
    const atEnd = kept < FEWEST_IN_TWO_PARTS ? 0 : Math.floor(kept / 2);
    if (kept < text.length)
      shown = `${text.slice(0, kept - atEnd)}…${text.slice(text.length - atEnd)}`;

    const { width } = context.measureText(shown);
    if (width <= room)
      return shown;
    kept = Math.min(kept - 1, Math.floor(kept * room / width));
  }
  return "";
}
