import type { SkillRow } from "../../src/protocol/skills";
import { filterFor, type Knowledge } from "./filters";

const folded = new WeakMap<SkillRow, string>();

/** The skills that hold every word, in any case and with or without accents. Those that have them in the name lead. */
export function search(skills: SkillRow[], text: string, knowledge: Knowledge): SkillRow[] {
  const terms = fold(text).split(/\s+/).filter(Boolean);
  const words = terms.filter((term) => !filterFor(term));
  const filters = terms.flatMap((term) => filterFor(term) ?? []);
  const filtered = skills.filter((skill) => filters.every((filter) => filter(skill, knowledge)));
  if (words.length === 0) return filtered;
  const [byName, byDescription]: [SkillRow[], SkillRow[]] = [[], []];
  for (const skill of filtered) {
    const haystack = haystackOf(skill);
    if (!words.every((word) => haystack.includes(word))) continue;
    const nameEnd = haystack.indexOf("\n");
    (words.every((word) => haystack.indexOf(word) < nameEnd) ? byName : byDescription).push(skill);
  }
  return [...byName, ...byDescription];
}

/** Several words and no filter: worth asking the router about too. */
export function readsAsTask(text: string): boolean {
  const terms = text.trim().split(/\s+/);
  return !terms.some(filterFor) && (terms.length > 1 || /\p{Script=Han}/u.test(text));
}

function haystackOf(skill: SkillRow): string {
  if (!folded.has(skill)) folded.set(skill, fold(`${skill.name}\n${skill.description}`));
  return folded.get(skill)!;
}

function fold(text: string): string {
  return text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
}
