/** Finds the version from which an installed copy started. Whatever differs from that version is the user's edit. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Project } from "../project/project";
import { sha256 } from "../system/disk";
import { quietly, UserError } from "../system/errors";
import { type Host, stateFolder } from "../system/host";
import { realPath } from "../system/paths";
import { StoredFile } from "../system/stored";
import { type Content, withUnixLines, writeContent } from "./content";
import type { Downloads } from "./fetch";
import { editsOf, type Installed, lockedContentOf, readInstalled } from "./installed";
import { lockedHash, type LockEntry, lockEntrySchema, matchesLock } from "./lock-file";
import { type Locked, lockedVersion, type Version, versionsOf } from "./version";

/** A skill's real folder → the lock entry of the version that this machine put there. */
const recordSchema = z.object({ skills: z.record(z.string(), lockEntrySchema).default(() => ({})) });

export interface Base {
  content: Content;
  /** False if the lock file has moved on without this copy, as it does when a teammate's update is pulled. */
  isLocked: boolean;
}

/**
 * The base is not always the locked version, because git and other tools change the lock file and the folder apart from
 * each other. It is the version that the copy is most like, and undefined if that can no longer be had.
 */
export async function findBase(
  project: Project,
  downloads: Downloads,
  locked: Locked,
  installed: Installed,
): Promise<Base | undefined> {
  const { entry } = locked;
  if (!lockedHash(entry)) return undefined;
  const untouched = lockedContentOf(entry, installed);
  if (untouched) return { content: untouched, isLocked: true };

  async function contentOf(wanted: LockEntry): Promise<Content | undefined> {
    const kept = readInstalled(keptCopy(project.host, wanted), project.registry()).content;
    if (matchesLock(wanted, kept)) return kept;
    return lockedVersion(downloads, { ...locked, entry: wanted }).then(({ content }) => content, ifNotFound);
  }
  const content = await contentOf(entry);
  if (content && editsOf(installed, content).length === 0) return { content, isLocked: true };
  const recorded = quietly(() => recordFile(project.host).read().skills[installed.folder]);
  const wasGivenLocked = recorded !== undefined && lockedHash(recorded) === lockedHash(entry);
  const earlier = recorded && !wasGivenLocked ? await contentOf(recorded) : undefined;

  let best: Base | undefined;
  let least = Infinity;
  const consider = (other: Content | undefined, isLocked: boolean): void => {
    const distance = other ? distanceOf(installed, other) : Infinity;
    if (other && distance < least) [best, least] = [{ content: other, isLocked }, distance];
  };
  consider(earlier, false);
  consider(content, true);
  // Likeness must neither overrule what this machine is known to have installed, nor stand in for a lost version.
  if (wasGivenLocked || !best) least = 1;
  if (least === 0) return best;
  for await (const version of versionsOf(downloads, locked)) {
    consider(version.content, false);
    if (least === 0) break;
  }
  return best;
}

/** A source with no commits cannot give an old version again, and a merge needs it. So the cache keeps one. */
export function keepVersion(host: Host, entry: LockEntry, { commit, content }: Version): void {
  if (commit) return;
  rmSync(keptCopy(host, entry), { recursive: true, force: true });
  writeContent(keptCopy(host, entry), content);
}

/** Notes which version each folder was given. A failure costs nothing but a search of the source's history. */
export async function recordBases(
  host: Host,
  placed: { folder: string; entry: LockEntry; version?: Version }[],
): Promise<void> {
  const saving = recordFile(host).update(({ skills }) => {
    for (const { folder, entry, version } of placed) {
      // A copy from the trash need not have started from the lock entry that it comes back with.
      if (version) skills[realPath(folder)] = entry;
      else Reflect.deleteProperty(skills, realPath(folder));
    }
  });
  await saving.catch(() => undefined);
}

function recordFile(host: Host): StoredFile<typeof recordSchema> {
  return new StoredFile(join(stateFolder(host), "cache", "locked", "installed.json"), 1, recordSchema);
}

function keptCopy(host: Host, entry: LockEntry): string {
  return join(stateFolder(host), "cache", "locked", sha256(lockedHash(entry) ?? "").slice(0, 32));
}

/** How many lines only one of the two has. Each edited file counts too, so that 0 means no edit at all. */
function distanceOf(installed: Installed, version: Content): number {
  const linesOf = (content: Content, path: string): Set<string> =>
    new Set(String(withUnixLines(content.get(path)?.bytes ?? Buffer.alloc(0))).split("\n"));
  return editsOf(installed, version).reduce((distance, { path }) => {
    const [ours, theirs] = [linesOf(installed.content, path), linesOf(version, path)];
    const shared = [...ours].filter((line) => theirs.has(line)).length;
    return distance + 1 + ours.size + theirs.size - 2 * shared;
  }, 0);
}

function ifNotFound(error: unknown): undefined {
  if (error instanceof UserError && ["not-locked", "gone"].includes(error.code)) return undefined;
  throw error;
}
