// The axis of a chart, from a list with a line for each reading of the clock: `PLACE [TIME]`, both as steps from the
// line before. Each tick is at the start of a sample, and tells that sample's own time.
import { addSvg, linesOf, settings } from "./picture.js";
import { amount } from "./words.js";

// In font sizes, as in flame_header.c.
const TICK_DISTANCE = 10;

function readClock() {
    let place = 0, time = 0;
    return linesOf("clock").map(line => {
        const [step, passed] = line.split(" ");
        return { place: place += Number(step), time: time += Number(passed) };
    });
}

const readings = readClock();
export const axisHeight = readings.length ? settings.fontSize * 1.7 : 0;

/**
 * Cut, not rounded, and with enough decimals to tell times apart that are `gap` from each other.
 * @param {number} time
 * @param {number} gap
 */
function seconds(time, gap) {
    let decimals = 9;
    for (; decimals > 1 && gap >= 100; gap /= 10)
        decimals--;
    return `${Math.floor(time / 1e9)}.${String(time % 1e9).padStart(9, "0").slice(0, decimals)} s`;
}

/**
 * @param {SVGElement} group
 * @param {import("./layout.js").Layout} layout
 */
export function drawAxis(group, layout) {
    const { start, width } = layout.zoomed, distance = settings.fontSize * TICK_DISTANCE / layout.scale;
    /** @type {typeof readings} */
    const ticks = [];
    let leastGap = Infinity;
    for (const reading of readings) {
        const last = ticks[ticks.length - 1];
        if (reading.place < start || reading.place >= start + width)
            continue;
        if (last && (reading.place - last.place < distance || reading.place > start + width - distance * 0.7))
            continue;
        if (last && reading.time > last.time)
            leastGap = Math.min(leastGap, reading.time - last.time);
        ticks.push(reading);
    }
    group.textContent = "";
    for (const { place, time } of ticks) {
        const x = layout.xOf(place);
        const text = isNaN(time) ? amount(place) : seconds(time, ticks.length > 1 ? leastGap : 1e7);
        addSvg(group, "path", { d: `M${x} 0V${axisHeight}` });
        addSvg(group, "text", { x: x + 3, y: settings.fontSize }, text);
    }
}
