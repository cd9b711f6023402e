// Figures and labels, written as flame_svg.c and the command's tables write them.
import { all } from "./frames.js";
import { settings, textOf } from "./picture.js";

/** @typedef {import("./frames.js").Frame} Frame */

export const COLUMN_PER_FONT_SIZE = 0.61, LABEL_PADDING = 3;
const LEAST_LABEL_COLUMNS = 3;
const PLAIN = /^[ -~]*$/, DIGITS = new Intl.NumberFormat("en-US");
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\u{1f300}-\u{3ffff}]/u;
const unit = textOf("unit"), weightStep = Number(settings.weightStep);

/**
 * Like printf(), which rounds an exact half to the even digit where toFixed() rounds it up.
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
    const isHalf = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1, scale = 10 ** decimals;
    return (isHalf ? 2 * Math.round(value * scale / 2) / scale : value).toFixed(decimals);
}

/** @param {bigint} weight */
function wholeAmount(weight) {
    if (!settings.isTime)
        return `${DIGITS.format(weight)} ${unit}`;
    const units = ["ns", "us", "ms", "s"];
    let value = Number(weight), step = 0;
    for (; value >= 999.95 && step + 1 < units.length; step++)
        value /= 1000;
    return `${fixed(value, !step ? 0 : value < 9.995 ? 2 : 1)} ${units[step]}`;
}

/** @param {string | number} steps */
export function amount(steps) {
    return wholeAmount(BigInt(steps) * BigInt(settings.weightStep));
}

/**
 * @param {number} weight
 * @param {number} total
 */
function share(weight, total) {
    return weight && total ? 100 * (weight * weightStep) / (total * weightStep) : 0;
}

/**
 * @param {number} weight
 * @param {number} total
 */
export function percent(weight, total) {
    return fixed(share(weight, total), 2) + "%";
}

/**
 * Each side's share is of its own total.
 * @param {number} weight
 * @param {number} before
 */
export function shareChange(weight, before) {
    const change = share(weight, all.weight) - share(before, all.before);
    return Math.abs(change) < 0.005 ? "0.00%" : `${change > 0 ? "+" : ""}${fixed(change, 2)}%`;
}

/** @param {Frame} frame */
export function details(frame) {
    let text = `${amount(frame.digits)}, ${percent(frame.weight, all.weight)}`;
    if (settings.beforeScale) {
        const before = settings.beforeScale === 1 ? amount(frame.beforeDigits) :
            wholeAmount(BigInt(Math.round(frame.before * weightStep * settings.beforeScale)));
        text += `; ${shareChange(frame.weight, frame.before)} in share, was ${before}, ${percent(frame.before, all.before)}`;
        text += !frame.hasMoved ? "" : frame.weight ? "; moved here" : "; moved away";
    }
    return `(${text})`;
}

/**
 * @param {string} text
 * @param {number} columns
 */
function head(text, columns) {
    if (PLAIN.test(text.slice(0, columns)))
        return text.slice(0, columns);

    let result = "";
    for (const character of text) {
        if ((columns -= WIDE.test(character) ? 2 : 1) < 0)
            break;
        result += character;
    }
    return result;
}

/**
 * @param {string[]} forms of a name, from the longest
 * @param {number} width in pixels
 */
export function label(forms, width) {
    const columns = Math.floor((width - 2 * LABEL_PADDING) / (settings.fontSize * COLUMN_PER_FONT_SIZE));
    if (columns < LEAST_LABEL_COLUMNS)
        return "";
    const fitting = forms.find(form => head(form, columns) === form);
    return fitting === undefined ? head(forms[forms.length - 1], columns - 1) + "…" : fitting;
}
