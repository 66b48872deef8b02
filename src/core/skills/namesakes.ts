/** Decides what skills of one name are to each other: copies of one skill, skills of different plugins, or rivals. */
import { dirname } from "node:path";
import { UserError } from "../system/errors";
import { OWN_SKILL_NAME, type Skill, type SkillRoot } from "./skill";

/**
 * Sets `shadowedBy` and `copies` on `skills`, which are in order of precedence, and renames a plugin's skill to
 * `plugin:skill` if its own name is not unique. Returns the skill that each name stands for.
 */
export function settleNames(skills: readonly Skill[]): Map<string, Skill> {
  const byName = new Map<string, Skill>();
  const ofPlugins = new Map<string, Skill[]>();
  for (const skill of skills) {
    if (skill.root.plugin) ofPlugins.set(skill.name, [...(ofPlugins.get(skill.name) ?? []), skill]);
    else claimName(byName, skill);
  }
  for (const namesakes of ofPlugins.values()) settlePluginSkills(byName, namesakes);
  return byName;
}

/** `plugin:skill`, as clients call a plugin's skill. Any other skill has just its name. */
export function qualifiedName({ name, bareName, root }: Skill): string {
  return bareName === undefined ? qualify(name, root) : name;
}

export function qualify(name: string, { plugin }: SkillRoot): string {
  return plugin ? `${plugin.split("@")[0]}:${name}` : name;
}

/** Whether a list of names, such as a set or the config's exclusions, has this skill under either of its names. */
export function isNamedIn(names: ReadonlySet<string>, skill: Skill): boolean {
  return (
    names.has(skill.bareName ?? skill.name) || (skill.root.plugin !== undefined && names.has(qualifiedName(skill)))
  );
}

/** The error for a name that several plugins give to a skill. */
export function ambiguousName(name: string, skills: readonly Skill[]): UserError {
  const names = new Set(skills.filter(({ bareName }) => bareName === name).map((skill) => skill.name));
  return new UserError(
    "ambiguous-skill",
    `Several plugins have a skill "${name}". Name one: ${[...names].join(", ")}.`,
  );
}

/** The skill first, and then the copies of it that lie in other clients' folders. */
export function withCopies(skill: Skill): Skill[] {
  return [skill, ...(skill.copies ?? [])];
}

/** Whether it is a further copy of the skill that is served in its place, as opposed to a different skill. */
export function isCopy(skill: Skill): boolean {
  return skill.shadowedBy?.copies?.includes(skill) ?? false;
}

function claimName(byName: Map<string, Skill>, skill: Skill): void {
  const holder = byName.get(skill.name);
  if (!holder) return void byName.set(skill.name, skill);
  skill.shadowedBy = holder;
  if (areCopies(holder, skill)) (holder.copies ??= []).push(skill);
}

/** `namesakes` have the same name in their headers. The skills outside plugins have claimed their names already. */
function settlePluginSkills(byName: Map<string, Skill>, namesakes: Skill[]): void {
  const { name } = namesakes[0]!;
  const plain = byName.get(name);
  const ordered = namesakes.toSorted((left, right) => Number(isPluginOff(left)) - Number(isPluginOff(right)));
  const first = ordered[0]!;
  const isUnique = !plain && ordered.every((skill) => skill.root.plugin === first.root.plugin || isPluginOff(skill));
  for (const skill of ordered) {
    if (isPluginOff(skill)) skill.enabled = false;
    // Two marketplaces can each have a plugin of one name.
    const usual = qualify(name, skill.root);
    const isTaken = (byName.get(usual) ?? skill).root.plugin !== skill.root.plugin;
    const qualified = isTaken ? `${skill.root.plugin}:${name}` : usual;
    const keepsName = plain ? areCopies(plain, skill) : isUnique && skill.root.plugin === first.root.plugin;
    if (!keepsName) Object.assign(skill, { name: qualified, bareName: name });
    claimName(byName, skill);
    if (!byName.has(qualified)) byName.set(qualified, isCopy(skill) ? skill.shadowedBy! : skill);
  }
  // Tool names and stored settings from before the clash go on meaning the skill that they meant.
  if (!byName.has(name)) byName.set(name, first);
}

function areCopies(first: Skill, second: Skill): boolean {
  if (first.root.path === second.root.path) return false;
  if (first.root.plugin) return first.root.plugin === second.root.plugin;
  if (second.root.plugin) return first.scope === "global" && first.description === second.description;
  if (first.name === OWN_SKILL_NAME) return true;
  if (first.scope !== second.scope || first.root.added || second.root.added) return false;
  // A skill in a subproject overrides the repository's on purpose.
  return first.scope === "global" || dirname(dirname(first.root.path)) === dirname(dirname(second.root.path));
}

function isPluginOff({ root }: Skill): boolean {
  return root.pluginSwitch?.isOff ?? false;
}
