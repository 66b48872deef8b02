import { dirname, join, sep } from "node:path";
import { PROJECT_CONFIG_NAMES } from "../../config/config";
import type { Library } from "../../project/library";
import type { Project } from "../../project/project";
import { PROJECT_SKILL_FOLDERS } from "../../skills/skill-folders";
import { entriesOf, readTextIfPresent } from "../../system/disk";
import { stateFolder } from "../../system/host";
import { realPath, resolveTyped } from "../../system/paths";
import { pathFolders } from "../programs";
import { isFolder } from "./confinement";

/** Entries of a project that git, an editor, a client or Skilldeck will run or obey later, outside any sandbox. */
export const GUARDED_NAMES = new Set([
  ...PROJECT_CONFIG_NAMES,
  ...PROJECT_SKILL_FOLDERS.map((folder) => folder.split(sep)[0]!),
  ...[".git", ".githooks", ".husky", ".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml", ".envrc"],
  ...[".vscode", ".devcontainer", ".devcontainer.json", ".idea", ".zed", ".continue", ".copilot", ".skilldeck"],
  ...[".mcp.json", "opencode.json", "opencode.jsonc"],
]);
const MAX_SEARCHED_FOLDERS = 200;
export const WORKSPACE_FILE_ENDING = ".code-workspace";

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
    ...pathFolders(host).filter(isWritable),
    ...writable.filter(isFolder).flatMap((folder) => [...guardedIn(folder), ...hooksFolderOf(folder, host.home)]),
  ];
  const skills = library.skills
    .filter((skill) => skill.realPath !== skill.path || !holders.includes(skill.root.path))
    .map((skill) => skill.realPath)
    .filter((path) => isWritable(path) || holdsWritable(path));
  return [...new Set([...named, ...named.map(realPath), ...skills])];
}

/** Whether a relative path passes through a guarded name. Nothing obeys the settings that installed packages bring along. */
export function hasGuardedName(path: string): boolean {
  const names = path.toLowerCase().split(sep);
  const own = names.includes("node_modules") ? names.slice(0, names.indexOf("node_modules")) : names;
  return own.some((name) => GUARDED_NAMES.has(name) || name.endsWith(WORKSPACE_FILE_ENDING));
}

/** Every guarded name at the top, and those that exist in the nearest folders below it. */
function guardedIn(top: string): string[] {
  const paths = [...GUARDED_NAMES].map((name) => join(top, name));
  const folders = [top];
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (GUARDED_NAMES.has(entry.name) || entry.name.endsWith(WORKSPACE_FILE_ENDING)) paths.push(path);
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
