// The axis of a capture with times. Its ticks count from the clock's origin.
import { Axis, countBefore } from "./axis.js";
import { durationText } from "./figures.js";

/** @typedef {import("./axis.js").Range} Range */

const SECOND = 1e9;
const CELLS_PER_COLUMN = 50;
const MOST_COLUMNS = 400;
/** A longer stretch of columns with no samples is drawn as one. */
const LONGEST_GAP = 10;

/**
 * The first tick of each column; stops once there are too many.
 * @param {Float64Array} ticks
 * @param {number} width
 */
function columnStarts(ticks, width) {
  /** @type {number[]} */
  const starts = [];
  for (let row = 0; row < ticks.length && starts.length <= MOST_COLUMNS;) {
    const start = Math.floor(ticks[row] / width) * width, last = starts.length ? starts[starts.length - 1] : start;
    const empty = (start - last) / width - 1;
    for (let i = 1; i <= (empty > LONGEST_GAP ? 1 : empty); i++)
      starts.push(last + i * width);
    starts.push(start);
    row = countBefore(ticks, start + width);
  }
  return starts;
}

export class TimeAxis extends Axis {
  /**
   * @param {import("./capture.js").Clock} clock
   * @param {Float64Array} ticks of each row, in order
   */
  constructor(clock, ticks) {
    const isShort = (ticks[ticks.length - 1] - ticks[0]) * clock.tick < 2 * SECOND;
    const seconds = [isShort ? 0.1 : 1, 10, 60, 600, 3600, 86400, 864e4, 864e6]
      .find(width => columnStarts(ticks, width * SECOND / clock.tick).length <= MOST_COLUMNS) || 864e6;
    const columnTicks = Math.round(seconds * SECOND / clock.tick);

    super(ticks, columnStarts(ticks, columnTicks), columnTicks, CELLS_PER_COLUMN);
    this.clock = clock;
  }

  /** @param {number} tick */
  nanoseconds(tick) {
    return BigInt(this.clock.origin) + BigInt(tick) * BigInt(this.clock.tick);
  }

  /**
   * In the input's own seconds, as --time takes them.
   * @param {number} tick
   */
  text(tick) {
    return secondsText(this.nanoseconds(tick));
  }

  /** @param {Range} range */
  rangeText([from, to]) {
    return `${this.text(from)} to ${this.text(to)} s (${durationText((to - from) * this.clock.tick)})`;
  }

  columnText() {
    const seconds = this.columnTicks * this.clock.tick / SECOND;
    return `A column is ${seconds === 1 ? "a second" : `${seconds} seconds`}, from top to bottom`;
  }

  /** @param {Range} range */
  rangeToAddress(range) {
    return range.map(tick => this.text(tick)).join(",");
  }

  /** @param {string} address */
  rangeFromAddress(address) {
    return address.split(",").map(text => this.parse(text));
  }

  /**
   * Undoes text(). NaN if that is no tick.
   * @param {string} text
   */
  parse(text) {
    const match = /^(\d{1,11})(?:\.(\d{1,9}))?$/.exec(text);
    if (!match)
      return NaN;

    const since = BigInt(match[1] + (match[2] || "").padEnd(9, "0")) - BigInt(this.clock.origin);
    return since % BigInt(this.clock.tick) ? NaN : Number(since / BigInt(this.clock.tick));
  }
}

/** @param {bigint} nanoseconds */
export function secondsText(nanoseconds) {
  return `${nanoseconds}`.padStart(10, "0").replace(/(\d{9})$/, ".$1").replace(/\.?0*$/, "");
}
