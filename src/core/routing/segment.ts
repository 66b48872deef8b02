import type { Weighed } from "./weigh";

/** A row's number fits in a byte. */
export const SEGMENT_ROWS = 256;

/** What a row of the index was made from. */
export interface IndexedFile {
  file: string;
  /** Changes whenever the file does. */
  stamp: string;
}

/** Where one term occurs, among skills that are known by their position. */
export interface PostingList {
  /** Each skill's impact (the packed weights of its posting; see weigh.ts), or 0 where it lacks the term. */
  impacts: Uint32Array;
  /** The skills that have it. */
  holders: number[];
}

/** Reads `length` bytes of a segment's file, from `offset` on. */
export type ReadPart = (offset: number, length: number) => Buffer;

/** A checksum, then the number of terms, postings, rows and words. */
export const HEADER_BYTES = 20;
/** Two for the impact, and one for the row. */
const POSTING_BYTES = 3;

/**
 * An inverted index of up to 256 skills, which never changes. It is searched in the bytes as they were stored, and only
 * the rows are parsed.
 */
export class Segment {
  /** Where it is stored, if it is. */
  path: string | undefined;
  private parsedRows: IndexedFile[] | undefined;
  private readonly layout: Layout;
  private readonly directory: Directory;

  /** With `read`, `bytes` need hold only the header, and each other part is read when it is used. */
  constructor(
    readonly bytes: Buffer,
    private readonly read: ReadPart = (offset, length) => bytes.subarray(offset, offset + length),
  ) {
    this.layout = layoutOf(bytes);
    this.directory = directoryOf(read(HEADER_BYTES, this.layout.wording - HEADER_BYTES), this.layout);
  }

  get size(): number {
    return this.layout.rows;
  }

  get rows(): IndexedFile[] {
    return (this.parsedRows ??= JSON.parse(
      this.jsonText(0, this.directory.rowStarts[this.size]! + 1),
    ) as IndexedFile[]);
  }

  /** Parses just one row, which starts with the "[" or "," before it. */
  rowAt(row: number): IndexedFile {
    const { rowStarts } = this.directory;
    return JSON.parse(this.jsonText(rowStarts[row]! + 1, rowStarts[row + 1]!)) as IndexedFile;
  }

  static isIntact(bytes: Buffer): boolean {
    return bytes.length > HEADER_BYTES && bytes.readUInt32LE(0) === checksumOf(bytes);
  }

  /** Enters each row that has `key` in `postings`, under `positions[row]`, unless that is -1. */
  copyPostings(key: number, positions: Int32Array, { impacts, holders }: PostingList): void {
    const term = this.find(key);
    if (term === -1) return;
    const { postingStarts } = this.directory;
    const length = POSTING_BYTES * (postingStarts[term + 1]! - postingStarts[term]!);
    const postings = this.read(this.layout.postings + POSTING_BYTES * postingStarts[term]!, length);
    for (let at = 0; at < length; at += POSTING_BYTES) {
      const position = positions[postings[at + 2]!]!;
      if (position === -1) continue;
      impacts[position] = postings[at]! | (postings[at + 1]! << 8);
      holders.push(position);
    }
  }

  has(key: number): boolean {
    return this.find(key) !== -1;
  }

  wordingOf(row: number): Uint16Array {
    const { wordingStarts } = this.directory;
    const words = wordingStarts[row + 1]! - wordingStarts[row]!;
    const { buffer, byteOffset } = this.read(this.layout.wording + 2 * wordingStarts[row]!, 2 * words);
    return new Uint16Array(buffer, byteOffset, words);
  }

  private jsonText(start: number, end: number): string {
    return this.read(this.layout.json + start, end - start).toString("latin1");
  }

  private find(key: number): number {
    const { keys } = this.directory;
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
  private readonly rows: IndexedFile[] = [];
  private readonly skills: Weighed[] = [];

  add(row: IndexedFile, weighed: Weighed): void {
    this.rows.push(row);
    this.skills.push(weighed);
  }

  finish(): Buffer<ArrayBuffer> {
    const rowTexts = this.rows.map(asciiJson);
    const json = `[${rowTexts.join(",")}]`;
    const sorted = this.sortedPostings();
    const startsTerm = (at: number): boolean => sorted[2 * at + 1] !== sorted[2 * at - 1];
    const words = this.skills.reduce((sum, { wording }) => sum + wording.length, 0);
    const [postings, rows] = [sorted.length / 2, this.rows.length];
    let terms = 0;
    for (let at = 0; at < postings; at++) if (startsTerm(at)) terms++;
    const header = Buffer.from(Uint32Array.of(0, terms, postings, rows, words).buffer);
    const layout = layoutOf(header);
    const bytes = Buffer.alloc(layout.json + json.length);
    header.copy(bytes);
    const { keys, postingStarts, wordingStarts, rowStarts } = directoryOf(bytes.subarray(HEADER_BYTES), layout);
    for (let at = 0, term = 0, offset = layout.postings; at < postings; at++) {
      if (startsTerm(at)) keys[term++] = sorted[2 * at + 1]!;
      postingStarts[term] = at + 1;
      for (let byte = 0; byte < POSTING_BYTES; byte++) bytes[offset++] = sorted[2 * at]! >> (8 * byte);
    }
    const allWording = new Uint16Array(bytes.buffer, layout.wording, words);
    this.skills.forEach(({ wording }, row) => {
      allWording.set(wording, wordingStarts[row]);
      wordingStarts[row + 1] = wordingStarts[row]! + wording.length;
      rowStarts[row + 1] = rowStarts[row]! + 1 + rowTexts[row]!.length;
    });
    bytes.write(json, layout.json, "latin1");
    bytes.writeUInt32LE(checksumOf(bytes), 0);
    return bytes;
  }

  /** Pairs of a row with its impact, and a key. Read as one little-endian number, a pair sorts by key and then by row. */
  private sortedPostings(): Uint32Array {
    const pairs = new Uint32Array(this.skills.reduce((sum, { impacts }) => sum + impacts.length, 0));
    let next = 0;
    this.skills.forEach(({ impacts }, row) => {
      for (let at = 0; at < impacts.length; at += 2) {
        pairs[next++] = (row << 16) | impacts[at + 1]!;
        pairs[next++] = impacts[at]!;
      }
    });
    new BigUint64Array(pairs.buffer).sort();
    return pairs;
  }
}

/** How many terms and rows a segment has, and the offset of each part that follows its header and its directory. */
interface Layout {
  terms: number;
  rows: number;
  wording: number;
  postings: number;
  json: number;
}

/** The sorted keys, and where each term's postings, each row's wording and each row's JSON start within their parts. */
type Directory = Record<"keys" | "postingStarts" | "wordingStarts" | "rowStarts", Uint32Array>;

/** The parts with the widest numbers come first, which keeps each one aligned. */
function layoutOf(header: Buffer): Layout {
  const count = (at: number): number => header.readUInt32LE(4 + 4 * at);
  const [terms, rows] = [count(0), count(2)];
  const wording = HEADER_BYTES + 4 * (terms + (terms + 1) + 2 * (rows + 1));
  const postings = wording + 2 * count(3);
  return { terms, rows, wording, postings, json: postings + POSTING_BYTES * count(1) };
}

function directoryOf({ buffer, byteOffset }: Buffer, { terms, rows }: Layout): Directory {
  let offset = byteOffset;
  function take(length: number): Uint32Array {
    const table = new Uint32Array(buffer, offset, length);
    offset += table.byteLength;
    return table;
  }
  return {
    keys: take(terms),
    postingStarts: take(terms + 1),
    wordingStarts: take(rows + 1),
    rowStarts: take(rows + 1),
  };
}

/** zlib is loaded only here, because a prompt hook checks no sums and would pay 3 ms for it. */
function checksumOf(bytes: Buffer): number {
  return process.getBuiltinModule("node:zlib").crc32(bytes.subarray(4));
}

/** JSON that is all ASCII is read back several times faster. */
function asciiJson(value: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[\u0080-\uffff]/g, escape);
}
