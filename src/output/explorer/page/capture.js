// All that the file holds. It never changes.
import { keyDimension, listDimensions } from "./dimensions.js";
import { KeyAxis } from "./key_axis.js";
import { byteString, Names } from "./names.js";
import { TimeAxis } from "./time_axis.js";
import { decodeTree } from "./tree.js";

/**
 * @typedef {{kind: string, name: string, from: number, to: number}} Mark
 * @typedef {{isTime: boolean, isBytes: boolean, name: string}} Unit
 * @typedef {{origin: string, first: string, last: string, tick: number}} Clock in nanoseconds
 * @typedef {object} About what explorer_about.c describes
 * @property {string} over the key of a batch's folder that stands for time, or empty
 * @property {string} by likewise, for tracks
 * @property {string} subtitle
 * @property {Unit} unit
 * @property {Clock?} time
 * @property {boolean} countsWeights a row stands for as many samples as it weighs
 * @property {boolean} isInverted
 * @property {boolean} showsFullPaths
 * @property {Mark[]} marks
 * @property {import("./verdict.js").Verdict?} verdict
 * @property {[string, string][]?} sources each file's name and text; null without --embed-source
 */

export class Capture {
  /** @param {import("./payload.js").Payload} payload */
  constructor(payload) {
    /** @type {About} */
    this.about = payload.json("about");
    this.names = new Names(payload.texts("names"));
    this.tree = decodeTree(payload, this.names.count);
    this.leafNodes = payload.numbers("leaf_node_steps", Int32Array, true);
    this.leafFiles = payload.numbers("leaf_files", Int32Array);
    this.leafLines = payload.numbers("leaf_lines", Int32Array);

    const leaves = payload.numbers("leaves", Int32Array), lanes = payload.numbers("lanes", Int32Array);
    const counts = payload.numbers("counts", Float64Array), before = payload.numbers("weights_before", Float64Array);
    this.weights = payload.numbers("weights", Float64Array);
    this.rowCount = this.weights.length;
    this.leaves = leaves.length ? leaves : this.leafNodes.map((_, leaf) => leaf);
    this.lanes = lanes.length ? lanes : new Int32Array(this.rowCount);
    /** Null where each row is one sample. */
    this.counts = counts.length ? counts : this.about.countsWeights ? this.weights : null;
    this.weightsBefore = this.about.verdict ? before : null;

    // The words of command lines, as bytes.
    const texts = (/** @type {string} */ column) => payload.texts(column).map(byteString);
    this.operands = texts("operands");
    this.operandsBefore = texts("operands_before");
    this.verdictWords = texts("verdict_words");
    this.options = texts("options")[0].split(/\n(?=--|$)/).filter(Boolean)
      .map(word => ({ name: word.split("=")[0], word }));

    const { by, over, time } = this.about, ticks = payload.numbers("tick_steps", Float64Array, true);
    this.dimensions = by && this.rowCount ? [keyDimension(by, texts("by_values"))] : listDimensions(payload);
    this.laneCount = this.dimensions.length ? this.dimensions[0].trackOfLane.length : lanes.reduce(
      (count, lane) => Math.max(count, lane + 1), 1);
    // A --time that counts from each input's own start cannot be narrowed by one range.
    const hasOwnStarts = this.operands.length > 1 && this.options.some(({ word }) => /^--time=.*\+/.test(word));
    /** @type {import("./axis.js").AnyAxis?} */
    this.axis = over && this.rowCount ? new KeyAxis(over, texts("over_values"), ticks) :
      time && !hasOwnStarts ? new TimeAxis(time, ticks) : null;
  }
}
