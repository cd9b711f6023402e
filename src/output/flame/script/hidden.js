// The stacks that end in a rest, for a search. Only the set of each one's names is known. The columns:
//
//   names                  texts
//   dropped, added         by stack: it has the names of the one before, less so many at the end, and so many more
//   callees, new_callees   by added name: N for the Nth name that was new after the name before it. Or else 0, and
//                          new_callees has 0 for the next of `names`, or N for the Nth from the last so far
//   counts                 by rest: how many entries it has; 0 if its stacks are not known
//   stacks, weights, befores   by entry; a stack is given as twice the step from the one before, less 1 if backwards
import { byteString } from "../../explorer/page/names.js";
import { unpackPayload } from "../../explorer/page/payload.js";
import { frames } from "./frames.js";
import { textOf } from "./picture.js";

export class HiddenStacks {
    /** @param {import("../../explorer/page/payload.js").Payload} payload */
    constructor(payload) {
        this.names = payload.texts("names").map(byteString);
        this.dropped = payload.numbers("dropped", Int32Array);
        this.added = payload.numbers("added", Int32Array);
        this.callees = payload.numbers("callees", Int32Array);
        this.counts = payload.numbers("counts", Int32Array);
        this.stacks = payload.numbers("stacks", Int32Array);
        this.weights = payload.numbers("weights", Float64Array);
        this.befores = payload.numbers("befores", Float64Array);
        for (let i = 0, stack = 0; i < this.stacks.length; i++)
            this.stacks[i] = stack += this.stacks[i] & 1 ? -(this.stacks[i] + 1) / 2 : this.stacks[i] / 2;
        this.nameCallees(payload.numbers("new_callees", Int32Array));
    }

    /**
     * Turns `callees` into indexes of `names`.
     * @param {Int32Array} newCallees
     */
    nameCallees(newCallees) {
        /** @type {number[][]} By a name's index plus 1. */
        const known = Array.from({ length: this.names.length + 1 }, () => []);
        const path = [-1], callees = this.callees;
        let at = 0, nextNew = 0, used = 0;
        for (let stack = 0, depth = 0; stack < this.added.length; stack++) {
            depth -= this.dropped[stack];
            for (const end = at + this.added[stack]; at < end; at++) {
                const ofCaller = known[path[depth] + 1];
                if (!callees[at]) {
                    const back = newCallees[nextNew++];
                    callees[at] = ofCaller.push(back ? used - back : used++);
                }
                path[++depth] = callees[at] = ofCaller[callees[at] - 1];
            }
        }
    }

    /**
     * A flag for each stack.
     * @param {RegExp} pattern
     */
    matchStacks(pattern) {
        const matches = Uint8Array.from(this.names, name => Number(pattern.test(name)));
        const result = new Uint8Array(this.added.length);
        let at = 0, depth = 0, firstMatch = Infinity;
        for (let stack = 0; stack < result.length; stack++) {
            depth -= this.dropped[stack];
            firstMatch = firstMatch > depth ? Infinity : firstMatch;
            for (const end = at + this.added[stack]; at < end; at++) {
                if (++depth < firstMatch && matches[this.callees[at]])
                    firstMatch = depth;
            }
            result[stack] = Number(firstMatch <= depth);
        }
        return result;
    }

    /**
     * Calls `found` for each rest whose stacks are known, with the weights of those that have a matching name.
     * @param {RegExp} pattern
     * @param {(index: number, weight: number, before: number) => void} found
     */
    search(pattern, found) {
        const matches = this.matchStacks(pattern);
        let rest = 0, at = 0;
        for (const frame of frames) {
            const count = frame.isRest ? this.counts[rest++] : 0;
            let weight = 0, before = 0;
            for (const end = at + count; at < end; at++) {
                if (matches[this.stacks[at]]) {
                    weight += this.weights[at];
                    before += this.befores.length ? this.befores[at] : 0;
                }
            }
            if (count)
                found(frame.index, weight, before);
        }
    }
}

export const hasHiddenStacks = Boolean(textOf("hidden"));

/** Gives null in a browser that cannot unpack them. */
export function loadHiddenStacks() {
    return unpackPayload(textOf("hidden")).then(payload => new HiddenStacks(payload)).catch(() => null);
}
