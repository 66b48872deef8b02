import type { Library } from "../project/library";
import type { Skill } from "../skills/skill";
import { findTool, type Tool, toolsOf } from "./tool";

interface Chosen {
  skill: Skill;
  tools: Tool[];
  /** The skill itself was named. */
  whole: boolean;
}

export function toolsNamed(library: Library, name: string): Chosen {
  if (/^[\w-]+__/.test(name) && !library.get(name)) {
    const { skill, tool } = findTool(library, name);
    return { skill, tools: [tool], whole: false };
  }
  const skill = library.find(name);
  return { skill, tools: toolsOf(skill, library), whole: true };
}

export function bySkill(library: Library, typed: readonly string[]): Chosen[] {
  const merged = new Map<Skill, Chosen>();
  for (const next of [...new Set(typed)].map((name) => toolsNamed(library, name))) {
    const known = merged.get(next.skill);
    if (!known || next.whole) merged.set(next.skill, next);
    else if (!known.whole) known.tools.push(...next.tools);
  }
  return [...merged.values()];
}
