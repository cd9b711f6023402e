// The axis of a batch's folder: a tick and a column for each value of --over.
import { Axis } from "./axis.js";
import { shownText } from "./names.js";

/** @typedef {import("./axis.js").Range} Range */

export class KeyAxis extends Axis {
  /**
   * @param {string} key
   * @param {string[]} values as bytes, in their order
   * @param {Float64Array} ticks of each row, in order
   */
  constructor(key, values, ticks) {
    super(ticks, [...values.keys()], 1, 1);
    this.key = key;
    this.values = values;
    this.addresses = values.map(value => shownText(value).replace(/[%,]/g, encodeURIComponent));
  }

  /** @param {number} tick */
  text(tick) {
    return shownText(this.values[tick]);
  }

  /** @param {Range} range */
  rangeText([from, to]) {
    return to > from + 1 ? `${this.text(from)} to ${this.text(to - 1)}` : this.text(from);
  }

  columnText() {
    return `A column for each ${this.key}`;
  }

  /** @param {Range} range */
  rangeToAddress([from, to]) {
    return `${this.addresses[from]},${this.addresses[to - 1]}`;
  }

  /** @param {string} address */
  rangeFromAddress(address) {
    const [first, last] = address.split(",").map(text => this.addresses.indexOf(text));
    return [first, last + 1];
  }
}
