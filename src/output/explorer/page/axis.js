// Lays ticks out as the heat map's cells: in columns, each with a row per fraction. A range is its first tick and
// the first one after it. What a tick means is told by time_axis.js and key_axis.js.

/**
 * @typedef {[number, number]} Range
 * @typedef {import("./time_axis.js").TimeAxis | import("./key_axis.js").KeyAxis} AnyAxis
 */

/**
 * The number of leading ticks that lie before `tick`.
 * @param {ArrayLike<number>} ticks
 * @param {number} tick
 */
export function countBefore(ticks, tick) {
  let low = 0, high = ticks.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ticks[middle] < tick)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

export class Axis {
  /**
   * @param {Float64Array} ticks of each row, in order
   * @param {number[]} starts the first tick of each column
   * @param {number} columnTicks
   * @param {number} cellsPerColumn
   */
  constructor(ticks, starts, columnTicks, cellsPerColumn) {
    this.ticks = ticks;
    this.starts = starts;
    this.columnTicks = columnTicks;
    this.cellsPerColumn = cellsPerColumn;
    this.cellTicks = columnTicks / cellsPerColumn;
    this.cellCount = starts.length * cellsPerColumn;
    /** By cell, and one more: its first row. */
    this.firstRows = Int32Array.from({ length: this.cellCount + 1 }, (_, cell) =>
      cell < this.cellCount ? countBefore(ticks, this.startOf(cell)) : ticks.length);
  }

  /** @param {number} cell */
  startOf(cell) {
    return this.starts[Math.floor(cell / this.cellsPerColumn)] + cell % this.cellsPerColumn * this.cellTicks;
  }

  /**
   * From one cell to another, in either order.
   * @param {number} one
   * @param {number} other
   * @returns {Range}
   */
  rangeOfCells(one, other) {
    return [this.startOf(Math.min(one, other)), this.startOf(Math.max(one, other)) + this.cellTicks];
  }

  /**
   * How many cells, and fractions of one, lie before a tick.
   * @param {number} tick
   */
  placeOf(tick) {
    const column = Math.max(countBefore(this.starts, tick + 0.5) - 1, 0);
    const within = Math.min(Math.max(tick - this.starts[column], 0), this.columnTicks);
    return column * this.cellsPerColumn + within / this.cellTicks;
  }

  /**
   * The first row in the range, and the first after it.
   * @param {Range} range
   */
  rowsOf(range) {
    return range.map(tick => countBefore(this.ticks, tick));
  }
}
