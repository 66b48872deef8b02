import { statSync } from "node:fs";
import { join } from "node:path";
import { CLIENTS } from "../known-clients/all";
import { entriesOf } from "../system/disk";
import type { Host } from "../system/host";
import { toPosix } from "../system/paths";
import { compareText } from "../system/text";

const MAX_DEPTH = 6;
const MAX_FOLDERS = 50_000;

/** Any file that may hold a conversation. */
export const ANY_TRANSCRIPT = /\.(?:jsonl?|ndjson|txt|md|markdown|log)$|\/opencode[^/]*\.db$/i;

export interface Candidate {
  path: string;
  bytes: number;
  /** ISO. */
  modified: string;
  /** Null for one from a folder that the person named. */
  client: string | null;
}

/** Every client's transcripts, and the likely ones in `more`, newest first. It opens none. */
export async function findTranscripts(host: Host, more: string[]): Promise<Candidate[]> {
  const known = CLIENTS.flatMap(({ id, transcripts }) => (transcripts ? [{ client: id, ...transcripts }] : []));
  const likely = new RegExp(known.map(({ file }) => file.source).join("|"), "i");
  const places = [
    ...known.flatMap(({ client, folders, file }) => folders(host).map((folder) => ({ client, folder, file }))),
    ...more.map((folder) => ({ client: null, folder, file: likely })),
  ];
  const candidates = new Map<string, Candidate>();
  for (const { client, folder, file } of places) {
    for (const path of await filesUnder(folder, file)) {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (stats && !candidates.has(path))
        candidates.set(path, { path, bytes: stats.size, modified: stats.mtime.toISOString(), client });
    }
  }
  return [...candidates.values()].sort((left, right) => compareText(right.modified, left.modified));
}

/** `wanted` is tried on the path with `/` between its parts. Hidden entries and links are left out. */
export async function filesUnder(top: string, wanted: RegExp): Promise<string[]> {
  const files: string[] = [];
  const queue = [{ folder: top, depth: 0 }];
  for (const { folder, depth } of queue) {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      if (entry.isFile() && wanted.test(toPosix(path))) files.push(path);
      else if (entry.isDirectory() && depth < MAX_DEPTH && queue.length < MAX_FOLDERS)
        queue.push({ folder: path, depth: depth + 1 });
    }
  }
  return files.sort(compareText);
}
