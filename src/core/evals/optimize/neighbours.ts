import type { Library } from "../../project/library";
import type { Skill } from "../../skills/skill";
import { quietly } from "../../system/errors";
import { routerFor } from "../run/router-triggers";
import { loadSuite } from "../suite/suite";
import { neighboursOf } from "../targets";

const NEIGHBOURS = 20;

interface Encroachment {
  /** How many requests of the neighbours were tried. */
  checked: number;
  taken: { skill: string; query: string }[];
}

/** The requests of nearby skills that the router would newly give to `skill` under `description`. */
export async function takenFromNeighbours(
  projectFolder: string,
  library: Library,
  skill: Skill,
  description: string,
): Promise<Encroachment> {
  // Both are trials, which go by words alone, so that only the description differs.
  const before = await routerFor(library, skill, skill.description);
  const after = await routerFor(library, skill, description);
  const wins = async (route: typeof before, query: string): Promise<boolean> =>
    (await route(query)).selected.some((match) => match.skill === skill);
  const result: Encroachment = { checked: 0, taken: [] };
  for (const neighbour of await neighboursOf(library, skill, description, NEIGHBOURS)) {
    for (const query of requestsOf(projectFolder, neighbour)) {
      result.checked++;
      if ((await wins(after, query)) && !(await wins(before, query)))
        result.taken.push({ skill: neighbour.name, query });
    }
  }
  return result;
}

/** Those of its suite. Without one that can be read, each sentence of its description stands in for a request. */
function requestsOf(projectFolder: string, skill: Skill): string[] {
  const sentences = skill.description
    .split(/(?<=[.!?。])\s+/)
    .filter((text) => !/\b(?:not|never)\b|n['’]t\b/i.test(text));
  const { triggers = [], cases = [] } = quietly(() => loadSuite(projectFolder, skill)) ?? {};
  const own = [
    ...triggers.filter(({ shouldTrigger }) => shouldTrigger),
    ...cases.filter(({ type }) => type !== "no-trigger"),
  ];
  const prompts = new Set(own.filter(({ unfilled }) => !unfilled).map(({ prompt }) => prompt));
  return prompts.size > 0 ? [...prompts] : sentences;
}
