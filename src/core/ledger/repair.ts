import { appendLines, isValid, type LedgerLine, parseLine, rewriteLedger } from "./file";

const RECORD_START = /(?=\{"ts": ?")/;

export interface Repair {
  /** Lines that were corrupt. */
  corrupt: number;
  /** Whole records that were found inside them. */
  recovered: number;
  /** Where the corrupt lines are kept, if there were any. */
  saved: string | null;
}

/** Moves corrupt lines to a file beside the ledger, and frees the records that a torn line had swallowed. */
export async function repairLedger(file: string, dryRun: boolean): Promise<Repair> {
  const saved = file.replace(/jsonl$/, "corrupt.txt");
  const repair: Repair = { corrupt: 0, recovered: 0, saved: null };
  const mend = (lines: LedgerLine[]): string[] | undefined => {
    const corrupt = lines.filter((line) => !isValid(line));
    const kept = lines.flatMap((line) => (isValid(line) ? [line.text] : recordsIn(line.text)));
    if (corrupt.length === 0) return undefined;
    Object.assign(repair, { corrupt: corrupt.length, recovered: kept.length + corrupt.length - lines.length, saved });
    if (!dryRun) appendLines(saved, corrupt.map(({ text }) => `${text}\n`).join(""));
    return kept;
  };
  await rewriteLedger(file, mend, { dryRun });
  return repair;
}

function recordsIn(text: string): string[] {
  return text.split(RECORD_START).filter((piece) => isValid(parseLine(piece, 0)));
}
