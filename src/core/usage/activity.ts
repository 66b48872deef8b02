// The log of skills that were offered and loaded, written as it happens. Hooks write it on every prompt, so it takes
// no lock and loads no library: each day has a file, and each entry is appended to it in one write.
import { appendFileSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { entriesOf, PRIVATE_FOLDER } from "../system/disk";
import { quietly } from "../system/errors";
import { type Host, stateFolder } from "../system/host";

export const DAY_MS = 24 * 60 * 60 * 1000;
const KEPT_DAYS = 180;
/** About 20,000 entries. A day's further entries are dropped. */
const MAX_DAY_BYTES = 2 * 1024 * 1024;
const DAY_FILE = /^\d{4}-\d\d-\d\d\.jsonl$/;
const VERSION = 1;

export interface Activity {
  /** An ISO time. */
  ts: string;
  /** An "offer" with no skills says only that a hook was watching. */
  kind: "offer" | "load";
  /** The client's id, or the surface of Skilldeck that served the skill. */
  by: string;
  skills: string[];
}

export function activityFolder(host: Host): string {
  return join(stateFolder(host), "activity");
}

/** Counts one load of each named skill. `by` is a client's id or a caller's surface. It never throws. */
export function countLoads(host: Host, by: string, skills: string[]): void {
  if (skills.length > 0) append(host, { kind: "load", by, skills: [...new Set(skills)] });
}

/** Counts one prompt, and the skills that were put forward for it. It never throws. */
export function countOffer(host: Host, by: string, skills: string[]): void {
  append(host, { kind: "offer", by, skills });
}

/** Oldest first. A line that a crash has torn, or that a newer release wrote, costs only itself. */
export function readActivity(host: Host): Activity[] {
  const lines = dayFiles(host).flatMap((file) => quietly(() => readFileSync(file, "utf8").split("\n")) ?? []);
  return lines.flatMap((line) => quietly(() => parseEntry(line)) ?? []);
}

/** A count is not worth failing the work that it counts, as on a read-only disk. */
function append(host: Host, entry: Omit<Activity, "ts">): void {
  const ts = host.now().toISOString();
  const file = fileFor(host, ts);
  quietly(() => {
    const size = statSync(file, { throwIfNoEntry: false })?.size;
    if (size === undefined) startDay(host);
    if ((size ?? 0) < MAX_DAY_BYTES)
      appendFileSync(file, `${JSON.stringify({ v: VERSION, ts, ...entry })}\n`, { mode: 0o600 });
  });
}

function startDay(host: Host): void {
  mkdirSync(activityFolder(host), { recursive: true, mode: PRIVATE_FOLDER });
  const oldest = fileFor(host, new Date(host.now().getTime() - KEPT_DAYS * DAY_MS).toISOString());
  for (const file of dayFiles(host)) if (file < oldest) rmSync(file, { force: true });
}

function fileFor(host: Host, isoTime: string): string {
  return join(activityFolder(host), `${isoTime.slice(0, 10)}.jsonl`);
}

/** Oldest first. */
function dayFiles(host: Host): string[] {
  const folder = activityFolder(host);
  return entriesOf(folder)
    .flatMap(({ name }) => (DAY_FILE.test(name) ? join(folder, name) : []))
    .sort();
}

function parseEntry(line: string): Activity | undefined {
  const entry = JSON.parse(line) as Activity & { v: number };
  const isValid = entry.v === VERSION && entry.skills.every((name) => typeof name === "string");
  return isValid && !Number.isNaN(Date.parse(entry.ts)) ? entry : undefined;
}
