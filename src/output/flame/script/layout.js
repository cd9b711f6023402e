// Where the frames of a zoomed graph lie, in pixels.
import { frames, isDrawn } from "./frames.js";
import { settings } from "./picture.js";

/** @typedef {import("./frames.js").Frame} Frame */

// Frames between the two are drawn as one outline, as an element each would make zooming slow.
const LEAST_ELEMENT = 1.5, LEAST_OUTLINE = 0.1;
// A match is marked at least this wide, however narrow it is.
const LEAST_MARK = 2;

/** For each row, the starts and ends of its stretches. */
class Stretches {
    constructor() {
        /** @type {Map<number, number[]>} */
        this.rows = new Map();
    }

    /**
     * Joins it to the stretch before it, if the two touch.
     * @param {number} row
     * @param {number} x
     * @param {number} width
     */
    add(row, x, width) {
        const ends = this.rows.get(row), last = ends ? ends.length - 1 : 0;
        if (!ends)
            this.rows.set(row, [x, x + width]);
        else if (x >= ends[last - 1] && x - ends[last] < 0.25)
            ends[last] = Math.max(ends[last], x + width);
        else
            ends.push(x, x + width);
    }
}

export class Layout {
    /**
     * @param {Frame} zoomed
     * @param {Frame | null} focused gets an element, however narrow it is
     * @param {import("./search.js").Search} search
     * @param {number} room
     */
    constructor(zoomed, focused, search, room) {
        this.zoomed = zoomed;
        this.scale = room / zoomed.width;
        /** @type {{frame: Frame, x: number, width: number}[]} Those that get an element. */
        this.shown = [];
        /** @type {Frame[]} Those that the keys can reach. */
        this.visible = [];
        this.outlines = new Stretches();
        /** Matches with no element. */
        this.marks = new Stretches();
        /** Row 0 has the outermost matches of all rows. */
        this.overview = new Stretches();
        // The picture keeps at least its first size, so that zooming moves no row.
        this.lowestRow = -settings.callerRows;
        this.highestRow = settings.rows - 1 - settings.callerRows;

        for (let frame = zoomed.parent; frame && isDrawn(frame); frame = frame.parent)
            this.show(frame, settings.margin, room);
        this.shown.reverse();
        this.visible = this.shown.map(item => item.frame);

        const isWithinMatch = this.visible.some(frame => frame.name.matches);
        if (isWithinMatch)
            this.overview.add(0, settings.margin, room);
        this.addCallees(focused, search, isWithinMatch ? zoomed.end : 0);
    }

    /** @param {number} row */
    reach(row) {
        this.lowestRow = Math.min(this.lowestRow, row);
        this.highestRow = Math.max(this.highestRow, row);
    }

    /**
     * @param {Frame} frame
     * @param {number} x
     * @param {number} width
     */
    show(frame, x, width) {
        this.shown.push({ frame, x, width });
        this.reach(frame.row);
    }

    /** @param {number} place in units of weight */
    xOf(place) {
        return settings.margin + (place - this.zoomed.start) * this.scale;
    }

    /**
     * @param {Frame | null} focused
     * @param {import("./search.js").Search} search
     * @param {number} matchEnd the frames before this index lie within a match
     */
    addCallees(focused, search, matchEnd) {
        /** @type {[number, number, number][]} */
        const marks = [];
        for (let i = this.zoomed.index + Number(!isDrawn(this.zoomed)); i < this.zoomed.end;) {
            const frame = frames[i], x = this.xOf(frame.start), width = frame.width * this.scale;
            const hasElement = !frame.isRest && (width >= LEAST_ELEMENT || frame === focused);
            const hidesCallees = frame.isRest || width < LEAST_OUTLINE;
            const isMarked = frame.name.matches || (hidesCallees && !(frame.isRest && i < matchEnd));
            const matching = isMarked ? search.widthIn(frame) * this.scale : 0;

            if (!hidesCallees)
                this.visible.push(frame);
            if (hasElement) {
                this.show(frame, x, width);
            } else if (!frame.isRest || settings.drawsRests) {
                this.outlines.add(frame.row, x, width);
                this.reach(width >= LEAST_ELEMENT ? frame.row : 0);
            }
            if (matching && !hasElement)
                marks.push([frame.row, x, Math.max(matching, LEAST_MARK)]);
            if (matching && i >= matchEnd) {
                this.overview.add(0, x, Math.max(matching, LEAST_MARK));
                matchEnd = frame.end;
            }
            i = hidesCallees ? frame.end : i + 1;
        }
        // Narrow frames do not make the picture taller, so a match among them is marked at its edge.
        for (const [row, x, width] of marks)
            this.marks.add(Math.min(Math.max(row, this.lowestRow), this.highestRow), x, width);
    }
}
