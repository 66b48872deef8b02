const SLOTS = 1 << 17;
const LONGEST_REMEMBERED = 40;

/** Letters and digits, and the signs of C++ and C#. */
const IS_IN_CHUNK = Uint8Array.from({ length: 0x80 }, (_, code) =>
  Number(/[A-Za-z0-9+#]/.test(String.fromCharCode(code))),
);

/**
 * A large library is over ten million words, and few of them are new. This cuts text into rough chunks without making
 * a string of each, and has a chunk analysed only if it is not among those met lately. Its memory is fixed.
 */
export class ChunkCache<T> {
  /** Two independent hashes stand for a chunk. The first also chooses its slot. */
  private readonly hashes = new Int32Array(2 * SLOTS);
  private readonly results = new Array<T[] | undefined>(SLOTS);

  constructor(private readonly analyse: (chunk: string) => T[]) {}

  /** The analyses of each chunk of `text`, end to end. */
  flatMap(text: string): T[] {
    const bytes = Buffer.from(text, "utf16le");
    const codes = new Uint16Array(bytes.buffer, bytes.byteOffset, text.length);
    const { hashes, results } = this;
    const all: T[] = [];
    for (let end = 0; end < codes.length; end++) {
      const start = end;
      let first = 0x11c9dc5;
      let second = 0;
      for (; end < codes.length && isInChunk(codes, end); end++) {
        first = Math.imul(first ^ codes[end]!, 0x01000193);
        second = (Math.imul(second, 0x9e3779b1) + codes[end]!) | 0;
      }
      if (end === start) continue;
      const slot = (first ^ (first >>> 15)) & (SLOTS - 1);
      let result = hashes[2 * slot] === first && hashes[2 * slot + 1] === second ? results[slot] : undefined;
      if (!result) {
        // A slice of the text would keep all of it alive.
        result = this.analyse(bytes.toString("utf16le", 2 * start, 2 * end));
        if (end - start <= LONGEST_REMEMBERED) {
          hashes[2 * slot] = first;
          hashes[2 * slot + 1] = second;
          results[slot] = result;
        }
      }
      for (const item of result) all.push(item);
    }
    return all;
  }
}

function isInChunk(codes: Uint16Array, at: number): boolean {
  const code = codes[at]!;
  // Dashes, quotes, arrows and box drawing lie between these two.
  if (code >= 0x80) return code < 0x2000 || code >= 0x2c00;
  // A dot stays only where it may begin ".NET".
  return IS_IN_CHUNK[code] === 1 || (code === 0x2e && at + 1 < codes.length && (codes[at + 1]! | 0x20) === 0x6e);
}
