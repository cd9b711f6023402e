// Makes a flame graph interactive. It replaces the drawn frames by those of two lists, with a line for each item:
//
//   names   COLOUR;KIND;NAME[;SHORTER]...
//   list    DEPTH NAME WEIGHT [OWN [GAP [BEFORE COLOUR]]]    a frame, followed by its callees
//
// In a graph of one function, that has depth 1. Its callees are followed by its callers, whose depths are negative.
//
// Names reach the page only through textContent.
(function () {
    "use strict";

    const SVG = "http://www.w3.org/2000/svg", HTML = "http://www.w3.org/1999/xhtml";
    const KINDS = ["", "kernel", "JIT", "inlined", "waker"];
    const COLUMN_PER_FONT_SIZE = 0.61, LABEL_PADDING = 3, LEAST_LABEL_COLUMNS = 3;
    // In pixels. Frames between the two are drawn as one outline, as an element each would make zooming slow.
    const LEAST_ELEMENT = 1.5, LEAST_OUTLINE = 0.1;
    const PLAIN = /^[ -~]*$/, DIGITS = new Intl.NumberFormat("en-US");
    const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\u{1f300}-\u{3ffff}]/u;
    const HINT = "Click to zoom.  Keys: arrows move, Enter zooms, / searches, Esc resets.";

    const picture = document.currentScript.closest("svg");
    const part = name => picture.querySelector("." + name);
    const linesOf = name => part(name).textContent.split("\n").slice(0, -1);
    const settings = JSON.parse(part("settings").textContent), unit = part("unit").textContent;
    const layer = part("frames"), header = part("header");

    const names = linesOf("names").map(line => {
        const [colour, kind, ...forms] = line.split(";");
        return { colour, kind: KINDS[kind], forms, matches: false };
    });
    const frames = readFrames(), all = frames[0];
    const frameOf = new WeakMap();
    const view = { zoomed: all, focused: null, visible: [], height: 0 };

    function readFrames() {
        const open = [];
        const list = linesOf("list").map((line, index) => {
            const [level, name, digits, own = "0", gap = 0, before = "0", colour] = line.split(" ");
            const depth = Math.abs(level), isCaller = level < 0, parent = open[depth - 1];
            const sibling = open[depth] && open[depth].isCaller === isCaller && open[depth];
            const frame = {
                index, parent, digits, own, before, colour, depth, isCaller, name: names[name],
                row: settings.isFocused ? settings.callerRows + (depth - 1) * Math.sign(level) : depth,
                weight: Number(digits), width: Number(digits) + before * settings.beforeScale,
                start: Number(gap) + (sibling ? sibling.start + sibling.width : parent ? parent.start : 0),
                end: index + 1, // the index after its last callee
                unlisted: digits - own, // the weight of callees that were too narrow for the list
                holdsMatch: false, element: null,
            };
            if (parent && !isCaller)
                parent.unlisted -= frame.weight;
            open.length = frame.depth;
            open.push(frame);
            return frame;
        });
        for (let i = list.length - 1; i > 0; i--)
            list[i].parent.end = Math.max(list[i].parent.end, list[i].end);
        return list;
    }

    function set(element, attributes) {
        for (const name in attributes)
            element.setAttribute(name, attributes[name]);
        return element;
    }

    function add(parent, namespace, tag, attributes = {}, text = "") {
        const element = set(document.createElementNS(namespace, tag), attributes);
        element.textContent = text;
        return parent.appendChild(element);
    }

    // Words

    function amount(digits) {
        if (!settings.isTime)
            return `${DIGITS.format(BigInt(digits))} ${unit}`;
        const units = ["ns", "us", "ms", "s"];
        let value = Number(digits), step = 0;
        for (; value >= 999.95 && step + 1 < units.length; step++)
            value /= 1000;
        return `${value.toFixed(!step ? 0 : value < 9.995 ? 2 : 1)} ${units[step]}`;
    }

    function percent(weight, total) {
        return (weight ? 100 * weight / total : 0).toFixed(2) + "%";
    }

    function details(frame) {
        let text = `${amount(frame.digits)}, ${percent(frame.weight, all.weight)}`;
        if (settings.beforeScale) {
            const before = frame.before * settings.beforeScale, change = frame.weight - before;
            text += `; ${change < 0 ? "" : "+"}${percent(change, all.weight || all.width)}`;
            text += `, was ${amount(settings.beforeScale === 1 ? frame.before : Math.round(before))}`;
        }
        return `(${text})`;
    }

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

    function label(forms, width) {
        const columns = Math.floor((width - 2 * LABEL_PADDING) / (settings.fontSize * COLUMN_PER_FONT_SIZE));
        if (columns < LEAST_LABEL_COLUMNS)
            return "";
        const fitting = forms.find(form => head(form, columns) === form);
        return fitting === undefined ? head(forms[forms.length - 1], columns - 1) + "…" : fitting;
    }

    // Controls

    const footer = add(picture, SVG, "g");
    add(footer, SVG, "rect", { y: 2, width: "100%", height: settings.bottom, fill: "#fff" });
    const status = add(footer, SVG, "text", { class: "status", x: settings.margin, y: settings.bottom * 0.7 });
    const controlBox = add(header, SVG, "foreignObject", { y: 4, height: settings.fontSize * 2.2 });
    const controls = add(controlBox, HTML, "div", { class: "controls" });
    const matched = add(controls, HTML, "span", { class: "matched", role: "status" });
    const searchBox = add(controls, HTML, "input", {
        type: "search", placeholder: "Search (regex)", "aria-label": "Search by regular expression", spellcheck: false,
    });
    const caseButton = add(controls, HTML, "button", { class: "case", title: "Ignore case (Ctrl-I)" }, "Aa");
    const resetButton = add(controls, HTML, "button", { class: "reset", title: "Esc" }, "Reset");
    const ignoresCase = () => caseButton.getAttribute("aria-pressed") === "true";

    function showStatus(frame) {
        status.classList.toggle("remark", !frame);
        if (!frame) {
            status.textContent = HINT;
            return;
        }
        const notes = [details(frame), `self ${amount(frame.own)}, ${percent(Number(frame.own), all.weight)}`];
        if (frame.isCaller)
            notes[1] = "a caller";
        if (view.zoomed !== all && frame.depth > view.zoomed.depth)
            notes.push(`${percent(frame.weight, view.zoomed.weight)} of the zoomed frame`);
        if (frame.name.kind)
            notes.push(frame.name.kind);
        const after = notes.join("  ·  ");
        const room = pictureWidth() - after.length * settings.fontSize * COLUMN_PER_FONT_SIZE;
        status.textContent = `${label(frame.name.forms, Math.max(room, 200))} ${after}`;
    }

    // Drawing

    function pictureWidth() {
        return settings.followsWindow ? picture.getBoundingClientRect().width : settings.width;
    }

    function elementOf(frame) {
        if (!frame.element) {
            frame.element = document.createElementNS(SVG, "g");
            add(frame.element, SVG, "title", {}, `${frame.name.forms[0]} ${details(frame)}`);
            add(frame.element, SVG, "rect", { height: barHeight(), fill: "#" + (frame.colour || frame.name.colour) });
            frameOf.set(frame.element, frame);
        }
        return frame.element;
    }

    function barHeight() {
        return Math.max(settings.rowHeight - 1, settings.rowHeight / 2);
    }

    function place({ frame, x, width }, y) {
        const element = elementOf(frame), text = label(frame.name.forms, width);
        const classes = [
            frame.name.matches && "match", frame.depth < view.zoomed.depth && "caller",
            !frame.weight && "vanished", frame === view.focused && "focused",
            settings.isFocused && frame.depth === 1 && "middle",
        ];
        set(element, { class: classes.filter(Boolean).join(" ") });
        set(element.children[1], { x, y, width: width - Math.min(width / 8, 0.5) });
        const shown = element.children[2] || (text && add(element, SVG, "text"));
        if (shown) {
            set(shown, { x: x + LABEL_PADDING, y: y + (settings.rowHeight - 1) / 2 + settings.fontSize * 0.35 });
            shown.textContent = text;
        }
        return element;
    }

    // Joins a narrow frame to the stretch before it in its row, if the two touch.
    function extendOutline(rows, depth, x, width) {
        const row = rows[depth] || (rows[depth] = []);
        if (row.length && x - row[row.length - 1] < 0.25)
            row[row.length - 1] = x + width;
        else
            row.push(x, x + width);
    }

    function drawOutline(parent, rows, className, yOf) {
        // Whole numbers become text far quicker than fractions do.
        const STEPS = 100;
        rows.forEach((row, depth) => {
            const transform = `translate(0 ${yOf(depth)}) scale(${1 / STEPS} ${barHeight()})`;
            let path = "";
            for (let i = 0; i < row.length; i += 2)
                path += `M${Math.round(row[i] * STEPS)} 0v1H${Math.round(row[i + 1] * STEPS)}V0`;
            add(parent, SVG, "path", { class: className, d: path, transform });
        });
    }

    /** @param {{depth: number}} frame */
    function isDrawn(frame) {
        return frame.depth > 0 || !settings.isFocused;
    }

    function arrange(room) {
        const scale = room / view.zoomed.width, shown = [], outline = [], matches = [];
        let rows = settings.rows;
        for (let frame = view.zoomed.parent; frame && isDrawn(frame); frame = frame.parent)
            shown.push({ frame, x: settings.margin, width: room });
        const visible = shown.reverse().map(item => item.frame);
        for (let i = view.zoomed.index + !isDrawn(view.zoomed); i < view.zoomed.end;) {
            const frame = frames[i], width = frame.width * scale;
            const x = settings.margin + (frame.start - view.zoomed.start) * scale;
            if (width >= LEAST_OUTLINE)
                visible.push(frame);
            if (width >= LEAST_ELEMENT || frame === view.focused) {
                shown.push({ frame, x, width });
                rows = Math.max(rows, frame.row + 1);
            } else if (frame.name.matches || (width < LEAST_OUTLINE && frame.holdsMatch)) {
                extendOutline(matches, frame.row, x, Math.max(width, 0.5));
            } else {
                extendOutline(outline, frame.row, x, width);
            }
            i = width < LEAST_OUTLINE ? frame.end : i + 1;
        }
        outline.length = matches.length = rows;
        return { shown, visible, outline, matches, rows };
    }

    function draw() {
        const width = pictureWidth(), { shown, visible, outline, matches, rows } = arrange(width - 2 * settings.margin);
        const height = settings.top + rows * settings.rowHeight + settings.bottom;
        const yOf = depth => settings.top + (settings.isInverted ? depth : rows - 1 - depth) * settings.rowHeight;
        const drawing = document.createDocumentFragment(), scrolled = window.scrollY;

        layer.textContent = "";
        drawOutline(drawing, outline, "fine", yOf);
        drawOutline(drawing, matches, "fine match", yOf);
        for (const item of shown)
            drawing.appendChild(place(item, yOf(item.frame.row)));
        layer.appendChild(drawing);
        set(picture, { height });
        // Rows come and go at the top, and the root should stay where it is.
        if (!settings.isInverted && height !== view.height && picture === document.documentElement)
            window.scrollTo(window.scrollX, scrolled + height - view.height);
        Object.assign(view, { visible, height });
        set(part("legend"), { transform: `translate(${width - settings.margin})` });
        set(controlBox, { x: 0, width: Math.max(width - settings.margin, 0) });
        resetButton.disabled = view.zoomed === all && !searchBox.value;
        showStatus(view.focused);
        keepBarsInSight();
    }

    function keepBarsInSight() {
        const top = picture.getBoundingClientRect().top;
        set(header, { transform: `translate(0 ${Math.max(-top, 0)})` });
        set(footer, { transform: `translate(0 ${Math.min(view.height, window.innerHeight - top) - settings.bottom})` });
    }

    // Searching

    // A match within a match counts once. Callers hold the same samples as callees, so each side has its own sum.
    function sumMatches(root, ofCallers = root.isCaller) {
        const sum = { weight: 0, before: 0, unlisted: 0 };
        const isMatch = frame => frame.name.matches && frame.isCaller === ofCallers;
        for (let i = root.index; i < root.end; i = isMatch(frames[i]) ? frames[i].end : i + 1) {
            if (frames[i].isCaller !== ofCallers)
                continue;
            if (frames[i].name.matches) {
                sum.weight += frames[i].weight;
                sum.before += Number(frames[i].before);
            } else {
                sum.unlisted += frames[i].unlisted;
            }
        }
        return sum;
    }

    function describeMatches() {
        const sum = sumMatches(all), isExact = sum.unlisted < all.weight * 0.00005 || !all.weight;
        let text = `Matched: ${isExact ? "" : "at least "}${percent(sum.weight, all.weight)}`;
        if (settings.beforeScale)
            text += `, was ${percent(sum.before, all.before)}`;
        if (settings.isFocused)
            text += `, among callers ${percent(sumMatches(all, true).weight, all.weight)}`;
        if (view.zoomed !== all)
            text += ` (${percent(sumMatches(view.zoomed).weight, view.zoomed.weight)} of the zoomed frame)`;
        return text;
    }

    function search() {
        let pattern = null;
        matched.textContent = "";
        try {
            pattern = searchBox.value ? new RegExp(searchBox.value, ignoresCase() ? "i" : "") : null;
        } catch (error) {
            matched.textContent = "Not a regular expression";
        }
        for (const name of names)
            name.matches = Boolean(pattern) && name !== all.name && pattern.test(name.forms[0]);
        for (const frame of frames)
            frame.holdsMatch = frame.name.matches;
        for (let i = frames.length - 1; pattern && i > 0; i--)
            frames[i].parent.holdsMatch = frames[i].parent.holdsMatch || frames[i].holdsMatch;
        picture.classList.toggle("searching", Boolean(pattern));
        if (pattern)
            matched.textContent = describeMatches();
    }

    // The view is kept after the # of the address.

    function update(isNewStep) {
        const state = new URLSearchParams();
        if (view.zoomed !== all)
            state.set("zoom", view.zoomed.index);
        if (searchBox.value)
            state.set("search", searchBox.value);
        if (ignoresCase())
            state.set("case", "any");
        search();
        draw();
        history[isNewStep ? "pushState" : "replaceState"](null, "", `${location.href.split("#")[0]}#${state}`);
    }

    function restore() {
        const state = new URLSearchParams(location.hash.slice(1));
        view.zoomed = frames[Number(state.get("zoom"))] || all;
        view.focused = null;
        searchBox.value = state.get("search") || "";
        set(caseButton, { "aria-pressed": state.has("case") });
        search();
        draw();
    }

    // Input

    function zoom(frame) {
        const isNewStep = frame !== view.zoomed;
        view.zoomed = frame;
        update(isNewStep);
    }

    function reset() {
        searchBox.value = "";
        view.focused = null;
        zoom(all);
    }

    function toggleCase() {
        set(caseButton, { "aria-pressed": !ignoresCase() });
        update(false);
    }

    function neighbour(from, key) {
        if (!view.visible.includes(from))
            return isDrawn(view.zoomed) ? view.zoomed : view.visible[0] || all;
        if (key === "ArrowLeft" || key === "ArrowRight") {
            const row = view.visible.filter(frame => frame.row === from.row);
            return row[row.indexOf(from) + (key === "ArrowLeft" ? -1 : 1)];
        }
        const row = from.row + ((key === "ArrowUp") === Boolean(settings.isInverted) ? -1 : 1);
        const touching = view.visible.filter(frame => frame.parent === from || frame === from.parent);
        return touching.filter(frame => frame.row === row).sort((a, b) => b.width - a.width)[0];
    }

    function moveFocus(key) {
        const next = neighbour(view.focused, key) || view.focused;
        if (view.focused)
            elementOf(view.focused).classList.remove("focused");
        view.focused = next;
        if (!elementOf(next).isConnected)
            draw();
        elementOf(next).classList.add("focused");
        showStatus(next);

        const box = elementOf(next).getBoundingClientRect();
        window.scrollBy(0, Math.min(box.top - settings.top, 0) +
                           Math.max(box.bottom + settings.bottom - window.innerHeight, 0));
    }

    // Whether the key was one of ours.
    function press(event) {
        const isCommand = event.ctrlKey || event.metaKey, isTyping = event.target === searchBox;
        if ((isCommand && event.key === "f") || event.key === "F3" || (event.key === "/" && !isTyping)) {
            searchBox.focus();
            searchBox.select();
        } else if (isCommand && event.key === "i") {
            toggleCase();
        } else if (event.key === "Escape") {
            searchBox.blur();
            reset();
        } else if (event.key === "Enter" && isTyping) {
            searchBox.blur();
        } else if (isTyping || isCommand || event.altKey) {
            return false;
        } else if (event.key.startsWith("Arrow")) {
            moveFocus(event.key);
        } else if (event.key === "Enter" && view.focused && !controls.contains(event.target)) {
            zoom(view.focused);
        } else if (event.key === "Backspace") {
            zoom(view.zoomed.parent || all);
        } else {
            return false;
        }
        return true;
    }

    layer.addEventListener("mouseover", event => showStatus(frameOf.get(event.target.parentNode)));
    layer.addEventListener("mouseleave", () => showStatus(view.focused));
    layer.addEventListener("click", event => {
        view.focused = null;
        zoom(frameOf.get(event.target.parentNode) || view.zoomed);
    });
    searchBox.addEventListener("input", () => update(false));
    caseButton.addEventListener("click", toggleCase);
    resetButton.addEventListener("click", reset);
    window.addEventListener("keydown", event => press(event) && event.preventDefault());
    window.addEventListener("popstate", restore);
    window.addEventListener("resize", draw);
    window.addEventListener("scroll", keepBarsInSight);

    picture.removeAttribute("viewBox");
    picture.classList.add("live");
    if (settings.followsWindow)
        set(picture, { width: "100%" });
    restore();
})();
