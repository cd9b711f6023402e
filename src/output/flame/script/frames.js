// Reads the frames from two lists, with a line for each item:
//
//   names   COLOUR;KIND;NAME[;SHORTER]...
//   list    DEPTH NAME WEIGHT [OWN [GAP [BEFORE OWN_BEFORE COLOUR [m]]]]    a frame, followed by its callees
//
// Weights are in units of settings.weightStep, and `m` marks a frame that has moved. A frame whose NAME is empty is a
// rest: it stands for callees that are not listed. In a graph of one function, that has depth 1. Its callees are
// followed by its callers, whose depths are negative.
import { linesOf, settings } from "./picture.js";

const KINDS = ["", "kernel", "JIT", "inlined", "waker"];

/** @typedef {{colour: string, kind: string, forms: string[], matches: boolean}} Name */

/** @type {Name[]} */
export const names = linesOf("names").map(line => {
    const [colour, kind, ...forms] = line.split(";");
    return { colour, kind: KINDS[Number(kind)], forms, matches: false };
});

export class Frame {
    /**
     * @param {string} line
     * @param {number} index
     * @param {Frame[]} open the latest frame of each depth
     */
    constructor(line, index, open) {
        const [level, name, weight, own = "0", gap = "0", before = "0", ownBefore = "0", colour, moved] = line.split(" ");
        this.index = index;
        /** The index after its last callee. */
        this.end = index + 1;
        this.depth = Math.abs(Number(level));
        this.isCaller = level[0] === "-";
        this.isRest = !name;
        /** @type {Frame | undefined} */
        this.parent = open[this.depth - 1];
        this.name = names[Number(name)];
        this.colour = colour || this.name.colour;
        this.hasMoved = Boolean(moved);
        // A Number cannot hold every weight, so they stay text for showing.
        this.digits = weight;
        this.ownDigits = own;
        this.beforeDigits = before;
        this.weight = Number(weight);
        this.before = Number(before);
        this.ownBefore = Number(ownBefore);
        this.width = this.weight + this.before * settings.beforeScale;
        this.row = settings.isFocused ? (this.depth - 1) * (this.isCaller ? -1 : 1) : this.depth;

        const left = open[this.depth], base = this.parent ? this.parent.start : 0;
        /** @type {number} */
        this.start = Number(gap) + (left && left.isCaller === this.isCaller ? left.start + left.width : base);
        /** @type {SVGElement | null} */
        this.element = null;
        open.length = this.depth;
        open.push(this);
    }
}

function readFrames() {
    /** @type {Frame[]} */
    const open = [];
    const list = linesOf("list").map((line, index) => new Frame(line, index, open));
    for (let i = list.length - 1; i > 0; i--) {
        const parent = /** @type {Frame} */ (list[i].parent);
        parent.end = Math.max(parent.end, list[i].end);
    }
    return list;
}

export const frames = readFrames(), all = frames[0];

/**
 * A graph of one function does not show the frame for all.
 * @param {Frame} frame
 */
export function isDrawn(frame) {
    return frame.depth > 0 || !settings.isFocused;
}

/**
 * The weight of its callees that are not listed.
 * @param {Frame} frame
 */
export function restOf(frame) {
    let weight = 0;
    for (let i = frame.index + 1; i < frame.end; i = frames[i].end)
        weight += frames[i].isRest && frames[i].isCaller === frame.isCaller ? frames[i].weight : 0;
    return weight;
}
