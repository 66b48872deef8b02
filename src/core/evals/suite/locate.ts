import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Skill } from "../../skills/skill";
import { UserError } from "../../system/errors";
import { isInside, realPath } from "../../system/paths";

export const TRIGGER_FILE_NAMES = ["triggers.json", "eval_set.json", "eval_queries.json"];

export interface SuiteFiles {
  folder: string;
  evals: string | undefined;
  triggers: string | undefined;
}

/**
 * The first folder with an evals.json: `explicit`, the project's `evals/<name>`, the skill's `evals`, the skill's own.
 * Failing that, the first with triggers alone.
 */
export function locateSuite(projectFolder: string, skill: Skill, explicit?: string): SuiteFiles | undefined {
  const folders = explicit
    ? [explicit]
    : [join(projectFolder, "evals", skill.name), join(skill.realPath, "evals"), skill.realPath];
  const found: SuiteFiles[] = [];
  for (const folder of folders.filter((candidate) => existsSync(candidate))) {
    const present = (names: string[]): string | undefined =>
      names.map((name) => join(folder, name)).find((file) => existsSync(file));
    // A skill may well ship a triggers.json of its own that is no test.
    const evals = present(["evals.json"]);
    const triggers = evals || folder !== skill.realPath || explicit ? present(TRIGGER_FILE_NAMES) : undefined;
    if (evals) return { folder, evals, triggers };
    if (triggers) found.push({ folder, evals, triggers });
  }
  return found[0];
}

/** Returns `file`, unless a link takes it out of both the skill and the project. */
export function confined(projectFolder: string, skill: Skill, file: string): string {
  const real = realPath(file);
  if (isInside(skill.realPath, real) || isInside(projectFolder, real)) return file;
  throw new UserError("outside-link", `${file} leads outside the skill. Pass --evals ${dirname(real)} to use it.`, 2);
}

/** Returns `file`, unless a plugin owns it or a link would steer the write into some other file. */
export function writable(skill: Skill, file: string): string {
  if (skill.root.plugin && isInside(skill.realPath, file)) {
    throw new UserError("read-only", `"${skill.name}" belongs to the plugin ${skill.root.plugin}. Edit a copy.`, 2);
  }
  if (realPath(file) === file) return file;
  throw new UserError("linked-file", `${file} is reached through a link, so Skilldeck does not write to it.`, 2);
}
