import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Project } from "../project/project";
import { DEFAULT_SKILL_FOLDER, mayFollow, planSearch } from "../skills/roots";
import { isReservedName, nameFault } from "../skills/spec";
import { UserError } from "../system/errors";
import type { Scope } from "../system/host";
import { exists, realPath } from "../system/paths";

/** The folder that new and installed skills go into. Throws if it is a link that the person has not trusted. */
export function writableRoot(project: Project, scope: Scope): string {
  const root = join(scope === "global" ? project.host.home : project.folder, DEFAULT_SKILL_FOLDER);
  const plan = planSearch(project.host, project.folder, project.config(), undefined);
  if (scope === "global" || mayFollow(plan, root, realPath(root))) return root;
  throw new UserError("outside-link", `${root} leads outside the project. Trust the project to write there.`).suggest(
    "trustProject",
  );
}

/** Where a skill called `name` would go. Throws if the name is not valid or the place is taken. */
export function freeFolder(root: string, name: string): string {
  const fault = nameFault(name);
  if (fault) throw new UserError("invalid-name", fault);
  if (isReservedName(name))
    throw new UserError(
      "invalid-name",
      `Windows keeps the name "${name}" for a device, so no folder there can have it.`,
    );
  const folder = join(root, name);
  if (exists(folder)) throw new UserError("exists", `${folder} already exists.`);
  return folder;
}

/** Makes `folder` with all of `files`, or leaves nothing. */
export function writeNewFolder(folder: string, files: Record<string, string>): void {
  mkdirSync(dirname(folder), { recursive: true });
  // Without `recursive` this fails if another process has just made the folder.
  mkdirSync(folder);
  try {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
}
