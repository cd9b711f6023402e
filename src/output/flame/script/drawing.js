// Puts a layout into the picture.
import { addSvg, part, set, settings } from "./picture.js";
import { details, label, LABEL_PADDING } from "./words.js";

/** @typedef {import("./frames.js").Frame} Frame */
/** @typedef {import("./layout.js").Layout} Layout */

// With more, a browser gets slow, and only the rows near the window are drawn.
const ELEMENTS_MAX = 15000;
const GREY = "Frames that are too narrow to draw, or left out of this file";

export const layer = part("frames");
export const barHeight = Math.max(settings.rowHeight - 1, settings.rowHeight / 2);
/** @type {WeakMap<Node, Frame>} */
const frameOfElement = new WeakMap();

/** @param {Event} event */
export function frameAt(event) {
    return frameOfElement.get(/** @type {Node} */ (event.target).parentNode || layer);
}

/** @param {Frame} frame */
function elementOf(frame) {
    if (!frame.element) {
        frame.element = addSvg(document.createDocumentFragment(), "g");
        addSvg(frame.element, "title", {}, `${frame.name.forms[0]} ${details(frame)}`);
        addSvg(frame.element, "rect", { height: barHeight, fill: "#" + frame.colour });
        frameOfElement.set(frame.element, frame);
    }
    return frame.element;
}

/**
 * @param {Layout["shown"][0]} item
 * @param {number} y
 * @param {Frame} zoomed
 * @param {Frame | null} focused
 */
function place({ frame, x, width }, y, zoomed, focused) {
    const element = elementOf(frame), text = label(frame.name.forms, width);
    const classes = [
        frame.name.matches && "match", frame.depth < zoomed.depth && "caller",
        frame.hasMoved ? "moved" : !frame.weight && "vanished", frame === focused && "focused",
        settings.isFocused && frame.depth === 1 && "middle",
    ];
    set(element, { class: classes.filter(Boolean).join(" ") });
    set(element.children[1], { x, y, width: width - Math.min(width / 8, 0.5) });
    const shown = element.children[2] || (text && addSvg(element, "text"));
    if (shown) {
        set(shown, { x: x + LABEL_PADDING, y: y + (settings.rowHeight - 1) / 2 + settings.fontSize * 0.35 });
        shown.textContent = text;
    }
    return element;
}

/**
 * The attributes of a path.
 * @param {number[]} ends the start and the end of each stretch
 * @param {number} y
 * @param {number} height
 */
export function stretchesAt(ends, y, height) {
    // Whole numbers become text far quicker than fractions do.
    const STEPS = 100;
    let path = "";
    for (let i = 0; i < ends.length; i += 2)
        path += `M${Math.round(ends[i] * STEPS)} 0v1H${Math.round(ends[i + 1] * STEPS)}V0`;
    return { d: path, transform: `translate(0 ${y}) scale(${1 / STEPS} ${height})` };
}

/**
 * Returns from which y to which the picture is now complete.
 * @param {Layout} layout
 * @param {Frame | null} focused
 * @param {(row: number) => number} yOf
 * @param {number} windowTop as a y of the picture
 */
export function drawFrames(layout, focused, yOf, windowTop) {
    const reach = layout.shown.length > ELEMENTS_MAX ? window.innerHeight / 2 : Infinity;
    const from = windowTop - reach, to = windowTop + window.innerHeight + reach;
    const drawing = document.createDocumentFragment();
    const isWanted = (/** @type {number} */ row) =>
        row >= layout.lowestRow && row <= layout.highestRow && yOf(row) + settings.rowHeight >= from && yOf(row) <= to;
    /**
     * @param {Layout["marks"]} stretches
     * @param {string} className
     */
    const drawStretches = (stretches, className) => stretches.rows.forEach((ends, row) => {
        if (isWanted(row))
            addSvg(addSvg(drawing, "path", { class: className, ...stretchesAt(ends, yOf(row), barHeight) }), "title", {}, GREY);
    });

    layer.textContent = "";
    drawStretches(layout.outlines, "fine");
    for (const item of layout.shown) {
        if (isWanted(item.frame.row))
            drawing.appendChild(place(item, yOf(item.frame.row), layout.zoomed, focused));
    }
    drawStretches(layout.marks, "fine match");
    layer.appendChild(drawing);
    return { from, to };
}
