// The command that prints the stacks which the page shows.
import { KeyAxis } from "./key_axis.js";
import { exactPattern, shellOption, shellWord } from "./shell.js";
import { secondsText } from "./time_axis.js";
import { toBytes } from "../../pattern.js";

/** @typedef {import("./capture.js").Capture} Capture */
/** @typedef {import("./view.js").View} View */

/** With one of these, a pattern would see other frames than the page has, so it goes after a pipe. */
const RESHAPING = ["--include", "--skip-after", "--hide", "--fold-recursion", "--srcline", "--context", "--all-events"];

/**
 * @param {KeyAxis} axis
 * @param {import("./axis.js").Range} range
 */
function whereOptions({ key, values }, [from, to]) {
  // After a doubled sign, a value may start with a sign itself.
  const condition = (/** @type {string} */ order, /** @type {string} */ value) =>
    shellOption("--where", `${toBytes(key)}${order}=${/^[=~]/.test(value) ? "=" : ""}${value}`);

  return to > from + 1 ? `${condition(">", values[from])} ${condition("<", values[to - 1])}` :
    condition("", values[from]);
}

/**
 * @param {Capture} capture
 * @param {import("./axis.js").Range} range
 */
function rangeOptions({ axis, options }, range) {
  if (!axis || axis instanceof KeyAxis)
    return axis ? whereOptions(axis, range) : "";

  let [from, to] = range.map(tick => axis.nanoseconds(tick));
  // What an earlier --time has left out must stay out.
  if (options.some(({ name }) => name === "--time")) {
    const first = BigInt(axis.clock.first), end = BigInt(axis.clock.last) + BigInt(1);
    if (from < end && to > first)
      [from, to] = [from < first ? first : from, to > end ? end : to];
  }
  return `--time ${secondsText(from)},${secondsText(to)}`;
}

/**
 * @param {Capture} capture
 * @param {View} view
 * @param {import("./axis.js").Range?} range
 */
function sampleOptions(capture, view, range) {
  const dimension = capture.dimensions[view.dimension];
  const replaced = [range && "--time", view.tracks.length && dimension.option];
  const words = capture.options.filter(({ name }) => !replaced.includes(name)).map(({ word }) => shellWord(word));

  if (range)
    words.push(rangeOptions(capture, range));
  if (view.tracks.length)
    words.push(shellOption(dimension.option,
      dimension.join(view.tracks.map(track => dimension.tracks[track].value || ""))));
  return words;
}

/**
 * @param {Capture} capture
 * @param {View} view
 */
function frameOptions({ names }, { focus, excluded, hidden }) {
  /**
   * @param {string} option
   * @param {number[]} numbers
   */
  const pattern = (option, numbers) =>
    numbers.length ? [shellOption(option, exactPattern(numbers.map(number => names.bytes[number])))] : [];

  return [...focus ? [...pattern("--include", [focus]), shellOption("--skip-after", names.bytes[focus])] : [],
    ...pattern("--exclude", excluded), ...pattern("--hide", hidden)];
}

/**
 * @param {Capture} capture
 * @param {View} view
 */
export function commandLine(capture, view) {
  const inputs = capture.operands.map(shellWord), inputsBefore = capture.operandsBefore.map(shellWord);
  const frames = frameOptions(capture, view);
  const needsPipe = frames.length > 0 && capture.options.some(({ name }) => RESHAPING.includes(name));

  /**
   * @param {string[]} operands
   * @param {import("./axis.js").Range?} range
   */
  const folding = (operands, range) => ["foldstack", "collapse", ...operands, ...sampleOptions(capture, view, range),
    ...needsPipe ? ["| foldstack"] : [], ...frames].join(" ");

  if (view.range && view.other)
    return `foldstack diff <(${folding(inputs, view.range)}) <(${folding(inputs, view.other)})`;
  if (!capture.weightsBefore)
    return folding(inputs, view.range);

  if (needsPipe || inputs.length + inputsBefore.length > 2)
    return `foldstack diff <(${folding(inputsBefore, null)}) <(${folding(inputs, null)})`;
  return ["foldstack diff", ...inputsBefore, ...inputs, ...sampleOptions(capture, view, null), ...frames].join(" ");
}

/** @param {Capture} capture */
export function verdictCommandLine({ verdictWords, options }) {
  return ["foldstack", "diff", ...verdictWords, ...options.map(({ word }) => word)].map(shellWord).join(" ");
}
