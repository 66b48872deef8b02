import { type Dirent, lstatSync, readdirSync, readlinkSync, renameSync, symlinkSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, sep } from "node:path";
import { PROJECT_SKILL_FOLDERS } from "../clients/skill-folders";
import { PROJECT_CONFIG_NAMES } from "../config/config";
import type { Library } from "../library";
import type { Project } from "../project";
import { readTextIfPresent } from "../system/disk";
import { messageOf } from "../system/errors";
import { stateFolder } from "../system/host";
import { realPath, resolveTyped } from "../system/paths";

/** Entries of a project that git, an editor, a client or Skilldeck will run or obey later, outside any sandbox. */
const GUARDED_NAMES = new Set([
  ...PROJECT_CONFIG_NAMES,
  ...PROJECT_SKILL_FOLDERS.map((folder) => folder.split(sep)[0]!),
  ...[".git", ".githooks", ".husky", ".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml", ".envrc"],
  ...[".vscode", ".devcontainer", ".devcontainer.json", ".idea", ".zed", ".continue", ".copilot", ".skilldeck"],
  ...[".mcp.json", "opencode.json", "opencode.jsonc"],
]);
const MAX_SEARCHED_FOLDERS = 200;
const SET_ASIDE = "blocked-by-skilldeck";

/** The paths that stay read-only for a script that may write to `writable`. They need not exist. */
export function guardedPaths(project: Project, library: Library, writable: readonly string[]): string[] {
  const { host } = project;
  const { roots } = library.plan;
  const isWritable = (path: string): boolean => writable.some((folder) => path.startsWith(folder + sep));
  const holdsWritable = (path: string): boolean => writable.some((folder) => `${folder}${sep}`.startsWith(path + sep));
  // These are guarded for what they hold, so they do not make a project inside them read-only.
  const holders = [...roots.map(({ path }) => path), project.registry(library.config)].filter(
    (path) => !holdsWritable(realPath(path)),
  );
  const clientFolders = roots
    .flatMap(({ path, scope, added, plugin }) =>
      scope === "global" && !added && !plugin ? realPath(dirname(path)) : [],
    )
    .filter((path) => isWritable(path) || writable.includes(path));
  const named = [
    ...holders,
    ...clientFolders,
    stateFolder(host),
    join(host.installFolder, "dist"),
    ...(host.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder) && isWritable(folder)),
    ...writable.flatMap((folder) => [...guardedIn(folder), ...hooksFolderOf(folder, host.home)]),
  ];
  const skills = library.skills
    .filter((skill) => skill.realPath !== skill.path || !holders.includes(skill.root.path))
    .map((skill) => skill.realPath)
    .filter((path) => isWritable(path) || holdsWritable(path));
  return [...new Set([...named, ...named.map(realPath), ...skills])];
}

/**
 * A mount can protect neither a path that does not exist nor a link. So this notes how those stand, and returns a
 * function for after the run, which renames what has appeared there, puts links back, and says what it did.
 */
export function watchUnmountable(paths: readonly string[]): () => string[] {
  const before = paths
    .toSorted((left, right) => left.length - right.length)
    .map((path) => ({ path, state: stateOf(path) }))
    .filter(({ state }) => state !== "present");
  return () => before.flatMap(({ path, state }) => (stateOf(path) === state ? [] : restore(path, state)));
}

function restore(path: string, state: string): string {
  const aside = `${path}.${SET_ASIDE}-${Date.now()}`;
  const wasWritten = stateOf(path) !== "absent";
  try {
    if (wasWritten) renameSync(path, aside);
    if (state !== "absent") symlinkSync(state.slice("link:".length), path);
  } catch (error) {
    return `The script wrote ${path}, which it may not, and that could not be undone (${messageOf(error)}). Check it.`;
  }
  const done = wasWritten ? `What it wrote is now ${basename(aside)}` : "The link is back";
  return `A sandboxed script may not write ${basename(path)}. ${done}.`;
}

/** Every guarded name at the top, and those that exist in the nearest folders below it. */
function guardedIn(top: string): string[] {
  const paths = [...GUARDED_NAMES].map((name) => join(top, name));
  const folders = [top];
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (GUARDED_NAMES.has(entry.name) || entry.name.endsWith(".code-workspace")) paths.push(path);
      else if (entry.name === "pyvenv.cfg" && folder !== top) paths.push(folder);
      else if (entry.isDirectory() && entry.name !== "node_modules" && folders.length < MAX_SEARCHED_FOLDERS)
        folders.push(path);
    }
  }
  return paths;
}

function hooksFolderOf(folder: string, home: string): string[] {
  const config = readTextIfPresent(join(folder, ".git", "config"), 1024 * 1024) ?? "";
  const typed = /^[ \t]*hooksPath[ \t]*=[ \t]*"?([^"\n]+)/im.exec(config)?.[1];
  return typed ? [resolveTyped(typed.trim(), folder, home)] : [];
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function stateOf(path: string): "absent" | "present" | `link:${string}` {
  try {
    // Behind a link that the script has made, the path would be some other folder's, and not ours to rename.
    if (realPath(dirname(path)) !== dirname(path)) return "absent";
    return lstatSync(path).isSymbolicLink() ? `link:${readlinkSync(path)}` : "present";
  } catch {
    return "absent";
  }
}
