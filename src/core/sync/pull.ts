import { cpSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Git } from "../system/git";
import { exists } from "../system/paths";
import { type Change, changesBetween, type Comparison, type Files, markSynced } from "./compare";
import type { Repository } from "./repository";

export type Side = "local" | "remote";

export interface Merge {
  comparison: Comparison;
  /** What the folder will hold. */
  files: Files;
  changes: Change[];
  /** The local paths that stand in the way of the remote's. */
  conflicts: string[];
}

/** Works out a pull, and touches no file. `prefer` settles conflicts; without it they stay as they are here. */
export async function planMerge(comparison: Comparison, prefer?: Side): Promise<Merge> {
  const { base, local, remote, isLeftOut } = comparison;
  const files = new Map(local);
  const conflicts = new Set<string>();
  const edited = changesBetween(base, local).filter(({ change }) => change !== "deleted");
  for (const { path, change } of changesBetween(base, remote)) {
    if (isLeftOut(path) || local.get(path) === remote.get(path)) continue;
    const isUntouched = local.get(path) === base.get(path);
    const merged = isUntouched ? undefined : await mergeLines(comparison, path);
    const obstacles =
      !isUntouched && !merged ? [path] : change === "added" ? obstaclesTo(path, comparison, edited) : [];
    for (const obstacle of obstacles) conflicts.add(obstacle);
    if (obstacles.length > 0 && prefer !== "remote") continue;
    for (const obstacle of [path, ...obstacles]) files.delete(obstacle);
    const entry = merged ?? remote.get(path);
    if (entry) files.set(path, entry);
  }
  return { comparison, files, changes: changesBetween(local, files), conflicts: [...conflicts] };
}

/** Copies this machine's side of each conflict to `folder`. */
export function saveLocalSide({ comparison, conflicts }: Merge, folder: string): void {
  for (const path of conflicts) {
    const file = join(comparison.path, path);
    if (exists(file)) cpSync(file, join(folder, comparison.branch, path), { recursive: true, verbatimSymlinks: true });
  }
}

/** Local edits stay in the folder, uncommitted, so that a pull never puts a secret into the history. */
export async function applyMerge(repository: Repository, { comparison, files }: Merge): Promise<void> {
  const { path, scratch, tip } = comparison;
  mkdirSync(path, { recursive: true });
  const git = comparison.git.with({ GIT_WORK_TREE: path }, path);
  const merged = git.with({ GIT_INDEX_FILE: join(scratch, "index-merged") });
  await merged.run(["read-tree", "--empty"]);
  await merged.run(
    ["update-index", "-z", "--index-info"],
    [...files].map(([name, entry]) => `${entry}\t${name}\0`).join(""),
  );
  // Git refuses if a file has changed since it was staged, and never writes through a link.
  await git.run(["update-index", "-q", "--refresh"]);
  await git.run(["read-tree", "-m", "-u", await git.run(["write-tree"]), await merged.run(["write-tree"])]);
  await markSynced(repository, comparison, tip!);
}

/** A file that git ignores here, or a file where the remote has a folder, or the reverse. */
function obstaclesTo(path: string, { path: folder, local }: Comparison, edited: Change[]): string[] {
  const clashes = edited.filter((mine) => mine.path.startsWith(`${path}/`) || path.startsWith(`${mine.path}/`));
  if (clashes.length > 0) return clashes.map((mine) => mine.path);
  for (let way = path; way !== "."; way = posix.dirname(way)) if (local.has(way)) return [];
  const file = join(folder, path);
  return exists(file) && !lstatSync(file).isDirectory() ? [path] : [];
}

/** The entry for a text file whose two sides changed different lines. */
async function mergeLines(
  { git, base, local, remote, scratch }: Comparison,
  path: string,
): Promise<string | undefined> {
  const sides = [local, base, remote].map((files) => files.get(path)?.split(" "));
  if (!sides.every((side) => side?.[0]!.startsWith("100"))) return undefined;
  const copies: string[] = [];
  for (const side of sides) copies.push(await copyOut(git, side![1]!, join(scratch, `side-${copies.length}`)));
  if ((await git.ask(["merge-file", "--quiet", ...copies])) === undefined) return undefined;
  const [localMode, baseMode, remoteMode] = sides.map((side) => side![0]);
  return `${localMode === baseMode ? remoteMode : localMode} ${await git.run(["hash-object", "-w", "--no-filters", copies[0]!])}`;
}

async function copyOut(git: Git, id: string, file: string): Promise<string> {
  writeFileSync(file, await git.bytes(["cat-file", "blob", id]));
  return file;
}
