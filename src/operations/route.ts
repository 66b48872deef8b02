import * as z from "zod";
import { rounded, scoreSets } from "../core/compose/order";
import { nearest } from "../core/config/config";
import { requireSet } from "../core/config/sets";
import type { Library, Routed } from "../core/library";
import type { Match, MatchedWord } from "../core/routing/ranking";
import { Pace } from "../core/system/progress";
import { defineOperation } from "./operation";

const DEFAULT_TOP = 8;

export const requestText = z.string().trim().min(1, "describe the task");

const options = z.object({
  top: z.int().positive().optional(),
  /** Keep to this set's members. */
  set: z.string().optional(),
});

export interface ExplainedMatch {
  name: string;
  description: string;
  score: number;
  named: boolean;
  words: MatchedWord[];
  /** From 0 to 1, when routing by meaning. */
  similarity?: number;
}

export interface RouteResult extends Pick<Routed, "mode" | "note" | "restated"> {
  idea: string;
  /** `[name, score]`, best first. Empty when nothing matches. */
  scores: [string, number][];
  /** The closest skills, when nothing matches. */
  nearest: [string, number][];
  /** What compose would select, in the order of the work. */
  selected: string[];
  /** `scores`, or else `nearest`, with the reasons. */
  explained: ExplainedMatch[];
  sets?: [string, number][];
  set?: string;
  filters: { excludeSkills: string[]; enabledSets: string[]; minScore: number };
}

export const routeRequest = defineOperation(
  options.extend({ request: requestText }),
  async (project, input, { progress }) => routerFor(await project.library({ progress }), input)(input.request),
);

/** Many requests against one reading of the library. */
export const routeBatch = defineOperation(
  options.extend({ requests: z.array(z.string()) }),
  async (project, input, caller) => {
    const route = routerFor(await project.library({ progress: caller.progress }), input);
    const results: RouteResult[] = [];
    const pace = new Pace();
    for (const request of input.requests) {
      results.push(await route(request));
      caller.progress?.({ message: "Routing", done: results.length, total: input.requests.length });
      if (pace.due()) await pace.rest();
    }
    return results;
  },
);

export function explain({ skill, score, named, words, similarity }: Match): ExplainedMatch {
  return { name: skill.name, description: skill.description, score: rounded(score), named, words, similarity };
}

function routerFor(library: Library, input: z.output<typeof options>): (request: string) => Promise<RouteResult> {
  const { layers } = library.config;
  const top = input.top ?? nearest(layers, ({ route }) => route?.top) ?? DEFAULT_TOP;
  const minScore = nearest(layers, ({ route }) => route?.minScore) ?? 0;
  const set = input.set ?? nearest(layers, ({ defaultSet }) => defaultSet);
  const among = library.narrow(library.offered, {
    enabledSets: set === undefined ? [] : [requireSet(library.sets, set).name],
  });
  const filters = {
    excludeSkills: [...new Set(layers.flatMap(({ settings }) => settings.excludeSkills ?? []))],
    enabledSets: nearest(layers, ({ enabledSets }) => enabledSets) ?? [],
    minScore,
  };
  const pairs = (matches: Match[]): [string, number][] =>
    matches.map(({ skill, score }) => [skill.name, rounded(score)]);
  const isHighEnough = ({ score, named }: Match): boolean => named || score >= minScore;

  return async (request) => {
    const ranking = await library.route(request, { top, among });
    const matches = ranking.matches.filter(isHighEnough);
    const closest = matches.length > 0 ? [] : [...ranking.matches, ...ranking.nearest];
    return {
      idea: request,
      scores: pairs(matches),
      nearest: pairs(closest),
      selected: ranking.selected.filter(isHighEnough).map(({ skill }) => skill.name),
      explained: [...matches, ...closest].map(explain),
      ...(set === undefined ? { sets: scoreSets(library, matches) } : { set }),
      filters,
      mode: ranking.mode,
      note: ranking.note,
      restated: ranking.restated,
    };
  };
}
