/**
 * Compiling the command's two megabytes of code takes longer than running most commands. So the first run of each
 * command saves the code that V8 compiled for it, under whichever Node or Electron started it, and later runs load that.
 *
 * A cache is executable, and V8 checks little more than the length of the source that it was made for. So each cache
 * starts with a stamp of its program's file, and is read only where no other user could have written it.
 */
import { isAscii } from "node:buffer";
import fs from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { Script } from "node:vm";
import { quietly } from "../core/system/errors";
import { stateFolder } from "../core/system/host";

/** A server may be killed without warning, so a run that lasts this long saves without waiting for its end. */
const EARLY_SAVE_MS = 3000;
/** V8 discards code that has not run for a while, so after this long it may no longer have what a start needs. */
const LATEST_SAVE_SECONDS = 60;
const USAGE_EXIT_CODE = 2;
const WRITABLE_BY_OTHERS = 0o022;

/** `program` is a bundle that the build has wrapped in a function. Each `name` has a cache of its own. */
export function runWithCodeCache(program: string, { name, maySave }: { name: string; maySave: boolean }): void {
  // The stamp is taken first: if the file is replaced in between, the cache that this run saves matches nothing.
  const stamp = stampOf(program);
  const bytes = fs.readFileSync(program);
  const source = bytes.toString(isAscii(bytes) ? "latin1" : "utf8");
  // A cache only saves time, so no failure to use one may stop the command.
  const folder = quietly(() => cacheFolderFor(program));
  const file = folder && join(folder, `${name}-${process.arch}-${process.version}-${process.versions.v8}.cache`);
  const cachedData = file ? quietly(() => readCache(file, stamp)) : undefined;
  const script = new Script(source, { filename: program, cachedData });

  if (file && maySave && (!cachedData || script.cachedDataRejected)) {
    const save = (): void => quietly(() => writeCache(file, Buffer.concat([stamp, script.createCachedData()])));
    setTimeout(save, EARLY_SAVE_MS).unref();
    process.on("exit", (code) => code !== USAGE_EXIT_CODE && process.uptime() < LATEST_SAVE_SECONDS && save());
  }
  script.runInThisContext()(exports, require, module, program, dirname(program));
}

/** Any write to a file changes its ctime, and no program can set that back. Hashing the text would cost 10 ms. */
function stampOf(program: string): Buffer {
  const { ino, size, mtimeMs, ctimeMs } = fs.statSync(program);
  return Buffer.from(`${basename(program)} ${ino} ${size} ${mtimeMs} ${ctimeMs}\n`);
}

/** The program's own folder, or the user's state folder if the program is installed read-only or by somebody else. */
function cacheFolderFor(program: string): string {
  const folder = dirname(program);
  // A mode says nothing on Windows. There, whoever can write to the program's folder can replace the program anyway.
  if (process.platform === "win32" || (isPrivate(fs.statSync(folder)) && isWritable(folder))) return folder;
  return join(stateFolder({ home: homedir(), env: process.env }), "cache", "code");
}

function readCache(file: string, stamp: Buffer): Buffer | undefined {
  const descriptor = fs.openSync(file, "r");
  try {
    if (!isPrivate(fs.statSync(dirname(file))) || !isPrivate(fs.fstatSync(descriptor))) return undefined;
    const bytes = fs.readFileSync(descriptor);
    return stamp.equals(bytes.subarray(0, stamp.length)) ? bytes.subarray(stamp.length) : undefined;
  } finally {
    fs.closeSync(descriptor);
  }
}

function writeCache(file: string, bytes: Buffer): void {
  fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  if (!isPrivate(fs.statSync(dirname(file)))) return;
  const temporary = `${file}.${process.pid}.cache`;
  try {
    fs.writeFileSync(temporary, bytes, { mode: 0o600, flag: "wx", flush: true });
    fs.renameSync(temporary, file);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

function isPrivate({ uid, mode }: fs.Stats): boolean {
  return process.platform === "win32" || (uid === process.geteuid!() && (mode & WRITABLE_BY_OTHERS) === 0);
}

function isWritable(folder: string): boolean {
  return quietly(() => (fs.accessSync(folder, fs.constants.W_OK), true)) ?? false;
}
