import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import picomatch from "picomatch";
import type { Project } from "../project/project";
import { isGenerated } from "../skills/generated";
import type { Git } from "../system/git";
import { stateFolder } from "../system/host";
import { isInside, realPath, toPosix } from "../system/paths";
import { compareText } from "../system/text";
import { LEFT_OUT, type Repository, type SyncedFolder, syncedFolders } from "./repository";

const isLeftOutName = picomatch(LEFT_OUT, { dot: true, nocase: true });

/** A path → `<mode> <object id>`. */
export type Files = Map<string, string>;

export interface Change {
  path: string;
  change: "added" | "modified" | "deleted";
}

/** One folder as it is here, as the remote has it, and as both once had it. */
export interface Comparison extends SyncedFolder {
  /** Works in the folder, on an index of its own that holds `local`. */
  git: Git;
  head: string | undefined;
  tip: string | undefined;
  /** Whether the remote has commits that this machine has not pulled. */
  behind: boolean;
  base: Files;
  local: Files;
  remote: Files;
  /** Whether a path is one that sync neither sends nor touches. */
  isLeftOut(path: string): boolean;
  scratch: string;
}

/**
 * Compares every folder that has files here or there. With `dryRun`, what git fetches and hashes goes to a temporary
 * folder, so that the answer is true and the repository stays as it is. With `offline`, the last known remote counts.
 */
export async function withComparisons<T>(
  project: Project,
  repository: Repository,
  { dryRun, offline = false }: { dryRun: boolean; offline?: boolean },
  work: (comparisons: Comparison[]) => Promise<T> | T,
): Promise<T> {
  const scratch = mkdtempSync(join(tmpdir(), "skilldeck-sync-"));
  try {
    for (const name of ["objects", "empty"]) mkdirSync(join(scratch, name));
    const objects = {
      GIT_OBJECT_DIRECTORY: join(scratch, "objects"),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(repository.gitFolder, "objects")),
    };
    const git = repository.git.with(dryRun ? objects : {});
    const folders = syncedFolders(project.host, repository);
    const tips = offline ? await knownTips(git) : await fetchTips(git, folders);
    const comparisons: Comparison[] = [];
    for (const [position, folder] of folders.entries()) {
      const tip = tips.get(folder.branch);
      if (!tip && !existsSync(folder.path)) continue;
      const place = existsSync(folder.path) ? folder.path : join(scratch, "empty");
      const own = git.with({ GIT_WORK_TREE: place, GIT_INDEX_FILE: join(scratch, `index-${position}`) }, place);
      comparisons.push(await compare(project, folder, own, tip, scratch));
    }
    return await work(comparisons);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

export function changesBetween(from: Files, to: Files): Change[] {
  return [...new Set([...from.keys(), ...to.keys()])]
    .filter((path) => from.get(path) !== to.get(path))
    .sort(compareText)
    .map((path) => ({ path, change: !from.has(path) ? "added" : to.has(path) ? "modified" : "deleted" }));
}

/** Records that the folder and the remote now have `commit` in common. */
export async function markSynced(
  { git }: Repository,
  { ref, branch, isMain }: SyncedFolder,
  commit: string,
): Promise<void> {
  for (const name of [ref, `refs/remotes/origin/${branch}`]) await git.run(["update-ref", "-m", "sync", name, commit]);
  if (isMain) await git.run(["reset", "--quiet"]);
}

async function fetchTips(git: Git, folders: SyncedFolder[]): Promise<Map<string, string>> {
  const tips = tipsIn(await git.run(["ls-remote", "--heads", "origin"]), "refs/heads/");
  const wanted = folders.flatMap(({ branch }) => (tips.has(branch) ? `refs/heads/${branch}` : []));
  const leavesNoTrace = ["--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--refmap="];
  if (wanted.length > 0) await git.run(["fetch", "--quiet", ...leavesNoTrace, "origin", ...wanted]);
  return tips;
}

async function knownTips(git: Git): Promise<Map<string, string>> {
  return tipsIn((await git.ask(["show-ref"])) ?? "", "refs/remotes/origin/");
}

function tipsIn(listing: string, prefix: string): Map<string, string> {
  const refs = listing.split("\n").map((line) => line.split(/\s/));
  return new Map(refs.flatMap(([id, name]) => (name?.startsWith(prefix) ? [[name.slice(prefix.length), id!]] : [])));
}

async function compare(
  project: Project,
  folder: SyncedFolder,
  git: Git,
  tip: string | undefined,
  scratch: string,
): Promise<Comparison> {
  const registry = project.registry();
  const state = [registry, stateFolder(project.host)].map(realPath).filter((own) => !isInside(own, folder.path));
  const isLeftOut = (path: string): boolean => {
    const parts = path.split("/");
    // A client keeps its own things, such as built-in skills, in the hidden entries of its folder.
    if (parts.some((part) => isLeftOutName(part)) || (!folder.isMain && path.startsWith("."))) return true;
    // Skilldeck's own skill may be a link into the state folder.
    const file = parts.length === 1 ? realPath(join(folder.path, path)) : join(folder.path, path);
    if (state.some((own) => isInside(own, file))) return true;
    return [1, 2].some((depth) =>
      isGenerated(join(folder.path, ...parts.slice(0, -depth)), parts.slice(-depth).join("/"), registry),
    );
  };
  // A folder that is gone altogether is restored, and never taken for the deletion of all of its skills.
  const head = existsSync(folder.path) ? await git.ask(["rev-parse", "--verify", "--quiet", folder.ref]) : undefined;
  const common = head && tip ? await git.ask(["merge-base", head, tip]) : undefined;
  const filesOf = async (commit: string | undefined): Promise<Files> =>
    filesIn(commit ? await git.list(["ls-tree", "-r", "-z", commit]) : []);
  const [base, remote, local] = [await filesOf(common), await filesOf(tip), await stage(git, head, isLeftOut)];
  return { ...folder, git, head, tip, behind: tip !== common, base, local, remote, isLeftOut, scratch };
}

/** Brings the index to what the folder holds now. */
async function stage(git: Git, head: string | undefined, isLeftOut: (path: string) => boolean): Promise<Files> {
  await git.run(["read-tree", head ?? "--empty"]);
  const tracked = filesIn(await git.list(["ls-files", "--stage", "-z"]));
  const unwanted = [...tracked].flatMap(([path, entry]) => (isLeftOut(path) || entry.startsWith("160000") ? path : []));
  await git.run(["update-index", "--force-remove", "-z", "--stdin"], unwanted.join("\0"));
  if (tracked.size > unwanted.length) await git.run(["add", "--update"]);
  const excludes = LEFT_OUT.map((pattern) => `--exclude=${pattern}`);
  const untracked = await git.list(["ls-files", "--others", "--exclude-standard", ...excludes, "-z"]);
  // Git lists a skill that is a clone as one folder, and would save only the id of its commit.
  const fresh = untracked.flatMap((path) =>
    path.endsWith("/") ? filesUnder(git.folder, join(git.folder, path)) : path,
  );
  await git.run(
    ["update-index", "--add", "--replace", "-z", "--stdin"],
    fresh.filter((path) => !isLeftOut(path)).join("\0"),
  );
  return filesIn(await git.list(["ls-files", "--stage", "-z"]));
}

function filesUnder(root: string, folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name === ".git" || isLeftOutName(entry.name)) return [];
    if (entry.isDirectory()) return filesUnder(root, path);
    return entry.isFile() || entry.isSymbolicLink() ? [toPosix(relative(root, path))] : [];
  });
}

/** Reads the lines of `ls-tree` and of `ls-files --stage`. */
function filesIn(lines: string[]): Files {
  return new Map(
    lines.map((line) => {
      const [, mode, id, path] = /^(\d+) (?:\w+ )?([0-9a-f]{40,})[^\t]*\t([^]*)$/.exec(line)!;
      return [path!, `${mode} ${id}`];
    }),
  );
}
