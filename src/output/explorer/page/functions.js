// Sums by function. Under recursion a stack counts once for a function, and once for each distinct caller or callee.
/** @typedef {import("./tree.js").Tree} Tree */
/** @typedef {import("./selection.js").Sums} Sums */

/**
 * By name.
 * @param {Tree} tree
 * @param {Sums} sums
 * @param {number} nameCount
 */
export function sumFunctions({ count, names, isOutermost, ends }, sums, nameCount) {
  const own = new Float64Array(nameCount), total = new Float64Array(nameCount);
  const ownOfNode = sums.own, totalOfNode = sums.total;

  for (let node = 1; node < count; node = totalOfNode[node] ? node + 1 : ends[node]) {
    own[names[node]] += ownOfNode[node];
    if (isOutermost[node])
      total[names[node]] += totalOfNode[node];
  }
  return { own, total };
}

/**
 * By name.
 * @param {Tree} tree
 * @param {Sums} sums
 * @param {number} nameCount
 * @param {number} name
 */
export function sumCalls({ count, names, parents, ends }, { total }, nameCount, name) {
  const [callers, callees] = [0, 1].map(() =>
    ({ weights: new Float64Array(nameCount), countedUntil: new Int32Array(nameCount) }));
  /**
   * @param {typeof callers} side
   * @param {number} other
   * @param {number} node
   */
  const add = (side, other, node) => {
    if (other && node >= side.countedUntil[other]) {
      side.weights[other] += total[node];
      side.countedUntil[other] = ends[node];
    }
  };

  for (let node = 1; node < count; node = total[node] ? node + 1 : ends[node]) {
    const caller = names[parents[node]];
    if (names[node] === name)
      add(callers, caller, node);
    if (caller === name)
      add(callees, names[node], node);
  }
  return { callers: callers.weights, callees: callees.weights };
}

/**
 * The lines in which a function's own samples lie, heaviest first.
 * @param {import("./capture.js").Capture} capture
 * @param {import("./selection.js").Selection} selection
 * @param {number} name
 */
export function sumLines({ tree, leafNodes, leafFiles, leafLines }, { shape, sums }, name) {
  /** @type {Map<string, {file: number, line: number, weight: number}>} */
  const lines = new Map();

  for (let leaf = 0; leaf < leafNodes.length; leaf++) {
    if (!leafFiles[leaf] || !sums.leaves[leaf] || tree.names[leafNodes[leaf]] !== name ||
        shape.tree.names[shape.leafNodes[leaf]] !== name)
      continue;

    const key = `${leafFiles[leaf]}:${leafLines[leaf]}`;
    const entry = lines.get(key) || { file: leafFiles[leaf], line: leafLines[leaf], weight: 0 };
    entry.weight += sums.leaves[leaf];
    lines.set(key, entry);
  }
  return [...lines.values()].sort((a, b) => b.weight - a.weight || a.file - b.file || a.line - b.line);
}

/**
 * The weight of the stacks that have a match.
 * @param {Sums} sums
 * @param {import("./selection.js").Matches} matches
 */
export function sumMatches({ own }, { stacks }) {
  let weight = 0;
  for (let node = 1; node < own.length; node++)
    weight += stacks[node] * own[node];
  return weight;
}
