// Works out the weights that a view selects. Each step is kept until what it depends on changes.
import { compilePattern } from "../../pattern.js";
import { reshapeTree } from "./tree.js";

/** @typedef {import("./capture.js").Capture} Capture */
/** @typedef {import("./tree.js").Tree} Tree */
/** @typedef {import("./axis.js").Range} Range */
/**
 * @typedef {{tree: Tree, leafNodes: Int32Array}} Shape
 * @typedef {object} Sums
 * @property {number} samples
 * @property {number} weight
 * @property {Float64Array} leaves
 * @property {Float64Array} lanes of those that are not selected too
 * @property {Float64Array} own by node
 * @property {Float64Array} total by node, with its callees
 * @typedef {object} Matches
 * @property {Uint8Array} names
 * @property {Uint8Array} stacks by node: whether the stack that ends there has a match
 * @typedef {object} Selection
 * @property {Shape} shape
 * @property {Uint8Array} lanes whether each is selected
 * @property {Sums} sums
 * @property {Sums?} before in a comparison, in which `sums` is the side after
 * @property {Matches?} matches
 * @property {string} searchProblem
 */

/**
 * The result calls `compute` again only if `keys` are no longer the same things.
 * @returns {<T>(keys: unknown[], compute: () => T) => T}
 */
export function remembered() {
  /** @type {{keys: unknown[], value: any}?} */
  let last = null;
  return (keys, compute) => {
    if (!last || last.keys.some((key, index) => key !== keys[index]))
      last = { keys, value: compute() };
    return last.value;
  };
}

/**
 * @param {Capture} capture
 * @param {Shape} shape
 * @param {Uint8Array} isSelected
 * @param {Range?} range
 * @param {Float64Array} weights
 * @returns {Sums}
 */
function sumRows(capture, { tree, leafNodes }, isSelected, range, weights) {
  const [first, end] = range && capture.axis ? capture.axis.rowsOf(range) : [0, capture.rowCount];
  const { counts, leaves: leafOfRow, lanes: laneOfRow } = capture, isFiltered = tree !== capture.tree;
  const leaves = new Float64Array(leafNodes.length), lanes = new Float64Array(capture.laneCount);
  let samples = 0;

  for (let row = first; row < end; row++) {
    const leaf = leafOfRow[row], lane = laneOfRow[row];
    if (isFiltered && leafNodes[leaf] < 0)
      continue;
    lanes[lane] += weights[row];
    if (isSelected[lane]) {
      leaves[leaf] += weights[row];
      samples += counts ? counts[row] : 1;
    }
  }

  const own = new Float64Array(tree.count);
  for (let leaf = 0; leaf < leaves.length; leaf++) {
    if (leaves[leaf])
      own[leafNodes[leaf]] += leaves[leaf];
  }

  const total = tree.addCallees(own.slice());
  return { samples, weight: total[0], leaves, lanes, own, total };
}

/**
 * @param {Capture} capture
 * @param {import("./view.js").View} view
 */
function selectLanes({ dimensions, laneCount }, { dimension, tracks }) {
  if (!tracks.length)
    return new Uint8Array(laneCount).fill(1);
  return Uint8Array.from(dimensions[dimension].trackOfLane, track => Number(tracks.includes(track)));
}

/**
 * @param {Capture} capture
 * @param {Tree} tree
 * @param {string} search
 */
function findMatches(capture, tree, search) {
  if (!search)
    return { matches: null, searchProblem: "" };
  try {
    const pattern = compilePattern(search), names = capture.names.flags(bytes => pattern.test(bytes));
    return { matches: { names, stacks: tree.passesThrough(names) }, searchProblem: "" };
  } catch (error) {
    if (!(error instanceof SyntaxError))
      throw error;
    return { matches: null, searchProblem: error.message };
  }
}

/**
 * @param {Capture} capture
 * @returns {(view: import("./view.js").View) => Selection}
 */
export function makeSelector(capture) {
  const [lastShape, lastLanes, lastSums, lastBefore, lastMatches] = Array.from({ length: 5 }, remembered);

  return view => {
    const shape = lastShape([view.focus, `${view.hidden}`, `${view.excluded}`], () => reshapeTree(capture, view));
    const lanes = lastLanes([view.tracks.length && view.dimension, `${view.tracks}`], () => selectLanes(capture, view));
    /**
     * @param {typeof lastSums} last
     * @param {Range?} range
     * @param {Float64Array} weights
     */
    const sum = (last, range, weights) =>
      last([shape, lanes, `${range}`], () => sumRows(capture, shape, lanes, range, weights));
    const weightsBefore = view.other ? capture.weights : capture.weightsBefore;

    return {
      shape, lanes,
      sums: sum(lastSums, view.other || view.range, capture.weights),
      before: weightsBefore && sum(lastBefore, view.range, weightsBefore),
      ...lastMatches([shape, view.search], () => findMatches(capture, shape.tree, view.search)),
    };
  };
}
