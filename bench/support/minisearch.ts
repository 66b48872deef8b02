import MiniSearch from "minisearch";
import { readSkill } from "../../src/core/skills/read";
import type { PoolSkill } from "./data";

/** MiniSearch with its default options, over name, description and body. A result's `id` is the skill's name. */
export function miniSearchOf(skills: readonly PoolSkill[]): MiniSearch {
  const index = new MiniSearch({ fields: ["name", "description", "body"] });
  for (const { name, text } of skills) {
    const { description, body } = readSkill(name, "SKILL.md", Buffer.from(text));
    index.add({ id: name, name, description, body });
  }
  return index;
}
