import { existsSync, mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { DEFAULT_SKILL_FOLDER } from "../skills/roots";
import { globalSkillRoots } from "../skills/skill-folders";
import type { Caller } from "../system/caller";
import { readTextIfPresent, writeAtomically } from "../system/disk";
import { UserError } from "../system/errors";
import { Git } from "../system/git";
import type { Host } from "../system/host";
import { isInside, realPath, toPosix } from "../system/paths";
import { maskSecrets } from "../system/redact";

/** What is never backed up, as git's patterns. They also keep a `git add` by hand from taking it. */
export const LEFT_OUT = [
  ...[".env", ".env[._-]*", ".envrc", "*.env", ".parasite-skill", ".parasite-skill.links.json", ".skilldeck"],
  ...["tool-runs.jsonl", "node_modules", "__pycache__", ".venv", ".DS_Store"],
];

export interface Repository {
  /** Works in `~/.agents/skills`. */
  git: Git;
  gitFolder: string;
  branch: string;
  /** With any password masked. */
  remote: string;
}

/** A folder of global skills, and the branch of the remote that holds it. */
export interface SyncedFolder {
  path: string;
  branch: string;
  /** The local ref of what it last had in common with the remote. */
  ref: string;
  isMain: boolean;
}

export function mainFolder(host: Host): string {
  return join(host.home, DEFAULT_SKILL_FOLDER);
}

/** Returns the address that the remote had before, if it had one. */
export async function setUp(host: Host, caller: Caller, address: string): Promise<string | undefined> {
  const folder = mainFolder(host);
  mkdirSync(folder, { recursive: true });
  const git = new Git(host, caller, folder);
  if (!existsSync(join(folder, ".git"))) await git.run(["init", "--initial-branch=main"]);
  const previous = await git.ask(["remote", "get-url", "origin"]);
  await git.run(["remote", previous ? "set-url" : "add", "--", "origin", address]);
  const excludes = join(await git.run(["rev-parse", "--absolute-git-dir"]), "info", "exclude");
  const lines = (readTextIfPresent(excludes, 1024 * 1024) ?? "").split("\n").filter(Boolean);
  await writeAtomically(excludes, `${[...lines, ...LEFT_OUT.filter((line) => !lines.includes(line))].join("\n")}\n`);
  return previous && maskSecrets(previous);
}

/** Undefined before `sync --init`. It contacts nobody. */
export async function findRepository(host: Host, caller: Caller): Promise<Repository | undefined> {
  const git = new Git(host, caller, mainFolder(host));
  const remote = existsSync(join(git.folder, ".git")) && (await git.ask(["remote", "get-url", "origin"]));
  if (!remote) return undefined;
  const gitFolder = await git.run(["rev-parse", "--absolute-git-dir"]);
  const branch = await git.ask(["symbolic-ref", "--short", "HEAD"]);
  if (!branch || existsSync(join(gitFolder, "MERGE_HEAD"))) {
    throw new UserError(
      "git-busy",
      `${git.folder} is in the middle of a merge, or on no branch. Settle that with git.`,
    );
  }
  return { git: git.with({ GIT_DIR: gitFolder }), gitFolder, branch, remote: maskSecrets(remote) };
}

/** The main folder is the main branch, as in parasite-skill. Each client's folder under the home has its own. */
export function syncedFolders(host: Host, { branch }: Repository): SyncedFolder[] {
  const folders = [{ path: realPath(mainFolder(host)), branch, ref: `refs/heads/${branch}`, isMain: true }];
  for (const root of globalSkillRoots(host)) {
    const path = realPath(root.path);
    const overlaps = folders.some((known) => isInside(known.path, path) || isInside(path, known.path));
    if (root.plugin || overlaps || !isInside(host.home, root.path)) continue;
    const name = toPosix(relative(host.home, root.path)).replace(/\W+/g, "-").replace(/^-/, "");
    folders.push({ path, branch: `folders/${name}`, ref: `refs/skilldeck/${name}`, isMain: false });
  }
  return folders;
}
