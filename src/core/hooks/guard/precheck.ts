import { dirname, join } from "node:path";
import { ancestors, realPath } from "../../system/paths";
import { effectsOf } from "./effects";
import { ownCommandOf } from "./own-commands";
import { kindOf, type Machine, UNKNOWN } from "./shell-state";

const SKILL_FILES = ["SKILL.md", "skill.md"];

/**
 * Whether `judgeCommand` has anything to say about a shell command: it starts a file under a folder with a SKILL.md,
 * prints a SKILL.md, or calls a guarded command of Skilldeck. This runs before every shell command of an agent, so it
 * reads no config and no index, and must import nothing heavy.
 */
export function mayStartScript(command: string, cwd: string, machine: Machine): boolean {
  const { started, read, ownCalls, isTangled } = effectsOf({ command, cwd }, machine);
  if (isTangled || read.length > 0 || ownCalls.some(({ args }) => ownCommandOf(args))) return true;
  return [...new Set(started.map(({ path }) => path))].some((path) =>
    path.includes(UNKNOWN) ? knownEnding(path) : skillFolderOf(path),
  );
}

/** The whole folders and file name with which a partly known path ends, such as `scripts/x.py`. */
export function knownEnding(path: string): string | undefined {
  const names = path.split("/").slice(1);
  const ending = names.slice(names.lastIndexOf("..") + 1).filter((name) => name && name !== ".");
  return ending.join("/") || undefined;
}

/** The nearest folder with a SKILL.md above the file, by its real path or else by the path as given. */
export function skillFolderOf(path: string): string | undefined {
  const folders = new Set([...ancestors(dirname(realPath(path))), ...ancestors(dirname(path))]);
  return [...folders].find((folder) => SKILL_FILES.some((name) => kindOf(join(folder, name))));
}
