import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { TRIGGER_FILE_NAMES } from "../../examples/triggers";
import type { Skill } from "../../skills/skill";
import { entriesOf, readTextIfPresent } from "../../system/disk";
import { UserError } from "../../system/errors";
import { isInside, realPath } from "../../system/paths";

const MAX_GUESSED_BYTES = 1024 * 1024;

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
    const isForTests = folder !== skill.realPath || explicit;
    const named = evals || isForTests ? present(TRIGGER_FILE_NAMES) : undefined;
    const triggers = named ?? (isForTests ? triggerFileByContent(folder) : undefined);
    if (evals) return { folder, evals, triggers };
    if (triggers) found.push({ folder, evals, triggers });
  }
  return found[0];
}

/** Authors give the file many names. Results have the same keys, but are an object and not a list. */
function triggerFileByContent(folder: string): string | undefined {
  const files = entriesOf(folder).filter((entry) => entry.isFile() && /(?<!^evals)\.json$/i.test(entry.name));
  const holdsQueries = (file: string): boolean =>
    statSync(file).size <= MAX_GUESSED_BYTES &&
    /^\s*\[[^]*"should_trigger"/.test(readTextIfPresent(file, MAX_GUESSED_BYTES) ?? "");
  return files
    .map(({ name }) => join(folder, name))
    .sort()
    .find(holdsQueries);
}

/** Returns `file`, unless a link takes it out of both the skill and the project. */
export function confined(projectFolder: string, skill: Skill, file: string): string {
  const real = realPath(file);
  if (isInside(skill.realPath, real) || isInside(projectFolder, real)) return file;
  const message = `${file} leads outside the skill. It is used only if you name its folder.`;
  throw new UserError("outside-link", message, 2).suggest("runEvals", { skills: [skill.path], evals: dirname(real) });
}

/** Returns `file`, unless a plugin owns it or a link would steer the write into some other file. */
export function writable(skill: Skill, file: string): string {
  if (skill.root.plugin && isInside(skill.realPath, file)) {
    throw new UserError("read-only", `"${skill.name}" belongs to the plugin ${skill.root.plugin}. Edit a copy.`, 2);
  }
  if (realPath(file) === file) return file;
  throw new UserError("linked-file", `${file} is reached through a link, so Skilldeck does not write to it.`, 2);
}
