import { closeSync, fstatSync, openSync, readSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { messageOf, UserError } from "../system/errors";
import type { RunRecord } from "./record";

const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;
/** Other programs write the ledger too. Where one of these is missing, it reads as empty. */
const TEXT_FIELDS = ["name", "skill", "args"] as const;

export interface LedgerLine {
  /** 1-based. */
  number: number;
  text: string;
  /** Undefined for a corrupt line: one that is not a JSON object with a valid `ts`. */
  record: RunRecord | undefined;
  /** `ts` in epoch milliseconds; NaN for a corrupt line. */
  time: number;
}

/** `start` and `end` are the line's byte offsets in the file. */
export type Visitor = (line: LedgerLine, start: number, end: number) => void;

export type ValidLine = LedgerLine & { record: RunRecord };

export function ledgerFile(registry: string): string {
  return join(registry, "tool-runs.jsonl");
}

export function isValid(line: LedgerLine): line is ValidLine {
  return line.record !== undefined;
}

/**
 * Visits every line that is not blank, in the order of the file, and holds only one chunk of it in memory. It needs no
 * lock, since the file only grows or is replaced. With `lastBytes`, it reads just the end, whose first line may be cut.
 */
export async function scanLedger(file: string, visit: Visitor, lastBytes = Infinity): Promise<void> {
  await withLedger(file, (descriptor, size) => scanBytes(descriptor, Math.max(0, size - lastBytes), size, visit));
}

/** Opens the ledger for as long as `work` takes. If there is no ledger, it does nothing. */
export async function withLedger<T>(
  file: string,
  work: (descriptor: number, size: number) => Promise<T>,
): Promise<T | undefined> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) throw new UserError("not-a-file", `${file} is not a regular file.`);
  const descriptor = openSync(file, "r");
  try {
    return await work(descriptor, fstatSync(descriptor).size);
  } finally {
    closeSync(descriptor);
  }
}

export async function scanBytes(descriptor: number, from: number, to: number, visit: Visitor): Promise<void> {
  /** What earlier chunks held of the current line. */
  let pieces: Buffer[] = [];
  let [number, lineStart, position] = [0, from, from];
  const endLine = (last: Buffer, end: number): void => {
    // Trimming also removes a byte order mark, and the carriage return that Windows puts before a line break.
    const text = (pieces.length > 0 ? Buffer.concat([...pieces, last]) : last).toString().trim();
    number++;
    if (text) visit(parseLine(text, number), lineStart, end);
    [pieces, lineStart] = [[], end + 1];
  };
  while (position < to) {
    const chunk = readRange(descriptor, position, Math.min(to, position + CHUNK_BYTES));
    if (chunk.length === 0) break;
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) !== -1; start = end + 1)
      endLine(chunk.subarray(start, end), position + end);
    pieces.push(chunk.subarray(start));
    position += chunk.length;
    // The lock is kept alive by a timer, and Ctrl-C arrives as an event.
    if (position < to) await setImmediate();
  }
  endLine(Buffer.alloc(0), position);
}

export function readRange(descriptor: number, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(end - start);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start));
}

export function parseLine(text: string, number: number): LedgerLine {
  try {
    const record = JSON.parse(text) as RunRecord;
    const time = typeof record.ts === "string" ? Date.parse(record.ts) : NaN;
    if (!Number.isNaN(time)) {
      for (const key of TEXT_FIELDS) if (typeof record[key] !== "string") record[key] = "";
      return { number, text, record, time };
    }
  } catch {
    // A line that does not parse is corrupt, like one without a time.
  }
  return { number, text, record: undefined, time: NaN };
}

/** Adds whole lines in one write. The caller holds the ledger's lock. */
export function appendLines(file: string, lines: string): void {
  const descriptor = openSync(file, "a+", 0o600);
  try {
    const { size } = fstatSync(descriptor);
    const last = Buffer.from("\n");
    if (size > 0) readSync(descriptor, last, 0, 1, size - 1);
    // A line that a crash cut short must not swallow the next record.
    writeFileSync(descriptor, last.toString() === "\n" ? lines : `\n${lines}`);
  } catch (error) {
    throw new UserError("cannot-write", `Cannot add to ${file}; its earlier lines are intact: ${messageOf(error)}`);
  } finally {
    closeSync(descriptor);
  }
}
