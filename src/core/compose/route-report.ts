import { nearest } from "../config/config";
import { requireSet } from "../config/sets";
import type { Library } from "../project/library";
import type { Match, MatchedWord, Routed } from "../routing/ranking";
import { rounded, scoreSets } from "./order";

const DEFAULT_TOP = 8;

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

export function explain({ skill, score, named, words, similarity }: Match): ExplainedMatch {
  return { name: skill.name, description: skill.description, score: rounded(score), named, words, similarity };
}

export function routerFor(
  library: Library,
  input: { top?: number; set?: string },
): (request: string) => Promise<RouteResult> {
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
