// The SVG element, the data that it holds, and helpers to add to it. Names reach it only through textContent.

const SVG = "http://www.w3.org/2000/svg", HTML = "http://www.w3.org/1999/xhtml";

export const picture = /** @type {SVGSVGElement} */ (/** @type {Element} */ (document.currentScript).closest("svg"));
/** Otherwise it is part of another page, whose scrolling it leaves alone. */
export const isWholePage = !picture.parentElement;

/** @param {string} name a class */
export function part(name) {
    return /** @type {SVGElement} */ (picture.querySelector("." + name));
}

/** @param {string} name */
export function textOf(name) {
    return part(name).textContent || "";
}

/** @param {string} name */
export function linesOf(name) {
    return textOf(name).split("\n").slice(0, -1);
}

/**
 * @type {{width: number, followsWindow: number, margin: number, rows: number, rowHeight: number, fontSize: number,
 *         isInverted: number, isTime: number, isFocused: number, callerRows: number, drawsRests: number,
 *         beforeScale: number, weightStep: string}}
 */
export const settings = JSON.parse(textOf("settings"));

export function pictureWidth() {
    return settings.followsWindow ? picture.getBoundingClientRect().width : settings.width;
}

/** @typedef {Record<string, string | number | boolean>} Attributes */

/**
 * @param {Element} element
 * @param {Attributes} attributes
 */
export function set(element, attributes) {
    for (const name in attributes)
        element.setAttribute(name, String(attributes[name]));
}

/**
 * @param {Node} parent
 * @param {string} namespace
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {string} text
 */
function add(parent, namespace, tag, attributes, text) {
    const element = document.createElementNS(namespace, tag);
    set(element, attributes);
    element.textContent = text;
    return parent.appendChild(element);
}

/**
 * @param {Node} parent
 * @param {string} tag
 * @param {Attributes} attributes
 */
export function addSvg(parent, tag, attributes = {}, text = "") {
    return /** @type {SVGElement} */ (add(parent, SVG, tag, attributes, text));
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {Node} parent
 * @param {T} tag
 * @param {Attributes} attributes
 */
export function addHtml(parent, tag, attributes = {}, text = "") {
    return /** @type {HTMLElementTagNameMap[T]} */ (add(parent, HTML, tag, attributes, text));
}
