/** The input by which a switch is given its skills: by name, or all of them. */
import type { Library } from "../../core/project/library";
import type { Skill } from "../../core/skills/skill";
import type { Scope } from "../../core/system/host";
import { nameList, toggle } from "../fields";
import { InputError } from "../input-errors";

export const skillChoice = {
  names: nameList("The skills.", { argument: "[skill...]", mayBePath: true }),
  all: toggle("Every skill that is not a plugin's. For every project, only the global skills."),
};

export function chosenSkills(
  library: Library,
  { names, all }: { names: string[]; all: boolean },
  scope: Scope,
): Skill[] {
  if (all === names.length > 0) {
    const problem = all ? "Name skills or ask for all of them, but not both." : "Name at least one skill.";
    throw new InputError([{ path: ["names"], problem }]);
  }
  if (!all) return [...new Set(names.map((name) => library.find(name)))];
  // A plugin's folder is replaced at each update, which would break a link to it.
  return library.skills.filter(
    (skill) => !skill.shadowedBy && !skill.root.plugin && (scope === "workspace" || skill.scope === "global"),
  );
}
