// The bar above the frames. It replaces the drawn one by HTML, which wraps to any width, and adds the controls.
import { axisHeight, drawAxis } from "./axis.js";
import { addHtml, addSvg, linesOf, part, picture, set, settings, textOf } from "./picture.js";
import { label } from "./words.js";

// In font sizes.
export const NARROW_WIDTH = 50;

export class Header {
    /** @param {(name: string) => void} searchFor */
    constructor(searchFor) {
        const drawn = part("header"), title = textOf("heading"), subtitle = textOf("subtitle"), legend = part("legend");
        drawn.remove();
        this.group = addSvg(picture, "g", { class: "header" });
        this.back = addSvg(this.group, "rect", { width: "100%", fill: "#fff" });
        this.box = addSvg(this.group, "foreignObject");
        this.axis = addSvg(this.group, "g", { class: "axis" });
        this.bar = addHtml(this.box, "div", { class: "bar" });
        this.height = 0;

        const first = addHtml(this.bar, "div", { class: "line" }), second = addHtml(this.bar, "div", { class: "line" });
        addHtml(first, "span", { class: "heading" }, title);
        this.matched = addHtml(first, "span", { class: "matched", role: "status" });
        this.controls = addHtml(first, "span", { class: "controls" });
        this.searchBox = addHtml(this.controls, "input", {
            type: "search", placeholder: "Search (regex)", "aria-label": "Search by regular expression",
            spellcheck: false, autocapitalize: "off",
        });
        this.caseButton = addHtml(this.controls, "button", { class: "case", title: "Ignore case (Ctrl-I)" }, "Aa");
        this.resetButton = addHtml(this.controls, "button", { class: "reset", title: "Esc" }, "Reset");
        addHtml(second, "span", { class: "remark subtitle" }, subtitle);
        this.addLegend(addHtml(second, "span", { class: "legend" }), legend);
        this.addChanges("Own share rose:", "+", searchFor);
        this.addChanges("Own share fell:", "-", searchFor);
    }

    /**
     * @param {HTMLElement} legend
     * @param {SVGElement} drawn
     */
    addLegend(legend, drawn) {
        for (const swatch of drawn.querySelectorAll("rect")) {
            const entry = addHtml(legend, "span");
            addHtml(entry, "i").style.background = swatch.getAttribute("fill") || "";
            entry.append(/** @type {Element} */ (swatch.nextElementSibling).textContent || "");
        }
    }

    /**
     * From the lines `CHANGE;NAME[;SHORTER]...`.
     * @param {string} lead
     * @param {string} sign
     * @param {(name: string) => void} searchFor
     */
    addChanges(lead, sign, searchFor) {
        const changes = linesOf("greatest").filter(line => line[0] === sign);
        if (!changes.length)
            return;
        const line = addHtml(this.bar, "div", { class: "remark changes" });
        addHtml(line, "span", {}, lead);
        for (const [change, ...forms] of changes.map(text => text.split(";"))) {
            const button = addHtml(line, "button", { title: `Search for ${forms[0]}` });
            addHtml(button, "span", {}, label(forms, 26 * settings.fontSize));
            addHtml(button, "b", {}, " " + change);
            button.addEventListener("click", () => searchFor(forms[0]));
        }
    }

    get ignoresCase() {
        return this.caseButton.getAttribute("aria-pressed") === "true";
    }

    set ignoresCase(value) {
        set(this.caseButton, { "aria-pressed": value });
    }

    /**
     * Sets `height`.
     * @param {number} width
     * @param {import("./layout.js").Layout} layout
     */
    arrange(width, layout) {
        this.bar.classList.toggle("narrow", width < NARROW_WIDTH * settings.fontSize);
        set(this.box, { width, height: Math.max(this.height, 1) });

        const barHeight = this.bar.offsetHeight + 4;
        this.height = Math.ceil(barHeight + axisHeight);
        set(this.box, { height: barHeight });
        set(this.back, { height: this.height });
        set(this.axis, { transform: `translate(0 ${barHeight})` });
        drawAxis(this.axis, layout);
    }
}
