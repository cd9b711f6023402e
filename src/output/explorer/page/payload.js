// Unpacks the columns that explorer_columns.h describes.

/** Reads varints, and runs of bytes that follow their length. */
class ByteReader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  number() {
    let number = 0, scale = 1, byte;
    while ((byte = this.bytes[this.at++]) > 127) {
      number += (byte - 128) * scale;
      scale *= 128;
    }
    return number + byte * scale;
  }

  run() {
    const length = this.number();
    return this.bytes.subarray(this.at, this.at += length);
  }

  allRuns() {
    const runs = [];
    while (this.at < this.bytes.length)
      runs.push(this.run());
    return runs;
  }
}

export class Payload {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    const runs = new ByteReader(bytes).allRuns();
    /** @type {Record<string, Uint8Array>} */
    this.columns = {};
    for (let i = 0; i < runs.length; i += 2)
      this.columns[new TextDecoder().decode(runs[i])] = runs[i + 1];
  }

  /** @param {string} name */
  json(name) {
    return JSON.parse(new TextDecoder().decode(this.columns[name]));
  }

  /** @param {string} name */
  texts(name) {
    return new ByteReader(this.columns[name]).allRuns();
  }

  /**
   * @template {Int32Array | Float64Array} T
   * @param {string} name
   * @param {new (length: number) => T} Type
   * @param {boolean} areSteps each is stored as its distance from the one before
   */
  numbers(name, Type, areSteps = false) {
    const bytes = this.columns[name], reader = new ByteReader(bytes);
    let count = 0;
    for (let i = 0; i < bytes.length; i++)
      count += 1 - (bytes[i] >> 7);

    const numbers = new Type(count);
    for (let i = 0, previous = 0; i < count; i++)
      numbers[i] = previous = reader.number() + (areSteps ? previous : 0);
    return numbers;
  }
}

/**
 * Fails if the data is damaged, as gzip has a checksum.
 * @param {string} base64
 */
export async function unpackPayload(base64) {
  const text = atob(base64), packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++)
    packed[i] = text.charCodeAt(i);

  // @ts-ignore: TypeScript 4 does not know DecompressionStream.
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Payload(new Uint8Array(await new Response(stream).arrayBuffer()));
}
