// Finds the boxes of a flame graph. A box stands for several of the tree's nodes, its members, which are parted by
// name only where the result is wide enough to draw. Inverted, a member goes from a leaf towards the root, and keeps
// the weight of that leaf, its origin.
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./selection.js").Sums} Sums */
/**
 * @typedef {object} Box
 * @property {number} name
 * @property {Box?} parent
 * @property {number} depth
 * @property {number} x as a share of the graph's width
 * @property {number} width likewise
 * @property {number} weight
 * @property {number} own
 * @property {number} before its weight on the side before, in a comparison
 * @typedef {{nodes: number[], origins: number[]}} Members
 */

class FlameLayouter {
  /**
   * @param {Selection} selection
   * @param {boolean} isInverted
   * @param {number} nameCount
   */
  constructor(selection, isInverted, nameCount) {
    const { sums, before } = selection;
    this.selection = selection;
    this.tree = selection.shape.tree;
    this.isInverted = isInverted;
    this.weights = isInverted ? sums.own : sums.total;
    this.weightsBefore = !before ? this.weights : isInverted ? before.own : before.total;
    // In a comparison each side gets half of the width, so that what has vanished shows too.
    this.scaleBefore = before && before.weight ? (sums.weight || 1) / before.weight : 0;
    this.spans = new Float64Array(nameCount);
    /** @type {(Members | undefined)[]} */
    this.groups = new Array(nameCount);
    this.leadsToMatch = this.findWaysToMatches();
  }

  /** @param {number} origin */
  spanOf(origin) {
    return this.weights[origin] + this.scaleBefore * this.weightsBefore[origin];
  }

  /** By node: whether it has a match, or a frame has that would be drawn beyond it. */
  findWaysToMatches() {
    const { matches } = this.selection, { count, names, parents } = this.tree;
    if (!matches || this.isInverted)
      return matches && matches.stacks;

    const leads = new Uint8Array(count);
    for (let node = count - 1; node > 0; node--) {
      if (leads[node] || matches.names[names[node]] && this.spanOf(node))
        leads[node] = leads[parents[node]] = 1;
    }
    return leads;
  }

  /**
   * The members of all boxes in the next row.
   * @param {Members} members
   * @param {boolean} isRoot
   * @returns {Members}
   */
  step({ nodes, origins }, isRoot) {
    const { count, ends, parents } = this.tree;
    /** @type {Members} */
    const next = { nodes: [], origins: [] };

    if (this.isInverted && !isRoot) {
      for (let i = 0; i < nodes.length; i++) {
        if (parents[nodes[i]]) {
          next.nodes.push(parents[nodes[i]]);
          next.origins.push(origins[i]);
        }
      }
      return next;
    }
    for (const node of nodes) {
      const end = this.isInverted ? count : ends[node];
      for (let child = node + 1; child < end; child = this.isInverted ? child + 1 : ends[child]) {
        if (this.spanOf(child))
          next.nodes.push(child);
      }
    }
    return { nodes: next.nodes, origins: next.nodes };
  }

  /**
   * In the order of the names. Only a group that `isWanted` gets its members.
   * @param {Members} members
   * @param {(name: number, span: number) => boolean} isWanted
   */
  partByName(members, isWanted) {
    const { spans, groups, leadsToMatch } = this, { nodes, origins } = members, { names } = this.tree, found = [];
    const withMatch = new Set();

    for (let i = 0; i < nodes.length; i++) {
      const name = names[nodes[i]];
      if (!spans[name])
        found.push(name);
      spans[name] += this.spanOf(origins[i]);
    }
    for (const name of found)
      groups[name] = !isWanted(name, spans[name]) ? undefined : found.length > 1 ? { nodes: [], origins: [] } : members;
    for (let i = 0; i < nodes.length; i++) {
      const name = names[nodes[i]], group = groups[name];
      if (!group && leadsToMatch && leadsToMatch[nodes[i]]) {
        withMatch.add(name);
      } else if (group && group !== members) {
        group.nodes.push(nodes[i]);
        group.origins.push(origins[i]);
      }
    }
    return found.sort((a, b) => a - b).map(name => {
      const part = { name, span: spans[name], members: groups[name], hasMatch: withMatch.has(name) };
      spans[name] = 0;
      return part;
    });
  }

  /**
   * @param {number} name
   * @param {Box} parent
   * @param {Members} members
   * @param {number} x
   * @param {number} width
   * @returns {Box}
   */
  makeBox(name, parent, { origins }, x, width) {
    const { own } = this.selection.sums;
    const box = { name, parent, depth: parent.depth + 1, x, width, weight: 0, own: 0, before: 0 };

    for (let i = 0; i < origins.length; i++) {
      box.weight += this.weights[origins[i]];
      box.before += this.weightsBefore[origins[i]];
      box.own += own[origins[i]];
    }
    // Inverted, the first row is where stacks end, and all further ones are callers.
    if (this.isInverted && box.depth > 1)
      box.own = 0;
    return box;
  }

  /** @param {Members} members */
  sumMatched({ origins }) {
    const { matches, sums } = this.selection;
    let weight = 0;

    for (const origin of matches ? origins : []) {
      const end = this.isInverted && origin ? origin + 1 : this.tree.ends[origin];
      for (let node = origin; matches && node < end; node++)
        weight += matches.stacks[node] * sums.own[node];
    }
    return weight;
  }
}

/** Rows are added as they are needed, since a deep graph has far more than a screen shows. */
export class FlameLayout {
  /**
   * The zoom goes as far along its way as the selection has frames.
   * @param {Selection} selection
   * @param {import("./view.js").View} view
   * @param {number} nameCount
   * @param {number} narrowest the least width of a box
   */
  constructor(selection, view, nameCount, narrowest) {
    const layouter = new FlameLayouter(selection, view.isInverted, nameCount);
    const { weight } = selection.sums, before = selection.before ? selection.before.weight : weight;
    let members = { nodes: [0], origins: [0] };

    /** @type {Box} */
    this.zoomed = { name: 0, parent: null, depth: 0, x: 0, width: 1, weight, own: 0, before };
    /** By depth, from left to right. */
    this.rows = [[this.zoomed]];
    for (const wanted of view.zoom) {
      const part = layouter.partByName(layouter.step(members, !this.zoomed.depth), name => name === wanted)
        .find(({ name }) => name === wanted);
      if (!part || !part.members)
        break;
      members = part.members;
      this.zoomed = layouter.makeBox(wanted, this.zoomed, members, 0, 1);
      this.rows.push([this.zoomed]);
    }
    /** @type {{x: number, depth: number}[]} Where a match lies in or beyond a box too narrow to draw. */
    this.narrowMatches = [];
    /** The weight of the zoomed box's stacks that have a match. */
    this.matchedInZoom = this.zoomed.depth && layouter.sumMatched(members);
    this.layouter = layouter;
    this.narrowest = narrowest;
    this.lastRow = [{ box: this.zoomed, members }];
  }

  isComplete() {
    return !this.lastRow.length;
  }

  addRow() {
    const { layouter, zoomed } = this, whole = zoomed.weight + layouter.scaleBefore * zoomed.before, row = [];
    const isWide = (/** @type {number} */ _, /** @type {number} */ span) => span >= this.narrowest * whole;

    for (const { box, members } of this.lastRow) {
      let x = box.x;
      for (const part of layouter.partByName(layouter.step(members, !box.depth), isWide)) {
        const width = part.span / whole;
        if (part.members)
          row.push({ box: layouter.makeBox(part.name, box, part.members, x, width), members: part.members });
        else if (part.hasMatch)
          this.narrowMatches.push({ x, depth: box.depth + 1 });
        x += width;
      }
    }
    this.rows.push(row.map(({ box }) => box));
    this.lastRow = row;
  }

  /** @param {number} count */
  addRowsUpTo(count) {
    while (this.rows.length < count && !this.isComplete())
      this.addRow();
  }
}

/**
 * The names from the root to the box.
 * @param {Box} box
 */
export function pathOf(box) {
  const path = [];
  for (let at = box; at.parent; at = at.parent)
    path.push(at.name);
  return path.reverse();
}
