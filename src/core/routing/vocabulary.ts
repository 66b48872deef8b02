/** Decides only where a chunk is kept, so that no text can be written to crowd one place. */
const SEED = Math.floor(Math.random() * 2 ** 30);
const FIRST_SLOTS = 1 << 12;
/** Two independent hashes, which stand for a chunk; then the numbers of its first word and of the one after its last. */
const SLOT_SIZE = 4;

const DOT = 0x2e;
const LOWER_N = 0x6e;
const LOWER_CASE_BIT = 0x20;

/**
 * By UTF-16 code: letters and digits, and the signs of C++ and C#. Outside ASCII it has everything but the range that
 * holds dashes, quotes, arrows and box drawing.
 */
const IS_IN_CHUNK = new Uint8Array(0x10000).fill(1, 0x80).fill(0, 0x2000, 0x2c00);
for (const range of ["AZ", "az", "09", "++", "##"]) IS_IN_CHUNK.fill(1, range.charCodeAt(0), range.charCodeAt(1) + 1);

/**
 * A large library is over ten million words, and few of them are new. This cuts text into rough chunks without making
 * a string of each, has each distinct chunk analysed once, and gives its words as numbers.
 */
export class Vocabulary {
  private words = 0;
  private slots = new Int32Array(FIRST_SLOTS * SLOT_SIZE);
  private chunks = 0;
  private numbers = new Int32Array(1024);

  /** `analyse` keeps the words of a new chunk under the next numbers, and returns how many it has kept in all. */
  constructor(
    private readonly capacity: number,
    private readonly analyse: (chunk: string) => number,
  ) {}

  /** Its owner then starts a new one, which bounds the memory of a process that stays up. */
  get isFull(): boolean {
    return Math.max(this.chunks, this.words) > this.capacity;
  }

  /** The number of each word of `text`, in order. The next call overwrites them. */
  numbersIn(text: string): Int32Array {
    const bytes = Buffer.from(text, "utf16le");
    const codes = new Uint16Array(bytes.buffer, bytes.byteOffset, text.length);
    let count = 0;
    const { length } = codes;
    const isInChunk = IS_IN_CHUNK;
    for (let end = 0; end < length; end++) {
      const start = end;
      let first = SEED;
      let second = 0;
      for (; end < length; end++) {
        const code = codes[end]!;
        if (isInChunk[code] === 0 && !(code === DOT && mayBeginDotNet(codes, end))) break;
        first = Math.imul(first ^ code, 0x01000193);
        second = (Math.imul(second, 0x9e3779b1) + code) | 0;
      }
      if (end === start) continue;
      // A first hash of 0 marks a free slot.
      first |= 1;
      let slot = slotOf(this.slots, first, second);
      // A slice of the text would keep all of it alive.
      if (this.slots[slot] === 0) slot = this.learn(bytes.toString("utf16le", 2 * start, 2 * end), first, second);
      for (let number = this.slots[slot + 2]!; number < this.slots[slot + 3]!; number++) {
        if (count === this.numbers.length) this.numbers = doubled(this.numbers);
        this.numbers[count++] = number;
      }
    }
    return this.numbers.subarray(0, count);
  }

  private learn(chunk: string, first: number, second: number): number {
    if (2 * SLOT_SIZE * ++this.chunks > this.slots.length) {
      const old = this.slots;
      this.slots = new Int32Array(2 * old.length);
      for (let at = 0; at < old.length; at += SLOT_SIZE) {
        if (old[at] !== 0) this.slots.set(old.subarray(at, at + SLOT_SIZE), slotOf(this.slots, old[at]!, old[at + 1]!));
      }
    }
    const [slot, from] = [slotOf(this.slots, first, second), this.words];
    this.words = this.analyse(chunk);
    this.slots.set([first, second, from, this.words], slot);
    return slot;
  }
}

export function doubled(numbers: Int32Array): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(2 * numbers.length);
  larger.set(numbers);
  return larger;
}

/** Where the chunk with these hashes is, or else where it belongs. */
function slotOf(slots: Int32Array, first: number, second: number): number {
  const mask = slots.length - SLOT_SIZE;
  let slot = ((first ^ (first >>> 15)) * SLOT_SIZE) & mask;
  while (slots[slot] !== 0 && (slots[slot] !== first || slots[slot + 1] !== second)) slot = (slot + SLOT_SIZE) & mask;
  return slot;
}

function mayBeginDotNet(codes: Uint16Array, at: number): boolean {
  return at + 1 < codes.length && (codes[at + 1]! | LOWER_CASE_BIT) === LOWER_N;
}
