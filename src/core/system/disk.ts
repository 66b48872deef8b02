import {
  accessSync,
  chmodSync,
  constants,
  type Dirent,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
} from "node:fs";
import { dirname } from "node:path";
import { hasCode, isMissing, messageOf, quietly, UserError } from "./errors";
import { decodeText, formatNumber } from "./text";

/** The mode of a folder that only its owner can open. */
export const PRIVATE_FOLDER = 0o700;
/** A lock's holder renews its date. A lock that is older than this was left by a process that has died. */
const LOCK_STALE_MS = 5000;
/** How long to wait before each new try at a file that another program has open: about 2.5 seconds in all. */
const BUSY_PAUSES_MS = [10, 20, 40, 80, 160, 320, 640, 1280];

/** Reads a regular file of at most `maxBytes`. A device or a pipe is refused, since reading one may never end. */
export function readBytes(file: string, maxBytes: number): Buffer {
  const stats = statSync(file);
  if (!stats.isFile()) throw new UserError("not-a-file", `${file} is not a regular file.`);
  if (stats.size > maxBytes) {
    const sizes = `${formatNumber(stats.size)} bytes; the limit is ${formatNumber(maxBytes)}`;
    throw new UserError("too-large", `${file} is ${sizes}.`);
  }
  return readFileSync(file);
}

/** The file's text, or undefined if there is no such file. */
export function readTextIfPresent(file: string, maxBytes: number): string | undefined {
  try {
    return decodeText(readBytes(file, maxBytes));
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** A folder's entries. One that is missing or cannot be read has none, so that it costs no other folder's. */
export function entriesOf(folder: string): Dirent[] {
  return quietly(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/**
 * Replaces one of Skilldeck's own files in one step, so that a reader or a kill never meets half of it. Missing folders
 * are made private. A file of the user's is written by project/user-files.ts instead.
 */
export async function writeAtomically(
  file: string,
  content: string | Buffer,
  options: { fsync?: boolean; mode?: number; chown?: { uid: number; gid: number } } = {},
): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  try {
    mkdirSync(dirname(file), { recursive: true, mode: PRIVATE_FOLDER });
    await retryWhileBusy(() => writeFileAtomic(file, content, { ...options }));
  } catch (error) {
    throw cannotWrite(file, error);
  }
}

/** Closes a folder to other users, if it exists. One that is meant to be shared, as /tmp is, stays as it is. */
export function makePrivate(folder: string): void {
  const [othersMayEnter, sticky] = [0o077, 0o1000];
  try {
    const stats = statSync(folder, { throwIfNoEntry: false });
    if (
      stats?.isDirectory() &&
      stats.uid === process.getuid?.() &&
      stats.mode & othersMayEnter &&
      !(stats.mode & sticky)
    )
      chmodSync(folder, stats.mode & PRIVATE_FOLDER);
  } catch {
    // Its disk is read-only, which Doctor reports.
  }
}

/** Windows refuses to replace a file while another program, such as a virus scanner, has it open. */
export async function retryWhileBusy<T>(work: () => T | Promise<T>, platform = process.platform): Promise<T> {
  for (const pause of platform === "win32" ? BUSY_PAUSES_MS : []) {
    try {
      return await work();
    } catch (error) {
      if (!hasCode(error, "EPERM", "EACCES", "EBUSY")) throw error;
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }
  return work();
}

/** Runs `work` while no other Skilldeck process holds the lock on `file`. Keep it short: never run a script in it. */
export async function withLock<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  const { lock } = await import("proper-lockfile");
  const lockFolder = `${file}.lock`;
  let release: () => Promise<void>;
  try {
    // The library retries on every error, so a folder that cannot be written must fail here instead.
    mkdirSync(dirname(file), { recursive: true, mode: PRIVATE_FOLDER });
    accessSync(dirname(file), constants.W_OK);
    redateFutureLock(lockFolder);
    release = await lock(file, {
      realpath: false,
      stale: LOCK_STALE_MS,
      retries: { retries: 600, minTimeout: 2, maxTimeout: 50, randomize: true },
      // The default throws from a timer, which would end the editor's whole extension host.
      onCompromised: () => undefined,
    });
  } catch (error) {
    const held = `Another process holds the lock ${lockFolder}. If no Skilldeck is running, delete it.`;
    throw cannotWrite(file, hasCode(error, "ELOCKED") ? held : error);
  }
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}

/**
 * A lock from before the clock was set back would not go stale until the clock caught up. Dated now, it goes stale as
 * usual. It is not removed, since its holder may be alive.
 */
function redateFutureLock(lockFolder: string): void {
  const now = new Date();
  try {
    const dated = statSync(lockFolder, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (dated > now.getTime() + LOCK_STALE_MS) utimesSync(lockFolder, now, now);
  } catch {
    // It has just been released.
  }
}

export function sha256(content: string | Uint8Array): string {
  // Loaded on first use: it takes several milliseconds, and a hook needs this file but no hash.
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(content).digest("hex");
}

export function cannotWrite(file: string, error: unknown): UserError {
  const message = `Cannot write ${file}, so it is unchanged: ${messageOf(error)}`;
  return Object.assign(new UserError("cannot-write", message), { cause: error });
}
