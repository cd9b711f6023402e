// Which frames match a pattern, and what share of the weight passes through them.
import { compilePattern, toBytes } from "../../pattern.js";
import { all, frames, names } from "./frames.js";
import { hasHiddenStacks, loadHiddenStacks } from "./hidden.js";
import { settings } from "./picture.js";
import { percent } from "./words.js";

/** @typedef {import("./frames.js").Frame} Frame */

/** By frame: the weight of its stacks that have a match in it or beyond it, and of those of which that is not known. */
class Sums {
    constructor() {
        this.weight = new Float64Array(frames.length);
        this.before = new Float64Array(frames.length);
        this.unknown = new Float64Array(frames.length);
    }

    /**
     * @param {number} to
     * @param {number} from
     */
    add(to, from) {
        this.weight[to] += this.weight[from];
        this.before[to] += this.before[from];
        this.unknown[to] += this.unknown[from];
    }
}

export class Search {
    /** @param {() => void} onLoaded is called once the hidden stacks can be searched too */
    constructor(onLoaded) {
        this.onLoaded = onLoaded;
        /** @type {RegExp | null} */
        this.pattern = null;
        this.fault = "";
        /** @type {import("./hidden.js").HiddenStacks | null} */
        this.hidden = null;
        /** @type {"unread" | "loading" | "done"} */
        this.state = hasHiddenStacks ? "unread" : "done";
        /** @type {string[]} */
        this.bytes = [];
        this.sums = new Sums();
    }

    async load() {
        if (this.state !== "unread")
            return;
        this.state = "loading";
        this.hidden = await loadHiddenStacks();
        this.state = "done";
        this.addUp();
        this.onLoaded();
    }

    /**
     * @param {string} text
     * @param {boolean} ignoresCase
     */
    find(text, ignoresCase) {
        this.pattern = null;
        this.fault = "";
        try {
            this.pattern = text ? compilePattern(text, ignoresCase) : null;
        } catch (error) {
            this.fault = `Not a regular expression: ${/** @type {Error} */ (error).message}`;
        }
        const pattern = this.pattern;
        if (pattern && !this.bytes.length)
            this.bytes = names.map(name => toBytes(name.forms[0]));
        names.forEach((name, index) => {
            name.matches = pattern !== null && name !== all.name && pattern.test(this.bytes[index]);
        });
        if (pattern)
            this.load();
        this.addUp();
    }

    /** A match within a match counts once. Callers hold the same samples as callees, so they add up apart. */
    addUp() {
        if (!this.pattern)
            return;
        const sums = this.sums = new Sums();
        for (const frame of frames)
            sums.unknown[frame.index] = frame.isRest ? frame.width : 0;
        if (this.hidden) {
            this.hidden.search(this.pattern, (index, weight, before) => {
                sums.weight[index] = weight;
                sums.before[index] = before;
                sums.unknown[index] = 0;
            });
        }
        for (let i = frames.length - 1; i > 0; i--) {
            const frame = frames[i], parent = /** @type {Frame} */ (frame.parent);
            if (frame.name.matches) {
                sums.weight[i] = frame.weight;
                sums.before[i] = frame.before;
                sums.unknown[i] = 0;
            }
            if (frame.isCaller === parent.isCaller)
                sums.add(parent.index, i);
        }
    }

    /**
     * How much of its width has a match, in it or beyond it. For a rest, also a match among its callers counts.
     * @param {Frame} frame
     */
    widthIn(frame) {
        return this.pattern ? this.sums.weight[frame.index] + this.sums.before[frame.index] * settings.beforeScale : 0;
    }

    /**
     * @param {Frame[]} parts whose sums are added
     * @param {Frame} whole
     */
    shareOf(parts, whole) {
        const sum = (/** @type {Float64Array} */ column) => parts.reduce((total, frame) => total + column[frame.index], 0);
        const lead = sum(this.sums.unknown) < whole.width * 0.00005 ? "" : "at least ";
        const after = lead + percent(sum(this.sums.weight), whole.weight);
        return settings.beforeScale ? `${after}, was ${lead}${percent(sum(this.sums.before), whole.before)}` : after;
    }

    /** @param {Frame} zoomed */
    shareOfZoomed(zoomed) {
        /** @type {Frame | undefined} */
        let caller = zoomed;
        while (caller && !caller.name.matches)
            caller = caller.parent;
        if (!caller)
            return this.shareOf([zoomed], zoomed);
        const after = percent(zoomed.weight, zoomed.weight);
        return settings.beforeScale ? `${after}, was ${percent(zoomed.before, zoomed.before)}` : after;
    }

    /** @param {Frame} zoomed */
    describe(zoomed) {
        if (!this.pattern)
            return this.fault;
        if (this.state !== "done")
            return "Searching…";
        let text = `Matched: ${this.shareOf([all], all)}`;
        if (settings.isFocused)
            text += `, among callers ${this.shareOf(frames.filter(frame => frame.isCaller && frame.depth === 2), all)}`;
        if (zoomed !== all)
            text += ` (${this.shareOfZoomed(zoomed)} of the zoomed frame)`;
        return text.includes("at least") ? `${text}. The explorer has every frame: foldstack -o FILE.html` : text;
    }
}
