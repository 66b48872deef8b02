import { createHash } from "node:crypto";
import { accessSync, constants, type Dirent, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { isMissing, messageOf, UserError } from "./errors";
import { decodeText, formatNumber } from "./text";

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
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Replaces a file in one step, so that a reader or a kill never meets half of it. Makes missing folders. */
export async function writeAtomically(
  file: string,
  content: string | Buffer,
  options: { fsync?: boolean; mode?: number } = {},
): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  try {
    mkdirSync(dirname(file), { recursive: true });
    await writeFileAtomic(file, content, options);
  } catch (error) {
    throw cannotWrite(file, error);
  }
}

/** Runs `work` while no other Skilldeck process holds the lock on `file`. Keep it short: never run a script in it. */
export async function withLock<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  const { lock } = await import("proper-lockfile");
  let release: () => Promise<void>;
  try {
    // The library retries on every error, so a folder that cannot be written must fail here instead.
    mkdirSync(dirname(file), { recursive: true });
    accessSync(dirname(file), constants.W_OK);
    release = await lock(file, {
      realpath: false,
      stale: 5000,
      retries: { retries: 600, minTimeout: 2, maxTimeout: 50, randomize: true },
      // The default throws from a timer, which would end the editor's whole extension host.
      onCompromised: () => undefined,
    });
  } catch (error) {
    throw cannotWrite(file, error);
  }
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

function cannotWrite(file: string, error: unknown): UserError {
  return new UserError("cannot-write", `Cannot write ${file}, so it is unchanged: ${messageOf(error)}`);
}
