// Makes a flame graph interactive: it takes the mouse and the keys, and keeps the view after the # of the address.
import { frameAt, layer } from "./drawing.js";
import { all, frames, isDrawn } from "./frames.js";
import { addHtml, isWholePage, part, picture, set, settings } from "./picture.js";
import { View } from "./view.js";

/** @typedef {import("./frames.js").Frame} Frame */

const view = new View(searchForName);
const { searchBox } = view.header;

/** @param {boolean} isNewStep */
function remember(isNewStep) {
    const state = new URLSearchParams();
    if (view.zoomed !== all)
        state.set("zoom", String(view.zoomed.index));
    if (searchBox.value)
        state.set("search", searchBox.value);
    if (view.header.ignoresCase)
        state.set("case", "any");
    history[isNewStep ? "pushState" : "replaceState"](null, "", `${location.href.split("#")[0]}#${state}`);
}

function revealZoomed() {
    if (view.zoomed !== all && !view.hasInSight(view.zoomed.row))
        view.scrollToFrame(view.zoomed);
}

function restore() {
    const state = new URLSearchParams(location.hash.slice(1)), zoomed = frames[Number(state.get("zoom"))];
    view.zoomed = zoomed && !zoomed.isRest ? zoomed : all;
    view.focused = null;
    searchBox.value = state.get("search") || "";
    view.header.ignoresCase = state.has("case");
    view.find();
    view.draw();
    revealZoomed();
}

function searchAgain() {
    view.find();
    view.draw();
    remember(false);
}

/** @param {string} name */
function searchForName(name) {
    searchBox.value = `^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`;
    searchAgain();
    view.revealMatches();
}

/** @param {Frame} frame */
function zoom(frame) {
    const isNewStep = frame !== view.zoomed;
    view.zoomed = frame;
    view.draw();
    revealZoomed();
    remember(isNewStep);
}

function reset() {
    searchBox.value = "";
    view.focused = null;
    view.find();
    zoom(all);
}

function toggleCase() {
    view.header.ignoresCase = !view.header.ignoresCase;
    searchAgain();
}

/**
 * @param {Frame | null} from
 * @param {string} key
 */
function neighbour(from, key) {
    const visible = view.layout ? view.layout.visible : [];
    if (!from || !visible.includes(from))
        return isDrawn(view.zoomed) ? view.zoomed : visible[0];
    if (key === "ArrowLeft" || key === "ArrowRight") {
        const row = visible.filter(frame => frame.row === from.row);
        return row[row.indexOf(from) + (key === "ArrowLeft" ? -1 : 1)];
    }
    const row = from.row + ((key === "ArrowUp") === Boolean(settings.isInverted) ? -1 : 1);
    const touching = visible.filter(frame => frame.parent === from || frame === from.parent);
    return touching.filter(frame => frame.row === row).sort((a, b) => b.width - a.width)[0];
}

/** @param {string} key */
function moveFocus(key) {
    const last = view.focused, next = neighbour(last, key) || last;
    if (!next)
        return;
    if (last && last.element)
        last.element.classList.remove("focused");
    view.focused = next;
    if (next.element && next.element.isConnected)
        next.element.classList.add("focused");
    else
        view.draw();
    view.footer.tell(next, view.zoomed);
    view.scrollToRow(next.row);
}

/**
 * Whether the key was one of ours.
 * @param {KeyboardEvent} event
 */
function press(event) {
    const isCommand = event.ctrlKey || event.metaKey, isTyping = event.target === searchBox;
    if ((isCommand && event.key === "f") || event.key === "F3" || (event.key === "/" && !isTyping)) {
        searchBox.focus({ preventScroll: true });
        searchBox.select();
    } else if (isCommand && event.key === "i") {
        toggleCase();
    } else if (event.key === "Escape") {
        searchBox.blur();
        reset();
    } else if (event.key === "Enter" && isTyping) {
        searchBox.blur();
        view.revealMatches();
    } else if (isTyping || isCommand || event.altKey) {
        return false;
    } else if (event.key.startsWith("Arrow")) {
        moveFocus(event.key);
    } else if (event.key === "Enter" && view.focused && !(event.target instanceof HTMLButtonElement)) {
        zoom(view.focused);
    } else if (event.key === "Backspace") {
        zoom(view.zoomed.parent || all);
    } else {
        return false;
    }
    return true;
}

layer.addEventListener("mouseover", event => view.footer.tell(frameAt(event), view.zoomed));
layer.addEventListener("mouseleave", () => view.footer.tell(view.focused, view.zoomed));
layer.addEventListener("click", event => {
    view.focused = null;
    zoom(frameAt(event) || view.zoomed);
});
searchBox.addEventListener("focus", () => view.search.load());
searchBox.addEventListener("input", searchAgain);
view.header.caseButton.addEventListener("click", toggleCase);
view.header.resetButton.addEventListener("click", reset);
window.addEventListener("keydown", event => {
    if (press(event))
        event.preventDefault();
});
window.addEventListener("popstate", restore);
window.addEventListener("resize", () => view.draw());
window.addEventListener("scroll", () => view.followScrolling());

if (isWholePage) {
    // The address says what to show, and the place that a browser remembers may belong to another zoom.
    history.scrollRestoration = "manual";
    // Otherwise a phone lays the picture out for a desktop, and shrinks it.
    if (settings.followsWindow)
        addHtml(picture, "meta", { name: "viewport", content: "width=device-width, initial-scale=1" });
}
if (part("outlines"))
    part("outlines").remove();
layer.textContent = "";
picture.removeAttribute("viewBox");
picture.classList.add("live");
if (settings.followsWindow)
    set(picture, { width: "100%" });
restore();
view.scrollToFrame(view.zoomed);
if (view.zoomed === all)
    view.revealMatches();
