// The bar below the frames. It tells of one frame, and shows where along the graph the matches lie.
import { stretchesAt } from "./drawing.js";
import { all, restOf } from "./frames.js";
import { NARROW_WIDTH } from "./header.js";
import { addHtml, addSvg, picture, set, settings } from "./picture.js";
import { amount, COLUMN_PER_FONT_SIZE, details, label, percent, shareChange } from "./words.js";

/** @typedef {import("./frames.js").Frame} Frame */

const HINT = "Click to zoom. Keys: arrows move, Enter zooms, / searches, Esc resets.";

/**
 * @param {Frame} frame
 * @param {Frame} zoomed
 */
function notesOn(frame, zoomed) {
    const own = Number(frame.ownDigits), rest = restOf(frame), notes = [details(frame)];
    const change = settings.beforeScale ? `; ${shareChange(own, frame.ownBefore)}` : "";
    notes.push(frame.isCaller ? "a caller" : `self ${amount(frame.ownDigits)}, ${percent(own, all.weight)}${change}`);
    if (zoomed !== all && frame.depth > zoomed.depth)
        notes.push(`${percent(frame.weight, zoomed.weight)} of the zoomed frame`);
    if (rest)
        notes.push(`${percent(rest, all.weight)} in frames that are left out`);
    if (frame.name.kind)
        notes.push(frame.name.kind);
    return notes.join(" · ");
}

export class Footer {
    constructor() {
        this.group = addSvg(picture, "g");
        this.box = addSvg(this.group, "foreignObject");
        this.status = addHtml(this.box, "div", { class: "bar status" });
        this.where = addSvg(this.group, "path", { class: "where" });
        this.height = this.room = 0;
    }

    /**
     * Sets `height`.
     * @param {number} width
     * @param {import("./layout.js").Layout} layout
     */
    arrange(width, layout) {
        const columns = width / settings.fontSize;
        const lines = (columns < NARROW_WIDTH ? 3 : columns < 1.6 * NARROW_WIDTH ? 2 : 1) + Number(settings.beforeScale > 0);
        this.height = Math.ceil(settings.fontSize * (0.9 + 1.5 * lines));
        this.room = (width - 2 * settings.margin) * lines;
        set(this.box, { width, height: this.height });
        set(this.where, stretchesAt(layout.overview.rows.get(0) || [], 1, 4));
    }

    /**
     * @param {Frame | null | undefined} frame
     * @param {Frame} zoomed is told of if there is no frame, as a finger cannot point without zooming
     */
    tell(frame, zoomed) {
        const told = frame || (zoomed === all ? null : zoomed), notes = told ? notesOn(told, zoomed) : "";
        const room = this.room - notes.length * settings.fontSize * COLUMN_PER_FONT_SIZE;
        this.status.classList.toggle("remark", !told);
        this.status.textContent = told ? `${label(told.name.forms, Math.max(room, 200))} ${notes}` : HINT;
    }
}
