// Search patterns for the SVG and the explorer. They take PCRE2's syntax, as foldstack's options do, and like those
// they match bytes. This module rewrites such a pattern as one of JavaScript.

/** @type {Record<string, string>} */
const BYTE_CLASSES = {
  alnum: "0-9A-Za-z", alpha: "A-Za-z", ascii: "\\x00-\\x7f", blank: "\\t ", cntrl: "\\x00-\\x1f\\x7f", digit: "0-9",
  graph: "!-~", lower: "a-z", print: " -~", punct: "!-/:-@\\[-`{-~", space: "\\t-\\r ", upper: "A-Z", word: "\\w",
  xdigit: "0-9A-Fa-f", d: "0-9", w: "\\w", s: "\\t-\\r ", h: "\\t \\xa0", v: "\\n-\\r\\x85",
};
/** @type {Record<string, number>} */
const ESCAPED_BYTES = { a: 7, b: 8, t: 9, n: 10, f: 12, r: 13, e: 27 };
/** @type {Record<string, string>} */
const ANCHORS = { A: "^", G: "^", z: "$", Z: "$", b: "\\b", B: "\\B", K: "", E: "" };
const ALL_BYTES = Array.from({ length: 256 }, (_, byte) => byte);

/**
 * Text as a string with one character for each byte of its UTF-8.
 * @param {string} text
 */
export function toBytes(text) {
  return Array.from(new TextEncoder().encode(text), byte => String.fromCharCode(byte)).join("");
}

/**
 * @param {string} name
 * @param {boolean} isNegated
 */
function bytesOfClass(name, isNegated) {
  if (!Object.prototype.hasOwnProperty.call(BYTE_CLASSES, name))
    throw new SyntaxError(`there is no class [:${name}:]`);
  const member = new RegExp(`[${BYTE_CLASSES[name]}]`);
  return ALL_BYTES.filter(byte => member.test(String.fromCharCode(byte)) !== isNegated);
}

class PatternTranslator {
  /** @param {string} bytes */
  constructor(bytes) {
    this.rest = bytes;
    this.flags = "";
    /** @type {string[]} The name of each capturing group, or "". */
    this.groups = [];
    this.atomicCount = 0;
  }

  /** @param {RegExp} start */
  take(start) {
    const match = start.exec(this.rest);
    if (match)
      this.rest = this.rest.slice(match[0].length);
    return match;
  }

  /**
   * Letters get both cases here, as a flag may hold for only a part.
   * @param {number[]} bytes
   */
  oneOf(bytes, isNegated = false) {
    const letters = this.flags.includes("i") ? bytes.filter(byte => /[A-Za-z]/.test(String.fromCharCode(byte))) : [];
    const all = [...bytes, ...letters.map(byte => byte ^ 32)];
    return `[${isNegated ? "^" : ""}${all.map(byte => "\\x" + byte.toString(16).padStart(2, "0")).join("")}]`;
  }

  /** @param {string} bytes */
  literal(bytes) {
    return bytes.split("").map(byte => this.oneOf([byte.charCodeAt(0)])).join("");
  }

  /**
   * JavaScript has no atomic groups, but never goes back into a look-ahead.
   * @param {string} inner
   */
  atomic(inner) {
    const name = `atomic${this.atomicCount++}`;
    return `(?:(?=(?<${name}>${inner}))\\k<${name}>)`;
  }

  /** The bytes that one character, escape or named class stands for. */
  member() {
    let match;
    if ((match = this.take(/^\\([dwshv])/i)))
      return bytesOfClass(match[1].toLowerCase(), match[1] < "a");
    if ((match = this.take(/^\\x(?:\{0*([\da-fA-F]{1,2})\}|([\da-fA-F]{1,2}))/)))
      return [parseInt(match[1] || match[2], 16)];
    if ((match = this.take(/^\\(0[0-7]{0,2})/)))
      return [parseInt(match[1], 8)];
    if ((match = this.take(/^\\([abtnfre])/)))
      return [ESCAPED_BYTES[match[1]]];
    if ((match = this.take(/^(?:\\([^A-Za-z\d])|([^\\]))/)))
      return [(match[1] || match[2]).charCodeAt(0)];
    throw new SyntaxError(this.rest ? `${this.rest.slice(0, 2)} is not understood` : "a ] is missing");
  }

  bracketedClass() {
    const isNegated = !!this.take(/^\^/), bytes = [];
    do {
      const named = this.take(/^\[:(\^?)(\w+):\]/);
      const first = named ? bytesOfClass(named[2], !!named[1]) : this.member();
      const last = first.length === 1 && this.take(/^-(?!\])/) ? this.member()[0] : null;
      if (last !== null && last < first[0])
        throw new SyntaxError("a range is out of order");
      bytes.push(...last === null ? first : ALL_BYTES.slice(first[0], last + 1));
    } while (!this.take(/^\]/));
    return this.oneOf(bytes, isNegated);
  }

  /** What follows the start of a group, and its end. */
  groupBody(flags = this.flags) {
    const outer = this.flags;
    this.flags = flags;
    const body = this.alternatives();
    this.flags = outer;
    if (!this.take(/^\)/))
      throw new SyntaxError("a ) is missing");
    return body;
  }

  group() {
    let match;
    if (this.take(/^\?#[^)]*\)/))
      return "";
    if ((match = this.take(/^\?([imsx]*)(?:-([imsx]*))?([:)])/))) {
      const cleared = match[2] || "", flags = [...this.flags + match[1]].filter(flag => !cleared.includes(flag)).join("");
      if (match[3] === ":")
        return `(?:${this.groupBody(flags)})`;
      this.flags = flags;
      return "";
    }
    if ((match = this.take(/^\?<?[=!]/)))
      return `(${match[0]}${this.groupBody()})`;
    if (this.take(/^\?>/))
      return this.atomic(this.groupBody());
    match = this.take(/^\?(?:P?<|')(\w+)[>']/);
    if (!match && /^[?*]/.test(this.rest))
      throw new SyntaxError(`(${this.rest.slice(0, 2)} is not understood`);
    return `(?<group${this.groups.push(match ? match[1] : "")}>${this.groupBody()})`;
  }

  /** @param {string} name or number */
  reference(name) {
    const number = Number(name) || this.groups.indexOf(name) + 1;
    if (!number || number > this.groups.length)
      throw new SyntaxError(`there is no group ${name}`);
    return `\\k<group${number}>`;
  }

  item() {
    let match;
    if (this.flags.includes("x") && this.take(/^(?:[\t-\r ]+|#.*)/))
      return "";
    if ((match = this.take(/^(?:\\([1-9])|\\[kg][<{'](\w+)[>}']|\(\?P=(\w+)\))/)))
      return this.reference(match[1] || match[2] || match[3]);
    if ((match = this.take(/^\\([AGzZbBKE])/)))
      return ANCHORS[match[1]];
    if ((match = this.take(/^\\Q([^]*?)(?:\\E|$)/)))
      return this.literal(match[1]);
    // These two, and [^] below, are JavaScript's own.
    if ((match = this.take(/^\\u(?:([\da-fA-F]{4})|\{([\da-fA-F]{1,5})\})/)))
      return `(?:${this.literal(toBytes(String.fromCodePoint(parseInt(match[1] || match[2], 16))))})`;
    if (this.take(/^(?:\.|\\N|\[\^\](?!.*\]))/))
      return "[^]";
    if ((match = this.take(/^[$^]/)))
      return match[0];
    if (this.take(/^\(/))
      return this.group();
    if (this.take(/^[*+?]/))
      throw new SyntaxError("there is nothing to repeat");
    return this.take(/^\[/) ? this.bracketedClass() : this.oneOf(this.member());
  }

  /**
   * Up to a `)` or the end.
   * @returns {string}
   */
  alternatives() {
    let result = "";
    while (this.rest && this.rest[0] !== ")") {
      if (this.take(/^\|/)) {
        result += "|";
        continue;
      }
      const item = this.item(), repeat = item && this.take(/^([*+?]|\{\d+(?:,\d*)?\})([+?]?)/);
      result += !repeat ? item : repeat[2] === "+" ? this.atomic(item + repeat[1]) : item + repeat[0];
    }
    return result;
  }
}

/**
 * The result is to be tried on toBytes() of a name. Throws a SyntaxError that says what is wrong.
 * @param {string} pattern
 */
export function compilePattern(pattern) {
  const translator = new PatternTranslator(toBytes(pattern)), translated = translator.alternatives();
  if (translator.rest)
    throw new SyntaxError("a ( is missing");
  try {
    return new RegExp(translated);
  } catch (error) {
    throw new SyntaxError("a repetition is not valid");
  }
}
