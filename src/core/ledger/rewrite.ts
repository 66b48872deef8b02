/** Replacing a file that is too large to hold in memory. */
import { randomUUID } from "node:crypto";
import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { destinationOf } from "../project/user-files";
import { cannotWrite, entriesOf, retryWhileBusy, withLock } from "../system/disk";
import { UserError } from "../system/errors";
import { appendLines, type LedgerLine, readRange, scanBytes, scanLedger, withLedger } from "./file";

const BUFFER_LENGTH = 256 * 1024;
const DRAFT_NAME = /^(.+)\.[\da-f-]{36}\.draft$/;
/** A draft that nothing has written to for this long belongs to a process that was killed. */
const ABANDONED_MS = 60_000;

/** Replaces each line of the ledger with the lines that `edit` returns for it, in one step. */
export async function rewriteLedger(
  file: string,
  edit: (line: LedgerLine) => string[],
  { dryRun }: { dryRun: boolean },
): Promise<void> {
  if (dryRun || !existsSync(file)) return scanLedger(file, edit);
  await withLock(file, async () => {
    const { ino } = statSync(file);
    let copied = 0;
    const fill = async (write: (text: string) => void): Promise<void> => {
      await withLedger(file, (descriptor, size) =>
        scanBytes(descriptor, 0, (copied = size), (line) => edit(line).forEach((text) => write(`${text}\n`))),
      );
    };
    // Two processes can both take over the lock of one that was killed. What the other wrote meanwhile is kept.
    const catchUp = (draft: string): void => {
      const now = statSync(file);
      if (now.ino !== ino) throw new Error("Another process has replaced it meanwhile.");
      if (now.size <= copied) return;
      const descriptor = openSync(file, "r");
      try {
        appendLines(draft, readRange(descriptor, copied, now.size).toString());
        copied = now.size;
      } finally {
        closeSync(descriptor);
      }
    };
    await replaceInPieces(file, fill, catchUp);
  });
}

/** Collects what `fill` writes in a private draft, and renames that over `file`. `fill` must leave `file` closed. */
export async function replaceInPieces(
  file: string,
  fill: (write: (text: string) => void) => Promise<void>,
  beforeRename?: (draft: string) => void,
): Promise<void> {
  const target = destinationOf(file);
  const draft = `${target}.${randomUUID()}.draft`;
  try {
    mkdirSync(dirname(target), { recursive: true });
    removeAbandonedDrafts(target);
    const descriptor = openSync(draft, "wx", statSync(target, { throwIfNoEntry: false })?.mode ?? 0o600);
    try {
      let buffer = "";
      await fill((text) => {
        if ((buffer += text).length < BUFFER_LENGTH) return;
        writeFileSync(descriptor, buffer);
        buffer = "";
      });
      writeFileSync(descriptor, buffer);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    await retryWhileBusy(() => {
      beforeRename?.(draft);
      renameSync(draft, target);
    });
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw error instanceof UserError ? error : cannotWrite(file, error);
  }
}

function removeAbandonedDrafts(file: string): void {
  for (const { name } of entriesOf(dirname(file))) {
    if (DRAFT_NAME.exec(name)?.[1] !== basename(file)) continue;
    const draft = join(dirname(file), name);
    const written = statSync(draft, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - written > ABANDONED_MS) rmSync(draft, { force: true });
  }
}
