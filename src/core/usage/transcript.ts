import { copyFileSync, existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isTable, type Table } from "../settings/values";
import { readBytes } from "../system/disk";
import { quietly } from "../system/errors";
import { decodeText } from "../system/text";
import { usesIn } from "./records";
import type { Usage } from "./tallies";

const MAX_TRANSCRIPT_BYTES = 400 * 1024 * 1024;

export interface Transcript {
  text: string;
  /** One entry for each use, under the names that the client gave. Undefined if it is not any known client's transcript. */
  usage: Usage[] | undefined;
}

/** Counts the uses in a transcript from its records. A search of its text would count the catalog, which they all hold. */
export async function readTranscript(file: string): Promise<Transcript> {
  const isDatabase = file.endsWith(".db");
  const text = isDatabase ? await readDatabase(file) : decodeText(readBytes(file, MAX_TRANSCRIPT_BYTES));
  const modified = statSync(file).mtime;
  const counted = new Set<string>();
  const [tallies, echoes]: [Usage[], Usage[]] = [[], []];
  let isKnown = isDatabase;
  for (const record of recordsIn(text)) {
    const uses = usesIn(record);
    isKnown ||= uses !== undefined;
    for (const { name, id, isEcho } of uses ?? []) {
      const key = JSON.stringify([id, name]);
      if (id === undefined || !counted.has(key))
        (isEcho ? echoes : tallies).push({ name, uses: 1, last: timeOf(record, modified) });
      counted.add(key);
    }
  }
  const told = new Set(tallies.map(({ name }) => name));
  return { text, usage: isKnown ? [...tallies, ...echoes.filter(({ name }) => !told.has(name))] : undefined };
}

/** One JSON value, or one on each line. A line that a crash has torn costs only itself. */
function* recordsIn(text: string): Generator<Table> {
  const whole = parseOrNothing(text);
  if (whole !== undefined) yield* recordsOf(whole);
  else for (const line of text.split("\n")) yield* recordsOf(parseOrNothing(line));
}

function recordsOf(value: unknown): Table[] {
  const records = [value].flat().filter(isTable);
  return records.flatMap((record) => [record, ...[record.messages].flat().filter(isTable)]);
}

function parseOrNothing(text: string): unknown {
  return /^\s*[[{]/.test(text) ? quietly(() => JSON.parse(text) as unknown) : undefined;
}

function timeOf({ timestamp, ts }: Table, otherwise: Date): string {
  const given = timestamp ?? ts;
  const time = typeof given === "string" || typeof given === "number" ? new Date(given) : otherwise;
  return (Number.isNaN(time.getTime()) ? otherwise : time).toISOString();
}

/** OpenCode's message parts, one JSON object a line. SQLite writes beside a file that it opens, so it gets a copy. */
async function readDatabase(file: string): Promise<string> {
  const { default: sqlite } = await import("node-sqlite3-wasm");
  const folder = mkdtempSync(join(tmpdir(), "skilldeck-"));
  try {
    for (const ending of ["", "-wal"])
      if (existsSync(file + ending)) copyFileSync(file + ending, join(folder, `db${ending}`));
    const database = new sqlite.Database(join(folder, "db"));
    try {
      // Without shared memory, a write-ahead log can be read only in this mode.
      database.exec("PRAGMA locking_mode = EXCLUSIVE");
      const rows = database.all(
        `SELECT json_set(json_remove(data, '$.state.output', '$.state.metadata'), '$.timestamp', time_created) AS line
         FROM part WHERE json_valid(data) ORDER BY time_created`,
      );
      return rows.map(({ line }) => `${String(line)}\n`).join("");
    } finally {
      database.close();
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
