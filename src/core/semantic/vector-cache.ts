import { createHash } from "node:crypto";
import { appendFileSync, readFileSync, statSync, truncateSync } from "node:fs";
import { crc32 } from "node:zlib";
import { withLock } from "../system/disk";
import { type Vector, vectorFrom } from "./vectors";

const CHECK_BYTES = 4;
const KEY_BYTES = 16;

/**
 * Vectors by the text that they stand for, in one file that all projects share. A record is a checksum, the start of
 * the text's SHA-256 and the vector. Records are only appended, and a damaged one counts as absent.
 */
export class VectorCache {
  private readonly stored = new Map<string, Buffer>();
  private readonly found = new Map<string, Vector>();
  private readonly recordBytes: number;
  private bytesRead = 0;

  constructor(
    private readonly file: string,
    width: number,
  ) {
    this.recordBytes = CHECK_BYTES + KEY_BYTES + width;
  }

  get(text: string): Vector | undefined {
    if (!this.found.has(text)) {
      const steps = this.stored.get(keyOf(text).toString("hex"));
      if (steps) this.found.set(text, vectorFrom(new Int8Array(steps)));
    }
    return this.found.get(text);
  }

  /** The vectors serve this process even if they cannot be saved. */
  async add(texts: readonly string[], vectors: readonly Vector[]): Promise<void> {
    const records = texts.flatMap((text, position) => {
      this.found.set(text, vectors[position]!);
      const content = Buffer.concat([keyOf(text), new Uint8Array(vectors[position]!.steps)]);
      const check = Buffer.alloc(CHECK_BYTES);
      check.writeUInt32LE(crc32(content));
      return [check, content];
    });
    await withLock(this.file, () => {
      // A writer that was killed may have left part of a record, which would shift all later ones.
      const size = this.size();
      if (size % this.recordBytes > 0) truncateSync(this.file, size - (size % this.recordBytes));
      appendFileSync(this.file, Buffer.concat(records));
    });
  }

  /** Takes in what other processes have added. */
  refresh(): void {
    const size = this.size();
    if (size === this.bytesRead || size === 0) return;
    const bytes = readFileSync(this.file);
    this.bytesRead = bytes.length;
    for (let at = 0; at + this.recordBytes <= bytes.length; at += this.recordBytes) {
      const content = bytes.subarray(at + CHECK_BYTES, at + this.recordBytes);
      if (crc32(content) !== bytes.readUInt32LE(at)) continue;
      this.stored.set(content.toString("hex", 0, KEY_BYTES), content.subarray(KEY_BYTES));
    }
  }

  private size(): number {
    return statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
  }
}

function keyOf(text: string): Buffer {
  return createHash("sha256").update(text).digest().subarray(0, KEY_BYTES);
}
