// Numbers as people read them, in the forms that foldstack prints.

/** @param {number} number */
export function grouped(number) {
  return `${number}`.replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percentOf(part, whole) {
  return part && whole ? 100 * part / whole : 0;
}

/**
 * C's printf rounds an exact half to the even digit, and toFixed() away from zero.
 * @param {number} number
 */
function twoDecimals(number) {
  const isHalf = Math.abs(number * 8) % 2 === 1;
  return (isHalf ? 2 * Math.round(number * 50) / 100 : number).toFixed(2);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percentText(part, whole) {
  return `${twoDecimals(percentOf(part, whole))}%`;
}

/** @param {number} points */
export function changeText(points) {
  return `${points < 0 ? "" : "+"}${twoDecimals(points)}%`;
}

/** @param {number} nanoseconds */
export function durationText(nanoseconds) {
  const units = ["ns", "µs", "ms", "s"];
  let value = nanoseconds, unit = 0;
  for (; value >= 999.95 && unit < units.length - 1; unit++)
    value /= 1000;
  return `${value.toFixed(!unit ? 0 : value < 9.995 ? 2 : 1)} ${units[unit]}`;
}

/**
 * @param {number} weight
 * @param {import("./capture.js").Unit} unit
 */
export function weightText(weight, unit) {
  return unit.isTime ? durationText(weight) : `${grouped(weight)} ${unit.name}`;
}

/**
 * For a column, whose heading has the unit.
 * @param {number} weight
 * @param {import("./capture.js").Unit} unit
 */
export function shortWeightText(weight, unit) {
  return unit.isTime && weight ? durationText(weight) : grouped(weight);
}
