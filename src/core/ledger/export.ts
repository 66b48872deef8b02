import { type LedgerLine, parseLine, readRange, scanBytes, withLedger } from "./file";
import { outcomeOf, type RunRecord } from "./record";
import { replaceInPieces } from "./rewrite";

const SAMPLE_BYTES = 64 * 1024;
const COLUMNS = [
  ...["ts", "name", "skill", "outcome", "status", "duration_ms", "args", "reason", "caller", "picked_by"],
  ...["terminal", "project", "sandbox", "stdout_chars", "stderr_chars", "digest", "id"],
] as (keyof RunRecord)[];

/** A spreadsheet runs such a text as a formula. */
const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]/;
/** A spreadsheet turns such a text into a number, a date, a time or a truth value, as with "007" and "3/4". */
const VALUE =
  /^\s*(?:true|false)\s*$|^(?=\D*\d)(?:[\s\d.,:/%$€£()+e-]|[ap]m|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))*$/i;

interface Format {
  head: string;
  entry(record: RunRecord, index: number): string;
  foot(count: number): string;
}

const CSV: Format = {
  // Excel reads a file as UTF-8 only if it starts with a byte order mark.
  head: `\ufeff${COLUMNS.join(",")}\r\n`,
  entry: (record) =>
    `${COLUMNS.map((key) => cellOf(key === "outcome" ? outcomeOf(record) : record[key])).join(",")}\r\n`,
  foot: () => "",
};

const JSON_ARRAY: Format = {
  head: "[",
  entry: (record, index) => `${index > 0 ? "," : ""}${JSON.stringify([record], null, 2).slice(1, -2)}`,
  foot: (count) => (count > 0 ? "\n]\n" : "]\n"),
};

/** Writes the records that match, newest first: as CSV if the name ends in `.csv`, and otherwise as JSON. */
export async function exportRuns(
  ledger: string,
  matches: (line: LedgerLine) => boolean,
  file: string,
): Promise<number> {
  const format = /\.csv$/i.test(file) ? CSV : JSON_ARRAY;
  // Only where each record lies is kept in memory. It is read again when its turn comes.
  const [times, starts, ends]: [number[], number[], number[]] = [[], [], []];
  await replaceInPieces(file, async (write) => {
    write(format.head);
    await withLedger(ledger, async (descriptor, size) => {
      await scanBytes(descriptor, 0, size, (line, start, end) => {
        if (!matches(line)) return;
        times.push(line.time);
        starts.push(start);
        ends.push(end);
      });
      const order = times.map((_, index) => index).sort((left, right) => times[right]! - times[left]! || right - left);
      order.forEach((at, index) => {
        const text = readRange(descriptor, starts[at]!, ends[at]!).toString().trim();
        write(format.entry(parseLine(text, 0).record!, index));
      });
    });
    write(format.foot(times.length));
  });
  return times.length;
}

/** Whether `file` is missing, empty or an earlier export, so that replacing it loses nothing of the user's own. */
export async function mayReplace(file: string): Promise<boolean> {
  const read = async (descriptor: number): Promise<string> => readRange(descriptor, 0, SAMPLE_BYTES).toString();
  const start = (await withLedger(file, read)) ?? "";
  const [firstEntry = ""] = /^\[\n {2}\{\n[^]*?\n {2}\}/.exec(start) ?? [];
  const isRecord = ["ts", "name", "skill"].every((key) => firstEntry.includes(`\n    "${key}": `));
  return isRecord || start.startsWith(CSV.head) || ["", "[]"].includes(start.trim());
}

/** A leading apostrophe is how spreadsheets mark a cell as text. */
function cellOf(value: unknown): string {
  if (value === undefined || value === null) return "";
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return `"${FORMULA.test(text) || VALUE.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}
