import { appendLines, isValid, type LedgerLine, parseLine, scanLedger } from "./file";
import { rewriteLedger } from "./rewrite";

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
  let isDamaged = false;
  await scanLedger(file, (line) => (isDamaged ||= !isValid(line)));
  const mend = (line: LedgerLine): string[] => {
    if (isValid(line)) return [line.text];
    const records = recordsIn(line.text);
    Object.assign(repair, { corrupt: repair.corrupt + 1, recovered: repair.recovered + records.length, saved });
    if (!dryRun) appendLines(saved, `${line.text}\n`);
    return records;
  };
  if (isDamaged) await rewriteLedger(file, mend, { dryRun });
  return repair;
}

function recordsIn(text: string): string[] {
  return text.split(RECORD_START).filter((piece) => isValid(parseLine(piece, 0)));
}
