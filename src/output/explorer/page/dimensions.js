// The ways to part samples into tracks: by thread, by process or by CPU.
import { byteString, shownText } from "./names.js";
import { exactPattern } from "./shell.js";
import { toBytes } from "../../pattern.js";

/**
 * @typedef {object} Track
 * @property {string} key names it in the address
 * @property {string} label
 * @property {string?} value for the dimension's option; null if no option can select it
 * @typedef {object} Dimension
 * @property {string} name
 * @property {string} option
 * @property {(values: string[]) => string} join the option's value for several tracks
 * @property {Track[]} tracks
 * @property {Int32Array} trackOfLane
 */

/** @param {Track[]} lanes the track of each lane; of those with one key, the last has the latest name */
function groupLanes(lanes) {
  const tracks = [...new Map(lanes.map(track => [track.key, track])).values()];
  const indexes = new Map(tracks.map((track, index) => [track.key, index]));
  return { tracks, trackOfLane: Int32Array.from(lanes, track => indexes.get(track.key) || 0) };
}

/**
 * Only those that every sample has.
 * @param {import("./payload.js").Payload} payload
 * @returns {Dimension[]}
 */
export function listDimensions(payload) {
  const allComms = payload.texts("comms").map(byteString);
  const comms = Array.from(payload.numbers("lane_comms", Int32Array), index => allComms[index]);
  const [pids, tids, cpus] = ["lane_pids", "lane_tids", "lane_cpus"]
    .map(column => Array.from(payload.numbers(column, Float64Array), stored => stored - 2));
  const processNames = new Map(pids.map((pid, lane) => [pid, comms[lane]]));
  pids.forEach((pid, lane) => pid === tids[lane] && processNames.set(pid, comms[lane]));

  /**
   * @param {string} name
   * @param {string} option
   * @param {number[]} ids
   * @param {(lane: number) => string} title
   */
  const byNumber = (name, option, ids, title) => !ids.length || ids.includes(-2) ? [] : [{
    name, option,
    join: (/** @type {string[]} */ values) => values.join(","),
    ...groupLanes(ids.map((id, lane) =>
      ({ key: `${id}`, label: `${shownText(title(lane))} ${id}`.trim(), value: id < 0 ? null : `${id}` }))),
  }];
  const byName = !comms.length || comms.includes("") ? [] : [{
    name: "name", option: "--only-comm", join: exactPattern,
    ...groupLanes(comms.map(comm => ({ key: shownText(comm), label: shownText(comm), value: comm }))),
  }];
  return [
    ...byNumber("thread", "--only-tid", tids, lane => comms[lane]),
    ...byName,
    ...byNumber("process", "--only-pid", pids, lane => processNames.get(pids[lane]) || ""),
    ...byNumber("CPU", "--only-cpu", cpus, () => "CPU"),
  ];
}

/**
 * The tracks of a batch's folder, in which a lane is a value of --by.
 * @param {string} key
 * @param {string[]} values
 * @returns {Dimension}
 */
export function keyDimension(key, values) {
  return {
    name: key, option: "--where", join: chosen => `${toBytes(key)}~${exactPattern(chosen)}`,
    tracks: values.map(value => ({ key: shownText(value), label: shownText(value) || "(none)", value })),
    trackOfLane: Int32Array.from(values.keys()),
  };
}
