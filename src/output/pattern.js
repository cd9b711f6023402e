// Search patterns for the SVG and the explorer. They take PCRE2's syntax, as foldstack's options do, and like those
// they match bytes. This module rewrites such a pattern as one of JavaScript. What it cannot rewrite so that it
// matches the same names, such as recursion, it refuses. JavaScript's own forms are taken where PCRE2 has no use for them.

/** @type {Record<string, string>} */
const BYTE_CLASSES = {
  alnum: "0-9A-Za-z", alpha: "A-Za-z", ascii: "\\x00-\\x7f", blank: "\\t ", cntrl: "\\x00-\\x1f\\x7f", digit: "0-9",
  graph: "!-~", lower: "a-z", print: " -~", punct: "!-/:-@\\[-`{-~", space: "\\t-\\r ", upper: "A-Z", word: "\\w",
  xdigit: "0-9A-Fa-f",
};
/** @type {Record<string, string>} */
const ESCAPED_CLASSES = { d: "0-9", w: "\\w", s: "\\t-\\r ", h: "\\t \\xa0", v: "\\n-\\r\\x85" };
/** @type {Record<string, number>} */
const ESCAPED_BYTES = { a: 7, b: 8, t: 9, n: 10, f: 12, r: 13, e: 27 };
/** @type {Record<string, string>} */
const ANCHORS = { A: "^", G: "^", z: "$", Z: "$", b: "\\b", B: "\\B", K: "" };
const ALL_BYTES = Array.from({ length: 256 }, (_, byte) => byte);
const REPETITION = /^(?:[*+?]|\{(\d+)(?:,(\d*))?\})/;

/**
 * Text as a string with one character for each byte of its UTF-8.
 * @param {string} text
 */
export function toBytes(text) {
  return /^[ -~]*$/.test(text) ? text : Array.from(new TextEncoder().encode(text), byte => String.fromCharCode(byte)).join("");
}

/**
 * @param {string} members as between the brackets of a class
 * @param {boolean} isNegated
 */
function bytesOfClass(members, isNegated) {
  const member = new RegExp(`[${members}]`, "u");
  return ALL_BYTES.filter(byte => member.test(String.fromCharCode(byte)) !== isNegated);
}

/** @param {number} byte */
function checkedByte(byte) {
  if (byte > 255)
    throw new SyntaxError("a pattern matches bytes, so no code is above 255");
  return [byte];
}

class PatternTranslator {
  /**
   * @param {string} bytes
   * @param {string} flags
   */
  constructor(bytes, flags) {
    this.rest = bytes;
    this.flags = flags;
    this.isQuoting = false;
    this.isBehind = false;
    /** @type {string[]} The name of each capturing group, or "". */
    this.groups = [];
    /** @type {number[]} The groups that must have matched by now. To JavaScript, any other refers to empty text. */
    this.certainGroups = [];
    this.atomicCount = 0;
    // A reference can ignore case only if the whole pattern does.
    this.needsCase = this.needsNoCase = false;
  }

  /** @param {RegExp} start */
  take(start) {
    const match = start.exec(this.rest);
    if (match)
      this.rest = this.rest.slice(match[0].length);
    return match;
  }

  /**
   * The same, but never within \Q and \E.
   * @param {RegExp} start
   */
  takeSyntax(start) {
    return this.isQuoting ? null : this.take(start);
  }

  /** Passes what stands for nothing, even before a repetition. */
  skipFillers(isInClass = false) {
    for (;;) {
      if (this.take(/^\\E/))
        this.isQuoting = false;
      else if (this.takeSyntax(/^\\Q/))
        this.isQuoting = true;
      else if (isInClass || !(this.takeSyntax(/^\(\?#[^)]*\)/) || (this.flags.includes("x") && this.takeSyntax(/^(?:[\t-\r \x85]|#.*)/))))
        return;
    }
  }

  /**
   * Letters get both cases here, as a flag may hold for only a part.
   * @param {number[]} bytes
   */
  withCases(bytes) {
    const letters = this.flags.includes("i") ? bytes.filter(byte => /[A-Za-z]/.test(String.fromCharCode(byte))) : [];
    return [...bytes, ...letters.map(byte => byte ^ 32)];
  }

  /** @param {number[]} bytes */
  oneOf(bytes, isNegated = false) {
    this.needsCase = this.needsCase || bytes.some(byte => /[A-Za-z]/.test(String.fromCharCode(byte)) && !bytes.includes(byte ^ 32));
    return `[${isNegated ? "^" : ""}${bytes.map(byte => "\\x" + byte.toString(16).padStart(2, "0")).join("")}]`;
  }

  /**
   * JavaScript has no atomic groups, but never goes back into a look-ahead. PCRE2 looks behind only by a fixed
   * length, where going back changes nothing.
   * @param {string} inner
   */
  atomic(inner) {
    const name = `atomic${this.atomicCount++}`;
    return this.isBehind ? `(?:${inner})` : `(?:(?=(?<${name}>${inner}))\\k<${name}>)`;
  }

  /** The bytes of an escape such as \d, if one is next. A property sees each byte as Latin-1, as PCRE2 does. */
  escapedClass() {
    let match;
    if ((match = this.takeSyntax(/^\\([dwshv])/i)))
      return bytesOfClass(ESCAPED_CLASSES[match[1].toLowerCase()], match[1] < "a");
    if ((match = this.takeSyntax(/^\\([pP])(?:([CLMNPSZ])|\{(\^?)(Any|[CLMNPSZ]|L[lu]|N[do]|P[cdeos]|S[ckmo]|Zs|Cc)\})/)))
      return bytesOfClass(`\\p{${match[2] || match[4]}}`, (match[1] === "P") !== Boolean(match[3]));
    return null;
  }

  /** The byte that one character or escape stands for, in a list. */
  character() {
    let match;
    if ((match = this.isQuoting ? this.take(/^([^])/) : this.take(/^(?:\\([^A-Za-z0-7])|([^\\]))/)))
      return [(match[1] || match[2]).charCodeAt(0)];
    if ((match = this.take(/^\\x(?:\{([\da-fA-F]+)\}|([\da-fA-F]{1,2}))/)))
      return checkedByte(parseInt(match[1] || match[2], 16));
    if ((match = this.take(/^\\(?:([0-7]{1,3})|o\{([0-7]+)\})/)))
      return checkedByte(parseInt(match[1] || match[2], 8));
    if ((match = this.take(/^\\u00([0-7][\da-fA-F])/)))
      return [parseInt(match[1], 16)];
    if ((match = this.take(/^\\c([ -~])/)))
      return [match[1].toUpperCase().charCodeAt(0) ^ 64];
    if ((match = this.take(/^\\([abtnfre])/)))
      return [ESCAPED_BYTES[match[1]]];
    throw new SyntaxError(this.rest ? `${this.rest.slice(0, 2)} is not understood` : "a ] is missing");
  }

  namedClass() {
    const match = this.takeSyntax(/^\[:(\^?)(\w+):\]/);
    if (!match)
      return null;
    if (!Object.prototype.hasOwnProperty.call(BYTE_CLASSES, match[2]))
      throw new SyntaxError(`there is no class [:${match[2]}:]`);
    const hasNoCase = this.flags.includes("i") && (match[2] === "lower" || match[2] === "upper");
    return bytesOfClass(BYTE_CLASSES[hasNoCase ? "alpha" : match[2]], Boolean(match[1]));
  }

  /** A character or a range of them. As in JavaScript, a `-` beside a class is itself. */
  range() {
    const [first] = this.character();
    this.skipFillers(true);
    if (!this.takeSyntax(/^-(?!(?:\\E|\\Q\\E)*\]|\\[dwsDWS])/))
      return [first];
    this.skipFillers(true);

    const [last] = this.character();
    if (last < first)
      throw new SyntaxError("a range is out of order");
    return ALL_BYTES.slice(first, last + 1);
  }

  bracketedClass() {
    this.skipFillers(true);

    const isNegated = Boolean(this.takeSyntax(/^\^/)), bytes = [];
    this.skipFillers(true);
    do {
      bytes.push(...this.namedClass() || this.escapedClass() || this.withCases(this.range()));
      this.skipFillers(true);
    } while (!this.takeSyntax(/^\]/));
    return this.oneOf(bytes, isNegated);
  }

  /** What follows the start of a group, and its end. */
  groupBody(flags = this.flags, isBehind = this.isBehind) {
    const outer = { flags: this.flags, isBehind: this.isBehind };
    Object.assign(this, { flags, isBehind });
    const body = this.alternatives();
    Object.assign(this, outer);
    if (!this.take(/^\)/))
      throw new SyntaxError("a ) is missing");
    return body;
  }

  /** @param {string} start such as `?<!` */
  lookAround(start) {
    const certain = this.certainGroups.length, body = this.groupBody(this.flags, start.includes("<"));
    if (start.includes("!"))
      this.certainGroups.length = certain;
    return `(?:(${start}${body}))`;
  }

  group() {
    let match;
    if ((match = this.take(/^\?(?![^:)]*xx)(\^?)([imnsxU]*)(?:-([imnsxU]*))?([:)])/))) {
      const cleared = match[3] || "", kept = match[1] ? this.flags.replace(/[^U]/g, "") : this.flags;
      const flags = [...kept + match[2]].filter(flag => !cleared.includes(flag)).join("");
      if (match[4] === ":")
        return `(?:${this.groupBody(flags)})`;
      this.flags = flags;
      return "";
    }
    if ((match = this.take(/^\?<?[=!]/)))
      return this.lookAround(match[0]);
    if (this.take(/^\?>/))
      return this.atomic(this.groupBody());
    match = this.take(/^\?(?:P?<([A-Za-z_]\w*)>|'([A-Za-z_]\w*)')/);
    if (!match && /^[?*]/.test(this.rest))
      throw new SyntaxError(`(${this.rest.slice(0, 2)} is not understood`);
    if (!match && this.flags.includes("n"))
      return `(?:${this.groupBody()})`;

    const number = this.groups.push(match ? match[1] || match[2] : ""), body = this.groupBody();
    this.certainGroups.push(number);
    return `(?<group${number}>${body})`;
  }

  /** @param {string} name or number, which counts back if it is negative */
  reference(name) {
    const number = Number(name) < 0 ? this.groups.length + 1 + Number(name) : Number(name) || this.groups.indexOf(name) + 1;
    if (!this.certainGroups.includes(number) || this.isBehind)
      throw new SyntaxError(`group ${name} must have matched before it is referred to`);
    this[this.flags.includes("i") ? "needsNoCase" : "needsCase"] = true;
    return `\\k<group${number}>`;
  }

  /** Otherwise it is the code of a character. */
  startsWithNumberedReference() {
    const match = /^\\([1-9]\d*)/.exec(this.rest);
    return Boolean(match && (Number(match[1]) < 10 || match[1] >= "8" || Number(match[1]) <= this.groups.length));
  }

  item() {
    let match;
    if (this.isQuoting)
      return this.oneOf(this.withCases(this.character()));
    if ((match = this.startsWithNumberedReference() ? this.take(/^\\(\d+)/) :
      this.take(/^(?:\\k[<{'](\w+)[>}']|\\g\{(-?\w+)\}|\\g(-?\d+)|\(\?P=(\w+)\))/)))
      return this.reference(match.slice(1).join(""));
    if ((match = this.take(/^\\([AGzZbBK])/)))
      return ANCHORS[match[1]];
    if ((match = this.take(/^\[\[:([<>]):\]\]/)))
      return match[1] === "<" ? "\\b(?:(?=\\w))" : "\\b(?:(?<=\\w))";
    // These two, and [^] below, are JavaScript's own.
    if ((match = this.take(/^(?:\\u[\da-fA-F]{4})+|^\\u\{([\da-fA-F]{1,5})\}/))) {
      const text = match[1] ? String.fromCodePoint(parseInt(match[1], 16)) : JSON.parse(`"${match[0]}"`);
      const last = [...text].pop(), literal = (/** @type {string} */ part) =>
        toBytes(part).split("").map(byte => this.oneOf(this.withCases([byte.charCodeAt(0)]))).join("");
      return `${literal(text.slice(0, -last.length))}(?:${literal(last)})`;
    }
    if (this.take(/^(?:\.|\\[NC]|\[\^\](?!.*\]))/))
      return "[^]";
    if (this.take(/^\\R/))
      return this.oneOf(bytesOfClass(ESCAPED_CLASSES.v, false));
    if ((match = this.take(/^[$^]/)))
      return match[0];
    if (this.take(/^\(/))
      return this.group();
    if (REPETITION.test(this.rest))
      throw new SyntaxError("there is nothing to repeat");
    return this.take(/^\[/) ? this.bracketedClass() : this.oneOf(this.escapedClass() || this.withCases(this.character()));
  }

  repeatedItem() {
    const certain = this.certainGroups.length, item = this.item();
    this.skipFillers();

    const repeat = item && this.takeSyntax(REPETITION);
    if (!repeat)
      return item;
    if (/^[*?]/.test(repeat[0]) || Number(repeat[1]) === 0)
      this.certainGroups.length = certain;
    this.skipFillers();
    if (this.takeSyntax(/^\+/))
      return this.atomic(item + repeat[0]);
    return item + repeat[0] + (Boolean(this.takeSyntax(/^\?/)) !== this.flags.includes("U") ? "?" : "");
  }

  /**
   * Up to a `)` or the end.
   * @returns {string}
   */
  alternatives() {
    const certain = this.certainGroups.length, parts = [""];
    for (this.skipFillers(); this.rest && (this.isQuoting || this.rest[0] !== ")"); this.skipFillers()) {
      if (this.takeSyntax(/^\|/)) {
        parts.push("");
        this.certainGroups.length = certain;
      } else {
        parts[parts.length - 1] += this.repeatedItem();
      }
    }
    if (parts.length > 1)
      this.certainGroups.length = certain;
    return parts.join("|");
  }
}

/**
 * The result is to be tried on toBytes() of a name. Throws a SyntaxError that says what is wrong.
 * @param {string} pattern
 */
export function compilePattern(pattern, ignoresCase = false) {
  const translator = new PatternTranslator(toBytes(pattern), ignoresCase ? "i" : ""), translated = translator.alternatives();
  if (translator.rest)
    throw new SyntaxError("a ( is missing");
  if (translator.needsCase && translator.needsNoCase)
    throw new SyntaxError("a reference can ignore case only if the whole pattern does");
  try {
    return new RegExp(translated, translator.needsNoCase ? "i" : "");
  } catch (error) {
    throw new SyntaxError("a repetition is not valid");
  }
}
