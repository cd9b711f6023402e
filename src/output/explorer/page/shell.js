// Makes names harmless in a command that people paste into a shell. Arguments are strings of bytes.
import { shownText } from "./names.js";
import { toBytes } from "../../pattern.js";

/** @param {string} byte */
function hexEscape(byte) {
  return "\\x" + byte.charCodeAt(0).toString(16).padStart(2, "0");
}

/**
 * A pattern that matches these names and no others.
 * @param {string[]} names
 */
export function exactPattern(names) {
  const parts = names.map(name => name.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  return parts.length > 1 ? `^(?:${parts.join("|")})$` : `^${parts[0]}$`;
}

/** @param {string} bytes */
export function shellWord(bytes) {
  const text = shownText(bytes);
  if (/^[\w%+,./:=@-]+$/.test(bytes))
    return bytes;
  if (toBytes(text) === bytes)
    return `'${text.replace(/'/g, "'\\''")}'`;
  return `$'${bytes.replace(/[^ -&(-[\]-~]/g, hexEscape)}'`;
}

/**
 * @param {string} option
 * @param {string} bytes
 */
export function shellOption(option, bytes) {
  return `${option}${bytes.startsWith("-") ? "=" : " "}${shellWord(bytes)}`;
}
