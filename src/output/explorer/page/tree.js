// A tree of frames in flat arrays. Node 0 is the root, and each node is followed by all that it calls, so one pass
// forwards sees callers first and one pass backwards sees callees first. Two callees of a node may have one name.
/** @typedef {import("./payload.js").Payload} Payload */
/** @typedef {import("./names.js").Names} Names */

export class Tree {
  /**
   * @param {Int32Array} parents
   * @param {Int32Array} names
   * @param {number} nameCount
   */
  constructor(parents, names, nameCount) {
    this.parents = parents;
    this.names = names;
    this.count = parents.length;
    /** By node: the first node that does not lie below it. */
    this.ends = new Int32Array(this.count);
    /** By node: whether none of its callers has its name. */
    this.isOutermost = new Uint8Array(this.count);

    const { ends, isOutermost } = this, openUntil = new Int32Array(nameCount);
    for (let node = this.count - 1; node >= 0; node--) {
      ends[node] = ends[node] || node + 1;
      ends[parents[node]] = ends[parents[node]] || ends[node];
    }
    for (let node = 1; node < this.count; node++) {
      if (node >= openUntil[names[node]]) {
        isOutermost[node] = 1;
        openUntil[names[node]] = ends[node];
      }
    }
  }

  /**
   * Adds to each node's number those of all below it, in place.
   * @param {Float64Array} numbers
   */
  addCallees(numbers) {
    const { parents } = this;
    for (let node = this.count - 1; node > 0; node--)
      numbers[parents[node]] += numbers[node];
    return numbers;
  }

  /**
   * By node: whether it, or one of its callers, has a flagged name.
   * @param {Uint8Array} flags
   */
  passesThrough(flags) {
    const { parents, names } = this, result = new Uint8Array(this.count);
    for (let node = 1; node < this.count; node++)
      result[node] = result[parents[node]] | flags[names[node]];
    return result;
  }
}

/**
 * @param {Payload} payload
 * @param {number} nameCount
 */
export function decodeTree(payload, nameCount) {
  const unseenChildren = payload.numbers("child_counts", Int32Array), codes = payload.numbers("callees", Int32Array);
  const newNames = payload.numbers("new_callees", Int32Array);
  const parents = new Int32Array(unseenChildren.length), names = new Int32Array(unseenChildren.length);
  const calleesOf = Array.from({ length: nameCount }, () => /** @type {number[]} */ ([]));

  for (let node = 1, nextNew = 0; node < parents.length; node++) {
    let parent = node - 1;
    while (!unseenChildren[parent])
      parent = parents[parent];
    unseenChildren[parent]--;
    parents[node] = parent;

    const callees = calleesOf[names[parent]];
    names[node] = callees[(codes[node - 1] || callees.push(newNames[nextNew++])) - 1];
  }
  return new Tree(parents, names, nameCount);
}

/**
 * Puts the kept nodes in a tree's order. `parents` may be any kept nodes that come earlier, and -1 drops a node.
 * @param {Int32Array} parents
 * @param {Int32Array} names
 * @param {number} nameCount
 */
function reorder(parents, names, nameCount) {
  const sizes = new Int32Array(parents.length).fill(1), places = new Int32Array(parents.length);
  for (let node = parents.length - 1; node > 0; node--) {
    if (parents[node] >= 0)
      sizes[parents[node]] += sizes[node];
  }

  const newParents = new Int32Array(sizes[0]), newNames = new Int32Array(sizes[0]);
  const nextFree = new Int32Array(parents.length);
  nextFree[0] = 1;
  for (let node = 1; node < parents.length; node++) {
    const parent = parents[node];
    if (parent < 0)
      continue;

    const place = places[node] = nextFree[parent];
    nextFree[parent] += sizes[node];
    nextFree[node] = place + 1;
    newParents[place] = places[parent];
    newNames[place] = names[node];
  }
  return { tree: new Tree(newParents, newNames, nameCount), places };
}

/**
 * Does what --include, --exclude, --skip-after and --hide do. `leafNodes` has -1 for a leaf that is filtered out.
 * @param {{tree: Tree, leafNodes: Int32Array, names: Names}} whole
 * @param {{focus: number, hidden: number[], excluded: number[]}} view
 */
export function reshapeTree({ tree, leafNodes, names }, { focus, hidden, excluded }) {
  if (!focus && !hidden.length && !excluded.length)
    return { tree, leafNodes };

  const isHidden = names.flags((_, name) => hidden.includes(name));
  const isExcluded = tree.passesThrough(names.flags((_, name) => excluded.includes(name)));
  const isIncluded = tree.passesThrough(names.flags((_, name) => name === focus));
  const isStart = names.flags((bytes, name) =>
    !!focus && (name === focus || bytes.replace(/_\[[ijk]\]$/, "") === names.bytes[focus]));

  // One more node stands for the stacks of which nothing is left.
  const unknown = tree.count, parents = new Int32Array(unknown + 1).fill(-1), newNames = new Int32Array(unknown + 1);
  const nearestKept = new Int32Array(unknown);
  newNames.set(tree.names);
  newNames[unknown] = names.unknown;
  parents[unknown] = 0;
  for (let node = 1; node < unknown; node++) {
    const name = newNames[node], caller = isStart[name] ? 0 : nearestKept[tree.parents[node]];
    const isKept = !isHidden[name] && !isExcluded[node] && (!focus || isStart[name] || isIncluded[node] || caller);
    nearestKept[node] = isKept ? node : caller;
    parents[node] = isKept ? caller : -1;
  }

  const result = reorder(parents, newNames, names.count);
  return {
    tree: result.tree,
    leafNodes: leafNodes.map(node =>
      isExcluded[node] || focus && !isIncluded[node] ? -1 : result.places[nearestKept[node] || unknown]),
  };
}
