import { crc32 } from "node:zlib";
import type { SkillSummary } from "../skills/skill";
import type { Weighed } from "./weigh";

/** A row's number fits in a byte. */
export const SEGMENT_ROWS = 256;

export interface Row extends SkillSummary {
  file: string;
  stamp: string;
}

/** Where one term occurs, among skills that are known by their position. */
export interface Spread {
  /** Each skill's mark, or 0 where it lacks the term. */
  marks: Uint16Array;
  /** The skills that have it. */
  holders: number[];
}

/** A checksum, then the number of terms, postings, rows and words. */
const HEADER_BYTES = 20;

/**
 * An inverted index of up to 256 skills, which never changes. Its tables are views of the bytes as they were stored,
 * and only the rows are parsed.
 */
export class Segment {
  readonly rows: Row[];
  private readonly tables: Tables;

  constructor(readonly bytes: Buffer) {
    this.tables = tablesOf(bytes);
    this.rows = JSON.parse(bytes.toString("latin1", this.tables.end)) as Row[];
  }

  static isIntact(bytes: Buffer): boolean {
    return bytes.length > HEADER_BYTES && bytes.readUInt32LE(0) === crc32(bytes.subarray(4));
  }

  /** Enters each row that has `key` in `spread`, under `positions[row]`, unless that is -1. */
  copyMarks(key: number, positions: Int32Array, { marks, holders }: Spread): void {
    const { postingStarts, postingRows, postingMarks } = this.tables;
    const term = this.find(key);
    if (term === -1) return;
    for (let at = postingStarts[term]!; at < postingStarts[term + 1]!; at++) {
      const position = positions[postingRows[at]!]!;
      if (position === -1) continue;
      marks[position] = postingMarks[at]!;
      holders.push(position);
    }
  }

  has(key: number): boolean {
    return this.find(key) !== -1;
  }

  wordingOf(row: number): Uint16Array {
    const { wording, wordingStarts } = this.tables;
    return wording.subarray(wordingStarts[row], wordingStarts[row + 1]);
  }

  private find(key: number): number {
    const { keys } = this.tables;
    let low = 0;
    for (let high = keys.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (keys[middle]! < key) low = middle + 1;
      else high = middle;
    }
    return keys[low] === key ? low : -1;
  }
}

export class SegmentWriter {
  private readonly rows: Row[] = [];
  private readonly skills: Weighed[] = [];

  add(row: Row, weighed: Weighed): void {
    this.rows.push(row);
    this.skills.push(weighed);
  }

  finish(): Buffer<ArrayBuffer> {
    // JSON that is all ASCII is read back several times faster.
    const json = JSON.stringify(this.rows).replace(
      /[\u0080-\uffff]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    const sorted = this.sortedPostings();
    const startsTerm = (at: number): boolean => sorted[2 * at + 1] !== sorted[2 * at - 1];
    const words = this.skills.reduce((sum, { wording }) => sum + wording.length, 0);
    const [postings, rows] = [sorted.length / 2, this.rows.length];
    let terms = 0;
    for (let at = 0; at < postings; at++) if (startsTerm(at)) terms++;
    const bytes = Buffer.alloc(HEADER_BYTES + 4 * (2 * terms + rows + 2) + 3 * postings + 2 * words + json.length);
    [terms, postings, rows, words].forEach((count, at) => bytes.writeUInt32LE(count, 4 + 4 * at));
    const tables = tablesOf(bytes);
    for (let at = 0, term = 0; at < postings; at++) {
      if (startsTerm(at)) tables.keys[term++] = sorted[2 * at + 1]!;
      tables.postingRows[at] = sorted[2 * at]! >> 16;
      tables.postingMarks[at] = sorted[2 * at]! & 0xffff;
      tables.postingStarts[term] = at + 1;
    }
    this.skills.forEach(({ wording }, row) => {
      tables.wording.set(wording, tables.wordingStarts[row]);
      tables.wordingStarts[row + 1] = tables.wordingStarts[row]! + wording.length;
    });
    bytes.write(json, tables.end, "latin1");
    bytes.writeUInt32LE(crc32(bytes.subarray(4)), 0);
    return bytes;
  }

  /** Pairs of a row with its mark, and a key. Read as one little-endian number, a pair sorts by key and then by row. */
  private sortedPostings(): Uint32Array {
    const pairs = new Uint32Array(this.skills.reduce((sum, { marks }) => sum + marks.length, 0));
    let next = 0;
    this.skills.forEach(({ marks }, row) => {
      for (let at = 0; at < marks.length; at += 2) {
        pairs[next++] = (row << 16) | marks[at + 1]!;
        pairs[next++] = marks[at]!;
      }
    });
    new BigUint64Array(pairs.buffer).sort();
    return pairs;
  }
}

interface Tables {
  keys: Uint32Array;
  postingStarts: Uint32Array;
  wordingStarts: Uint32Array;
  wording: Uint16Array;
  postingMarks: Uint16Array;
  postingRows: Uint8Array;
  /** Where the tables end and the rows begin. */
  end: number;
}

/** The widest tables come first, which keeps each one aligned. */
function tablesOf(bytes: Buffer): Tables {
  const count = (at: number): number => bytes.readUInt32LE(4 + 4 * at);
  const [terms, postings, rows, words] = [count(0), count(1), count(2), count(3)];
  let end = HEADER_BYTES;
  function take<Table extends ArrayBufferView>(
    Kind: new (buffer: ArrayBuffer, offset: number, length: number) => Table,
    length: number,
  ): Table {
    const table = new Kind(bytes.buffer as ArrayBuffer, bytes.byteOffset + end, length);
    end += table.byteLength;
    return table;
  }
  return {
    keys: take(Uint32Array, terms),
    postingStarts: take(Uint32Array, terms + 1),
    wordingStarts: take(Uint32Array, rows + 1),
    wording: take(Uint16Array, words),
    postingMarks: take(Uint16Array, postings),
    postingRows: take(Uint8Array, postings),
    end,
  };
}
