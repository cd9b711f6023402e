// Names are bytes, and need not be UTF-8. Patterns and commands use the bytes; people see the text.
import { toBytes } from "../../pattern.js";

/** The search for a scope takes quadratic time. */
const LONGEST_SCOPE = 500;
/** A character of UTF-8 that can be shown, or else one byte. */
const SHOWN_CHARACTER = new RegExp("([ -~]+|\\xc2[\\xa0-\\xbf]|[\\xc3-\\xdf][\\x80-\\xbf]|" +
  "(?:\\xe0[\\xa0-\\xbf]|\\xed[\\x80-\\x9f]|[\\xe1-\\xec\\xee\\xef][\\x80-\\xbf]|" +
  "(?:\\xf0[\\x90-\\xbf]|[\\xf1-\\xf3][\\x80-\\xbf]|\\xf4[\\x80-\\x8f])[\\x80-\\xbf])[\\x80-\\xbf])|[^]", "g");

/**
 * With \xHH for control characters and for what is not UTF-8.
 * @param {string} bytes
 */
export function shownText(bytes) {
  if (!/[^ -~]/.test(bytes))
    return bytes;
  return bytes.replace(SHOWN_CHARACTER, (byte, valid) => !valid ?
    "\\x" + byte.charCodeAt(0).toString(16).padStart(2, "0") :
    new TextDecoder("utf-8", { ignoreBOM: true }).decode(Uint8Array.from(byte.split(""), part => part.charCodeAt(0))));
}

/**
 * A string with one character for each byte.
 * @param {Uint8Array} bytes
 */
export function byteString(bytes) {
  let result = "";
  for (let at = 0; at < bytes.length; at += 4096)
    result += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + 4096));
  return result;
}

/**
 * The length of the namespace or package that a name starts with, less its last part, which may be a class.
 * @param {string} text
 */
export function scopeLength(text) {
  const [firstWord] = text.replace("(anonymous namespace)", match => "_".repeat(match.length)).split(/[ (<]/, 1);
  return firstWord.length > LONGEST_SCOPE ? 0 : Math.max(firstWord.search(/[^:./]+(?:::|\.)[^:./\d][^:./]*$/), 0);
}

/** The names of functions and files, by number. Numbers follow the byte order, and 0 is the root's. */
export class Names {
  /** @param {Uint8Array[]} texts */
  constructor(texts) {
    this.bytes = texts.map(byteString);
    // A stack whose frames are all hidden gets this name.
    if (!this.bytes.includes("[unknown]"))
      this.bytes.push("[unknown]");
    this.unknown = this.bytes.indexOf("[unknown]");
    this.count = this.bytes.length;
    this.texts = this.bytes.map(shownText);
    this.texts[0] = "all";
    /** @type {Map<string, number>} */
    this.numbers = new Map();
  }

  /**
   * 0 if there is no such name.
   * @param {string} text
   */
  find(text) {
    if (!this.numbers.size)
      this.texts.forEach((name, number) => this.numbers.set(name, number));
    return this.numbers.get(text) || 0;
  }

  /**
   * The same for a name as JSON has it, which keeps control characters.
   * @param {string} text
   */
  findInJson(text) {
    return this.find(shownText(toBytes(text)));
  }

  /**
   * A flag for each name.
   * @param {(bytes: string, number: number) => boolean} test
   */
  flags(test) {
    return Uint8Array.from(this.bytes, (bytes, number) => Number(number > 0 && test(bytes, number)));
  }
}
