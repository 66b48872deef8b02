import type { Scope } from "../system/host";
import { instructionsDiffer } from "./copies";
import { isCopy, qualifiedName } from "./namesakes";
import type { Problem, Skill } from "./skill";

export interface ListedSkill {
  name: string;
  description: string;
  scope: Scope;
  /** The skill's folder. Every operation that takes a skill's name takes this too. */
  path: string;
  /** Its SKILL.md. */
  file: string;
  enabled: boolean;
  shadowed: boolean;
  shadowedBy?: { scope: Scope; path: string };
  /** The plugin that owns it, which makes it read-only. */
  plugin?: string;
  /** For a plugin's skill, `plugin:skill`. It always works, and is also the `name` where the plain one is not unique. */
  qualifiedName?: string;
  /** Set if it is not `enabled` because the user has switched its plugin off. */
  pluginOff?: true;
  /** The same skill in other clients' folders, and whether the SKILL.md there differs. Each has an entry of its own too. */
  copies?: { path: string; differs: boolean }[];
  /** Set on such an entry. `shadowedBy` then gives the copy that is served. */
  isCopy?: true;
  problems: Problem[];
}

export function listed(skill: Skill): ListedSkill {
  const { name, description, scope, path, file, enabled, shadowedBy, problems } = skill;
  const winner = shadowedBy && { scope: shadowedBy.scope, path: shadowedBy.path };
  const entry: ListedSkill = {
    name,
    description,
    scope,
    path,
    file,
    enabled,
    shadowed: Boolean(winner),
    shadowedBy: winner,
    plugin: skill.root.plugin,
    problems,
  };
  // These are rare, and keys that every entry has make a list of 10,000 skills measurably slower.
  if (skill.root.plugin) entry.qualifiedName = qualifiedName(skill);
  if (skill.root.pluginSwitch?.isOff) entry.pluginOff = true;
  if (skill.copies)
    entry.copies = skill.copies.map((copy) => ({ path: copy.path, differs: instructionsDiffer(skill, copy) }));
  if (isCopy(skill)) entry.isCopy = true;
  return entry;
}
