import { closeSync, existsSync, fstatSync, openSync, readFileSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readTextIfPresent, withLock, writeAtomically } from "../system/disk";
import { messageOf, UserError } from "../system/errors";
import { Pace } from "../system/progress";
import type { RunRecord } from "./record";

const MAX_LEDGER_BYTES = 500 * 1024 * 1024;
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

export type ValidLine = LedgerLine & { record: RunRecord };

export function ledgerFile(registry: string): string {
  return join(registry, "tool-runs.jsonl");
}

export function isValid(line: LedgerLine): line is ValidLine {
  return line.record !== undefined;
}

export function readLedgerText(file: string): string {
  return readTextIfPresent(file, MAX_LEDGER_BYTES) ?? "";
}

/** Every line that is not blank, in the order of the file. Needs no lock, since the file only grows or is replaced. */
export async function readLedger(file: string): Promise<LedgerLine[]> {
  const lines: LedgerLine[] = [];
  const pace = new Pace();
  let number = 0;
  for (const text of readLedgerText(file).split("\n")) {
    if (++number % 2000 === 0 && pace.due()) await pace.rest();
    if (text.trim()) lines.push(parseLine(text, number));
  }
  return lines;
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

/** Replaces the ledger, in one step, with the lines that `choose` returns. Undefined leaves it as it is. */
export async function rewriteLedger(
  file: string,
  choose: (lines: LedgerLine[]) => string[] | undefined,
  { dryRun }: { dryRun: boolean },
): Promise<void> {
  if (dryRun || !existsSync(file)) return void choose(await readLedger(file));
  await withLock(file, async () => {
    const old = openSync(file, "r");
    try {
      const { size } = fstatSync(old);
      const kept = choose(await readLedger(file));
      if (!kept) return;
      await writeAtomically(file, kept.map((text) => `${text}\n`).join(""));
      // Two processes can both take over the lock of one that was killed. What the other wrote meanwhile is kept.
      if (fstatSync(old).size > size) appendLines(file, readFileSync(old).subarray(size).toString());
    } finally {
      closeSync(old);
    }
  });
}
