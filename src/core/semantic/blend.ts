import type { Match, Ranking } from "../routing/ranking";
import type { Search } from "../routing/search";
import type { Skill } from "../skills/skill";
import { compareText } from "../system/text";

/** How many of the best by words, and of the best by meaning, are weighed against each other. */
const SHORTLIST = 30;
/** A cosine above this counts for a skill, and one below it against. Unrelated texts get about 0.5. */
const NEUTRAL_SIMILARITY = 0.65;
/** What one unit of cosine is worth, in word score. Restated words are less sure. */
const MEANING_WEIGHT = { typed: 15, restated: 36 };
/** A skill that is this close, and this far ahead of the next, fits though it shares no word with the request. */
const STANDS_OUT = { similarity: 0.69, lead: 0.06 };
/** About the word score that just fits, for a request that gives no score to measure by. */
const USUAL_FITTING_SCORE = 3;

export interface Evidence {
  /** The words of the request as it was typed, which names no skill. */
  typed: Search;
  /** Its words in the skills' language, if any were translated. */
  restated: Search | undefined;
  similarities: Map<Skill, number>;
}

/** Ranks by the words' confidence in each skill, moved up or down by how close the skill is in meaning. */
export function blend({ typed, restated, similarities }: Evidence, top: number): Ranking {
  const [search, weight] = restated ? [restated, MEANING_WEIGHT.restated] : [typed, MEANING_WEIGHT.typed];
  const size = Math.max(top, SHORTLIST);
  const byWords = search.best(size);
  const byMeaning = [...similarities].sort((left, right) => right[1] - left[1]).slice(0, size);
  const shortlist = new Set([...byWords.map(({ skill }) => skill), ...byMeaning.map(([skill]) => skill)]);
  const fittingScore = search.confidence > 0 ? byWords[0]!.score / search.confidence : USUAL_FITTING_SCORE;
  const ordered = [...shortlist]
    .filter((skill) => typed.allows(skill))
    .map((skill): Match => {
      const { score, words } = search.match(skill);
      const similarity = similarities.get(skill)!;
      const change = weight * (similarity - NEUTRAL_SIMILARITY);
      return { skill, score: score + change, named: false, words, similarity };
    })
    .filter(({ score }) => score > 0)
    .sort((left, right) => right.score - left.score || compareText(left.skill.name, right.skill.name));
  const { score = 0, similarity = 0 } = ordered[0] ?? {};
  const standsOut = similarity >= Math.max(STANDS_OUT.similarity, (byMeaning[1]?.[1] ?? 0) + STANDS_OUT.lead);
  return search.conclude(top, ordered, Math.max(score / fittingScore, standsOut ? 1 : 0));
}
