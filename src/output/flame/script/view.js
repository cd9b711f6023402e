// What is on the screen: the zoomed frame, the search, and the place to which the window is scrolled.
import { drawFrames } from "./drawing.js";
import { Footer } from "./footer.js";
import { all, isDrawn } from "./frames.js";
import { Header } from "./header.js";
import { Layout } from "./layout.js";
import { isWholePage, picture, pictureWidth, set, settings } from "./picture.js";
import { Search } from "./search.js";

/** @typedef {import("./frames.js").Frame} Frame */

/** As a y of the picture. */
function windowTop() {
    return -picture.getBoundingClientRect().top;
}

export class View {
    /** @param {(name: string) => void} searchFor */
    constructor(searchFor) {
        this.header = new Header(searchFor);
        this.footer = new Footer();
        this.search = new Search(() => {
            this.draw();
            if (this.owesReveal)
                this.revealMatches();
        });
        /** Matches were to be shown before the search knew them all. */
        this.owesReveal = false;
        this.zoomed = all;
        /** @type {Frame | null} By the keys. */
        this.focused = null;
        /** @type {Layout | null} */
        this.layout = null;
        this.height = 0;
        this.drawn = { from: 0, to: 0 };
    }

    /**
     * From the top of the frames.
     * @param {number} row
     */
    offsetOf(row) {
        const { lowestRow, highestRow } = /** @type {Layout} */ (this.layout);
        return (settings.isInverted ? row - lowestRow : highestRow - row) * settings.rowHeight;
    }

    find() {
        this.search.find(this.header.searchBox.value, this.header.ignoresCase);
        picture.classList.toggle("searching", Boolean(this.search.pattern));
    }

    draw() {
        const { header, footer } = this, width = pictureWidth(), scrolled = window.scrollY;
        const rootWas = this.layout ? this.offsetOf(0) : 0;
        const layout = this.layout = new Layout(this.zoomed, this.focused, this.search, width - 2 * settings.margin);

        header.matched.textContent = this.search.describe(this.zoomed);
        header.resetButton.disabled = this.zoomed === all && !header.searchBox.value;
        header.arrange(width, layout);
        footer.arrange(width, layout);
        footer.tell(this.focused, this.zoomed);
        this.height = header.height + (layout.highestRow - layout.lowestRow + 1) * settings.rowHeight + footer.height;
        set(picture, { height: this.height });
        // Rows come and go at the top, and the root should stay where it is.
        if (isWholePage && this.offsetOf(0) !== rootWas)
            window.scrollTo(window.scrollX, scrolled + this.offsetOf(0) - rootWas);
        this.drawn = { from: 0, to: 0 };
        this.followScrolling();
    }

    followScrolling() {
        const top = windowTop(), bottom = top + window.innerHeight;
        if (this.layout && (top < this.drawn.from || bottom > this.drawn.to))
            this.drawn = drawFrames(this.layout, this.focused, row => this.header.height + this.offsetOf(row), top);
        set(this.header.group, { transform: `translate(0 ${Math.max(top, 0)})` });
        set(this.footer.group, { transform: `translate(0 ${Math.min(this.height, bottom) - this.footer.height})` });
    }

    /** The height between the bars, less one row. */
    get room() {
        return window.innerHeight - this.header.height - this.footer.height - settings.rowHeight;
    }

    /**
     * How far a row is from the header: from 0 to `room` if it is in sight.
     * @param {number} row
     */
    sightOf(row) {
        return this.offsetOf(row) - windowTop();
    }

    /** @param {number} row */
    hasInSight(row) {
        return this.sightOf(row) >= -1 && this.sightOf(row) <= this.room + 1;
    }

    /** @param {number} distance */
    scrollBy(distance) {
        if (isWholePage)
            window.scrollBy(0, distance);
        this.followScrolling();
    }

    /**
     * By as little as it takes.
     * @param {number} row
     */
    scrollToRow(row) {
        this.scrollBy(Math.min(this.sightOf(row), 0) + Math.max(this.sightOf(row) - this.room, 0));
    }

    /**
     * With a few rows on its root's side, and the rest of the window for the other.
     * @param {Frame} frame
     */
    scrollToFrame(frame) {
        const growsDown = Boolean(settings.isInverted) !== frame.isCaller;
        const near = Math.min(4 * settings.rowHeight, this.room / 2), isMiddle = settings.isFocused && frame.depth <= 1;
        const place = isMiddle ? this.room / 2 : growsDown ? near : this.room - near;
        this.scrollBy(this.sightOf(isDrawn(frame) ? frame.row : 0) - place);
    }

    /** Unless one is in sight, scrolls to the widest. */
    revealMatches() {
        this.owesReveal = this.search.state === "loading";

        const { shown, marks } = /** @type {Layout} */ (this.layout);
        const matches = shown.filter(item => item.frame.name.matches).sort((a, b) => b.width - a.width);
        const rows = [...matches.map(item => item.frame.row), ...marks.rows.keys()];
        if (rows.length && !rows.some(row => this.hasInSight(row)))
            this.scrollBy(this.sightOf(rows[0]) - this.room / 2);
    }
}
