import type { Library } from "../../project/library";
import type { Match, Ranking } from "../../routing/ranking";
import type { Skill } from "../../skills/skill";
import type { Caller } from "../../system/caller";
import { checkpoint } from "../../system/progress";
import { contenders } from "../targets";
import type { Query } from "./keys";
import type { Plan } from "./plan";
import type { Measurements, TriggerResult } from "./results";

const TOP = 8;
const WORDS_SHOWN = 8;

type RouterOptions = Pick<Caller, "signal" | "progress"> & { description?: string };

/**
 * Routes requests with `skill` among the installed ones, under a trial description if one is given.
 * No skill's example requests count, since a test is of the description and its own queries are among the examples.
 */
export async function routerFor(
  library: Library,
  skill: Skill,
  description?: string,
): Promise<(request: string) => Ranking | Promise<Ranking>> {
  const among = contenders(library, skill);
  if (description === undefined) return (request) => library.route(request, { among, top: TOP, examples: false });
  const trial = await library.index.withDescription(skill, description);
  return (request) => trial.route(request, among, TOP);
}

export async function measurePlanWithRouter(
  library: Library,
  { skill, queries }: Plan,
  options: RouterOptions,
): Promise<Measurements> {
  return { measure: "router", model: null, triggers: await measureWithRouter(library, skill, queries, options) };
}

/** A query triggers when the router selects the skill, as `compose` would. */
export async function measureWithRouter(
  library: Library,
  skill: Skill,
  queries: readonly Query[],
  { description, ...caller }: RouterOptions,
): Promise<TriggerResult[]> {
  const route = await routerFor(library, skill, description);
  const results: TriggerResult[] = [];
  for (const { prompt, shouldTrigger } of queries) {
    await checkpoint(caller, { message: `Triggers of ${skill.name}`, done: results.length, total: queries.length });
    const ranking = await route(prompt);
    const own = ranking.selected.find((match) => match.skill === skill);
    const winner = own ?? ranking.selected[0];
    results.push({
      query: prompt,
      should_trigger: shouldTrigger,
      trigger_rate: own ? 1 : 0,
      triggers: own ? 1 : 0,
      runs: 1,
      pass: Boolean(own) === shouldTrigger,
      errors: 0,
      winner: winner?.skill.name ?? null,
      words: winner ? wordsOf(winner) : [],
      reason: [describeWin(winner), !own && shouldTrigger && describeLoss(skill, ranking)].filter(Boolean).join(" "),
    });
  }
  return results;
}

function describeWin(winner: Match | undefined): string {
  if (!winner) return "No skill matched.";
  const { skill, named, words } = winner;
  if (named) return `${skill.name} won because the request names it.`;
  if (words.length === 0) return `${skill.name} won on meaning, with no word in common.`;
  const inCatalog = words.some(({ field }) => field === "name" || field === "description");
  const caution = inCatalog ? "" : " None is in its description, which is all that a client's catalog shows.";
  return `${skill.name} won on: ${wordsOf(winner).join(", ")}.${caution}`;
}

function describeLoss(skill: Skill, { matches, nearest }: Ranking): string {
  if (skill.onlyWhenNamed) return `${skill.name} has disable-model-invocation, so a request must name it.`;
  const ranked = [...matches, ...nearest];
  const place = ranked.findIndex((match) => match.skill === skill);
  if (place === -1)
    return `${skill.name} ${ranked.length < TOP ? "shares no word with it" : `is not in the top ${TOP}`}.`;
  const standing = place === 0 ? "came nearest, but too weakly" : `ranked #${place + 1}`;
  return `${skill.name} ${standing}, on: ${wordsOf(ranked[place]!).join(", ") || "meaning"}.`;
}

/** Those in the name and description first, since they weigh most and are the ones to edit. */
function wordsOf({ words }: Match): string[] {
  const fields = ["name", "description", "heading", "body"];
  const ordered = words.toSorted((left, right) => fields.indexOf(left.field) - fields.indexOf(right.field));
  return [...new Set(ordered.map(({ word }) => word))].slice(0, WORDS_SHOWN);
}
