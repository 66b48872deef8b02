import { randomUUID } from "node:crypto";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import type { Project } from "../project/project";
import { entriesOf, withLock } from "../system/disk";
import { hasCode, messageOf, quietly, UserError } from "../system/errors";
import type { Host } from "../system/host";
import { shorten } from "../system/text";
import { appendLines, ledgerFile, scanLedger } from "./file";
import type { RunEnd, RunRecord, RunStart } from "./record";

const MAX_TEXT_LENGTH = 500;
/** Far longer than any script may run. By then, a live process with the same id is some other program. */
const ABANDONED_MS = 60 * 60 * 1000;

const NO_OUTPUT = { duration_ms: 0, stdout_chars: 0, stderr_chars: 0 };

export interface OpenRun {
  finish(end: RunEnd): Promise<RunRecord>;
}

/** Stands for a run until its record is in the ledger. */
interface Note {
  machine: string;
  pid: number;
  /** What the ledger gets if the process dies first. */
  record: RunRecord;
}

/**
 * Call this before a script starts. If this process is killed before `finish`, the next one to use the ledger records
 * the run as interrupted. Throws if the ledger cannot be written, so that nothing runs unrecorded.
 */
export async function beginRun(host: Host, registry: string, start: RunStart): Promise<OpenRun> {
  await recordAbandonedRuns(host, registry);
  const id = randomUUID();
  const file = ledgerFile(registry);
  const noteFile = join(notesFolder(registry), `${id}.json`);
  const reason = "Skilldeck was stopped while the script ran, so its result is unknown.";
  const record = recordOf(host, id, start, { ...NO_OUTPUT, outcome: "interrupted", status: 1, reason });
  try {
    mkdirSync(notesFolder(registry), { recursive: true });
    closeSync(openSync(file, "a", 0o600));
    const note: Note = { machine: hostname(), pid: process.pid, record };
    writeFileSync(noteFile, JSON.stringify(note), { mode: 0o600 });
  } catch (error) {
    if (existsSync(noteFile)) rmSync(noteFile);
    throw new UserError("cannot-write", `Nothing ran, since the ledger cannot be written: ${messageOf(error)}`, 2);
  }
  return {
    finish: (end) =>
      withLock(file, () => {
        const finished = append(file, recordOf(host, id, start, end));
        rmSync(noteFile, { force: true });
        return finished;
      }),
  };
}

/** `status` is the exit code that the refusal has on the command line. */
export function recordRefusal(
  host: Host,
  registry: string,
  start: RunStart,
  { status, reason }: { status: number; reason: string },
): Promise<RunRecord> {
  return recordEndedRun(host, registry, start, { ...NO_OUTPUT, outcome: "refused", status, reason });
}

/** For a run that Skilldeck did not start, and so hears of only when it is over. */
export function recordEndedRun(host: Host, registry: string, start: RunStart, end: RunEnd): Promise<RunRecord> {
  const file = ledgerFile(registry);
  return withLock(file, () => append(file, recordOf(host, randomUUID(), start, end)));
}

/** The ledger's file, once each run whose process has died has its record there. */
export async function currentLedger(project: Project): Promise<string> {
  const registry = project.registry();
  // A ledger that cannot be written can still be read, and the notes wait for the next time.
  await recordAbandonedRuns(project.host, registry).catch(() => undefined);
  return ledgerFile(registry);
}

/** Gives each run whose process has died its "interrupted" record. */
async function recordAbandonedRuns(host: Host, registry: string): Promise<void> {
  const folder = notesFolder(registry);
  const file = ledgerFile(registry);
  for (const { name } of entriesOf(folder)) {
    const noteFile = join(folder, name);
    const note = readNote(noteFile);
    if (!note || isRunning(note, host)) continue;
    await withLock(file, async () => {
      if (!existsSync(noteFile)) return;
      // The process may have died between writing its record and removing its note.
      let isRecorded = false;
      await scanLedger(file, ({ text }) => (isRecorded ||= text.includes(`"id":"${note.record.id}"`)));
      if (!isRecorded) append(file, note.record);
      rmSync(noteFile, { force: true });
    });
  }
}

function notesFolder(registry: string): string {
  return join(registry, "running");
}

function recordOf(host: Host, id: string, { name, skill, args, ...context }: RunStart, end: RunEnd): RunRecord {
  const { reason, ...result } = end;
  return {
    ts: host.now().toISOString(),
    name: shorten(name, MAX_TEXT_LENGTH),
    skill,
    ...result,
    args: shorten(args, MAX_TEXT_LENGTH),
    reason: reason && shorten(reason, MAX_TEXT_LENGTH),
    ...context,
    id,
    v: 1,
  };
}

function append(file: string, record: RunRecord): RunRecord {
  appendLines(file, `${JSON.stringify(record)}\n`);
  return record;
}

/** Undefined if its run has ended meanwhile, or the note is not written yet. */
function readNote(file: string): Note | undefined {
  const note = quietly(() => JSON.parse(readFileSync(file, "utf8")) as Partial<Note> | null);
  return note?.record?.id ? (note as Note) : undefined;
}

function isRunning({ machine, pid, record }: Note, host: Host): boolean {
  if (host.now().getTime() - Date.parse(record.ts) > ABANDONED_MS) return false;
  if (machine !== hostname()) return true;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasCode(error, "ESRCH");
  }
}
