import { type Library, unknownSkill } from "../project/library";
import type { Skill } from "../skills/skill";
import { UserError } from "../system/errors";

/** A skill's name without the `/` or `$` with which clients call it. */
export function plainName(typed: string): string {
  return typed.trim().replace(/^[/$]/, "");
}

/** The skill that a model means. Skills refer to each other as `plugin:skill`, also when installed without the plugin. */
export function skillCalled(library: Library, typed: string): Skill | undefined {
  const name = plainName(typed);
  const withoutPlugin = library.get(name.slice(name.indexOf(":") + 1));
  return library.get(name) ?? (withoutPlugin?.root.plugin ? undefined : withoutPlugin);
}

/** The skill of this name, if a model may have it. Otherwise it throws with the reason. */
export function offeredSkill(library: Library, typed: string): Skill {
  const name = plainName(typed);
  const skill = skillCalled(library, name);
  if (!skill)
    throw unknownSkill(
      name,
      library.offered.filter(({ onlyWhenNamed }) => !onlyWhenNamed),
    );
  if (!library.offers(skill.name)) throw new UserError("not-offered", whyNotOffered(library, skill));
  return skill;
}

function whyNotOffered(library: Library, skill: Skill): string {
  if (!skill.enabled) return `The skill "${skill.name}" is disabled. Only the user can turn it on again.`;
  if (library.available.includes(skill)) return `The config excludes the skill "${skill.name}".`;
  return `The skill "${skill.name}" cannot be read: ${skill.problems[0]?.message}`;
}
