/**
 * Writes skills so that no client ever meets half of one, and a kill loses nothing. The intent is written down first,
 * in the state folder. The files are then staged in a hidden folder beside the skills, and renamed into place.
 */
import { randomUUID } from "node:crypto";
import { mkdirSync, renameSync, rmdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import type { Project } from "../project/project";
import { moveToTrash } from "../skills/trash";
import type { Caller } from "../system/caller";
import { retryWhileBusy, withLock } from "../system/disk";
import { hasCode, messageOf } from "../system/errors";
import type { Host } from "../system/host";
import { exists, isInside, realPath } from "../system/paths";
import { checkpoint } from "../system/progress";
import { StoredFile } from "../system/stored";
import { type Content, writeContent } from "./content";
import { type LockEntry, lockEntrySchema, LockFile } from "./lock-file";
import { intentsFolder, pendingIntents } from "./pending";

/** An intent this old is abandoned even if its process id is in use, since ids are used again. */
const ABANDONED_MS = 10 * 60 * 1000;

const intentSchema = z.object({
  pid: z.int().default(0),
  staging: z.string().default(""),
  lockFile: z.string().default(""),
  /** Until every new file is staged, the install is undone. From then on it is finished. */
  staged: z.boolean().default(false),
  skills: z
    .array(
      z.object({
        name: z.string(),
        folder: z.string(),
        entry: lockEntrySchema,
        previous: lockEntrySchema.optional(),
        extras: z.array(z.string()),
      }),
    )
    .default([]),
});

type Intent = z.output<typeof intentSchema>;

export interface Placement {
  /** Its key in the lock file. */
  name: string;
  folder: string;
  content: Content;
  entry: LockEntry;
  /** The entry of the copy that it replaces. */
  previous?: LockEntry;
  /** Paths in the copy that it replaces, which move into the new one. */
  extras: string[];
}

/** The intents that this process is carrying out. */
const active = new Set<string>();

/** Puts every skill into `root` and into the lock file. If a step fails, all is as it was. Replaced copies go to the trash. */
export async function placeAll(
  project: Project,
  root: string,
  lockFile: string,
  placements: Placement[],
  caller: Caller,
): Promise<void> {
  const { host } = project;
  const id = randomUUID();
  const file = intentAt(join(intentsFolder(host), `${id}.json`));
  const skills = placements.map(({ content, ...skill }) => skill);
  const intent: Intent = {
    pid: process.pid,
    staging: join(root, `.installing-${id}`),
    lockFile,
    staged: false,
    skills,
  };
  const moves: [from: string, to: string][] = [];
  let firstMade: string | undefined;
  active.add(file.path);
  try {
    await file.update((stored) => void Object.assign(stored, intent));
    try {
      firstMade = mkdirSync(root, { recursive: true });
      for (const [done, { name, content }] of placements.entries()) {
        await checkpoint(caller, { message: `Writing ${name}`, done, total: placements.length });
        writeContent(join(intent.staging, `new-${done}`), content);
      }
      await file.update((stored) => void (stored.staged = true));
      await swapAndRecord(project, intent, moves);
    } catch (error) {
      for (const [from, to] of moves.reverse()) await rename(to, from);
      discard(file.path, intent);
      for (let folder = root; firstMade && isInside(firstMade, folder); folder = dirname(folder)) rmdirSync(folder);
      throw error;
    }
    await retireOldCopies(host, intent);
    discard(file.path, intent);
  } finally {
    active.delete(file.path);
  }
}

/** Finishes or undoes the installs whose process was killed. Returns the folders concerned, and what went wrong. */
export async function finishInterrupted(project: Project): Promise<{ folders: string[]; failures: string[] }> {
  const { host } = project;
  const result = { folders: [] as string[], failures: [] as string[] };
  for (const path of pendingIntents(host)) {
    try {
      if (isUnderWay(host, path)) continue;
      await withLock(path, async () => {
        const intent = intentAt(path).read();
        if (intent.staged && exists(intent.staging)) {
          await swapAndRecord(project, intent, []);
          await retireOldCopies(host, intent);
        }
        discard(path, intent);
        result.folders.push(...intent.skills.map(({ folder }) => folder));
      });
    } catch (error) {
      result.failures.push(messageOf(error));
    }
  }
  return result;
}

/** Each step looks at the disk first, so this can start again at any point. */
async function swapAndRecord(
  project: Project,
  { staging, skills, lockFile }: Intent,
  moves: [string, string][],
): Promise<void> {
  const move = async (from: string, to: string): Promise<void> => {
    await rename(from, to);
    moves.push([from, to]);
  };
  for (const [position, { folder }] of skills.entries()) {
    if (!exists(join(staging, `new-${position}`))) continue;
    if (exists(folder)) await move(folder, join(staging, `old-${position}`));
    await move(join(staging, `new-${position}`), folder);
  }
  await new LockFile(lockFile).update(project, (entries) =>
    skills.forEach(({ name, entry }) => entries.set(name, entry)),
  );
}

async function retireOldCopies(host: Host, { staging, skills, lockFile }: Intent): Promise<void> {
  for (const [position, { name, folder, previous, extras }] of skills.entries()) {
    const oldCopy = join(staging, `old-${position}`);
    if (!exists(oldCopy)) continue;
    for (const path of extras) {
      try {
        if (!exists(join(oldCopy, path)) || exists(join(folder, path))) continue;
        mkdirSync(dirname(join(folder, path)), { recursive: true });
        await rename(join(oldCopy, path), join(folder, path));
      } catch (error) {
        // The new version has a file where its folder was, so it stays with the old copy.
        if (!hasCode(error, "ENOTDIR", "EEXIST")) throw error;
      }
    }
    const lock = previous && { file: lockFile, key: name, entry: previous };
    await moveToTrash(host, { name, folder: realPath(folder), links: {}, lock, replaced: true }, oldCopy);
  }
}

function discard(path: string, { staging }: Intent): void {
  if (staging) rmSync(staging, { recursive: true, force: true });
  rmSync(path, { force: true });
}

function isUnderWay(host: Host, path: string): boolean {
  const { pid } = intentAt(path).read();
  if (pid === process.pid || pid <= 0) return active.has(path);
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (hasCode(error, "ESRCH")) return false;
  }
  return Math.abs(host.now().getTime() - statSync(path).mtimeMs) < ABANDONED_MS;
}

function intentAt(path: string): StoredFile<typeof intentSchema> {
  return new StoredFile(path, 1, intentSchema);
}

function rename(from: string, to: string): Promise<void> {
  return retryWhileBusy(() => renameSync(from, to));
}
