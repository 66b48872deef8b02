// A prompt hook has no time to walk the skills folders. It answers from a snapshot of what one client may be offered in
// one folder, which another process makes, and checks only that the files behind the snapshot are unchanged.
import { statSync } from "node:fs";
import { join } from "node:path";
import { type LastIndex, openLastIndex } from "../../routing/last-index";
import { stampOf } from "../../skills/folder-reader";
import { quietly } from "../../system/errors";
import { type Host, VERSION } from "../../system/host";
import { readScratch, scratchFile, writeScratch } from "../scratch";

/** How long a prompt waits for a new snapshot. After that it goes without, and the work continues in the background. */
const MAX_WAIT_MS = 1500;
/** A small library that is already indexed takes a fraction of a second, so only a very busy machine gets near this. */
const MAX_SMALL_WAIT_MS = 8000;
const POLL_MS = 15;
/** The stamps miss some changes, such as a new skill in a nested folder, so a snapshot this old is made again. */
const MAX_AGE_MS = 5 * 60_000;
/** A refresh that has not ended after this long is taken for dead. */
const MAX_REFRESH_MS = 2 * 60_000;

export const NAME_SEPARATOR = "\n";

/** For each path, a text that changes whenever the file does. It is empty if there is no such file. */
export type Stamps = Record<string, string>;

export interface Snapshot {
  version: string;
  /** In epoch milliseconds. */
  made: number;
  /** False if offers are off, or if a config that might turn skills off cannot be read. */
  offers: boolean;
  learn: boolean;
  /** The library is small enough to check every SKILL.md on each prompt. */
  isSmall: boolean;
  /**
   * The skills that the client does not name to its model, each between two `NAME_SEPARATOR`s. A list of 10,000 names
   * would take longer to parse than this takes to search.
   */
  unlisted: string;
  /** The skills folders that hold them. */
  unlistedFolders: string[];
  /** After a change to one of these files, the snapshot must not be used: a skill may have been switched off. */
  binding: Stamps;
  /** After a change to one of these, it is still good enough until the next one is ready. */
  advisory: Stamps;
}

export interface Place {
  host: Host;
  clientId: string;
  folder: string;
}

export function snapshotFiles({ host, clientId, folder }: Place): Record<"snapshot" | "index" | "refreshing", string> {
  const fileFor = (part: string): string => scratchFile(host, "offers", [part, clientId, folder].join("\n"));
  return { snapshot: fileFor("snapshot"), index: fileFor("index"), refreshing: fileFor("refreshing") };
}

export function stampFor(path: string): string {
  const stats = quietly(() => statSync(path, { throwIfNoEntry: false }));
  return stats ? stampOf(stats) : "";
}

/** The snapshot and, if offers are on, its index. Undefined if there is none that may be used yet. */
export async function currentSnapshot(place: Place): Promise<(Snapshot & { index?: LastIndex }) | undefined> {
  const last = usableSnapshot(place);
  if (last) {
    if (Date.now() - last.made > MAX_AGE_MS || !holds(last.advisory)) await startRefresh(place);
    return last;
  }
  if (!(await startRefresh(place))) return undefined;
  const wasSmall = readScratch<Snapshot>(snapshotFiles(place).snapshot)?.isSmall;
  const deadline = Date.now() + (wasSmall ? MAX_SMALL_WAIT_MS : MAX_WAIT_MS);
  while (isRefreshing(place) && Date.now() < deadline) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  return usableSnapshot(place);
}

/** Starts a process that makes a new snapshot, unless one is at work. False if nothing can be saved, as on a full disk. */
export async function startRefresh(place: Place): Promise<boolean> {
  if (isRefreshing(place)) return true;
  const { host, clientId, folder } = place;
  if (!writeScratch(snapshotFiles(place).refreshing, Date.now())) return false;
  const { spawn } = await import("node:child_process");
  const args = [join(host.installFolder, "dist", "cli.js"), "hook", "--client", clientId, "--prepare", folder];
  spawn(process.execPath, args, { detached: true, stdio: "ignore", windowsHide: true, env: host.env, cwd: host.home })
    .on("error", () => undefined)
    .unref();
  return true;
}

function usableSnapshot(place: Place): (Snapshot & { index?: LastIndex }) | undefined {
  const files = snapshotFiles(place);
  const snapshot = readScratch<Snapshot>(files.snapshot);
  if (snapshot?.version !== VERSION || !holds(snapshot.binding)) return undefined;
  if (!snapshot.offers) return snapshot;
  const index = openLastIndex(files.index);
  return index && { ...snapshot, index };
}

function holds(stamps: Stamps): boolean {
  return Object.entries(stamps).every(([path, stamp]) => stampFor(path) === stamp);
}

function isRefreshing(place: Place): boolean {
  return Math.abs(Date.now() - (readScratch<number>(snapshotFiles(place).refreshing) ?? 0)) < MAX_REFRESH_MS;
}
