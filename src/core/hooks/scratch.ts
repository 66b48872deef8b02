// The small files that carry what one hook knows over to the next. All of them are caches: a file that is missing,
// damaged or unwritable costs a repeated offer at most. They take no lock, because each is replaced in one step.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PRIVATE_FOLDER } from "../system/disk";
import { quietly } from "../system/errors";
import { type Host, stateFolder } from "../system/host";

const MAX_FILES = 200;
const MAX_AGE_MS = 7 * 24 * 60 * 60 * 1000;

/** The file for `key` among those of one kind. */
export function scratchFile(host: Host, kind: "conversations" | "calls" | "offers" | "fired", key: string): string {
  return join(stateFolder(host), "cache", "hooks", kind, `${hash(key)}.json`);
}

export function readScratch<T>(file: string): T | undefined {
  return quietly(() => JSON.parse(readFileSync(file, "utf8")) as T) ?? undefined;
}

/** Each new file makes room by removing the oldest of its kind. Returns whether it was written. */
export function writeScratch(file: string, value: unknown): boolean {
  const temporary = `${file}.${process.pid}`;
  const written = quietly(() => {
    if (!statSync(file, { throwIfNoEntry: false })) makeRoom(dirname(file));
    writeFileSync(temporary, JSON.stringify(value), { mode: 0o600 });
    renameSync(temporary, file);
    return true;
  });
  return written ?? false;
}

export function removeScratch(file: string): void {
  quietly(() => rmSync(file, { force: true }));
}

function makeRoom(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  const files = readdirSync(folder).map((name) => {
    const path = join(folder, name);
    return { path, time: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 };
  });
  files.sort((left, right) => right.time - left.time);
  files.forEach(({ path, time }, index) => {
    if (index >= MAX_FILES - 1 || Date.now() - time > MAX_AGE_MS) removeScratch(path);
  });
}

/** 64-bit FNV-1a. Loading Node's crypto module would take longer than all else that a hook does for most commands. */
function hash(text: string): string {
  let value = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) value = BigInt.asUintN(64, (value ^ BigInt(byte)) * 0x100000001b3n);
  return value.toString(16);
}
