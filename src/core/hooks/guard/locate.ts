import { join, relative } from "node:path";
import type { Library } from "../../project/library";
import type { Skill } from "../../skills/skill";
import { ancestors, isInside, realPath, toPosix } from "../../system/paths";
import { toolsOf } from "../../tools/tool";
import { knownEnding } from "./precheck";
import { kindOf, UNKNOWN } from "./shell-state";

export interface SkillFile {
  skill: Skill;
  /** Relative to the skill's folder, with `/`. */
  path: string;
}

/** The installed skills' files that `path` may be. There are several only if its start is not known. */
export function locate(library: Library, path: string, projectFolder: string): SkillFile[] {
  if (path.includes(UNKNOWN)) return guess(library, path, projectFolder);
  const byFolder = new Map(library.skills.map((skill) => [skill.realPath, skill]));
  // First where the file really is; then the way that led to it, for a skill's script that is a link to the outside.
  for (const way of [realPath(path), path]) {
    for (const folder of ancestors(way).slice(1)) {
      const skill = byFolder.get(realPath(folder));
      if (skill) return [{ skill, path: toPosix(relative(folder, way)) }];
    }
  }
  return [];
}

/** For `$SKILL_DIR/scripts/x.py`, where the variable was set by an earlier command or by the client. */
function guess(library: Library, path: string, projectFolder: string): SkillFile[] {
  const ending = knownEnding(path);
  if (!ending) return [];
  const own = join(projectFolder, ending);
  if (kindOf(own) === "file") return locate(library, own, projectFolder);
  const names = ending.split("/");
  return library.skills.flatMap((skill) => {
    // The ending may start inside the skill, or above it, as `skills/pdf/scripts/x.py` does.
    const folderAt = names.findIndex((name) =>
      [skill.path, skill.realPath].some((at) => toPosix(at).endsWith(`/${name}`)),
    );
    const inside = [ending, names.slice(folderAt + 1).join("/")].find((candidate) => {
      const file = join(skill.realPath, candidate);
      return isInside(skill.realPath, file) && kindOf(file) === "file";
    });
    if (inside) return [{ skill, path: inside }];
    if (kindOf(join(skill.realPath, "scripts", ending)) !== "file") return [];
    return toolsOf(skill, library).flatMap((tool) =>
      tool.path === `scripts/${ending}` ? [{ skill, path: tool.path }] : [],
    );
  });
}
