import type { Match, Ranking } from "../routing/ranking";
import type { Search } from "../routing/search";
import type { Skill } from "../skills/skill";
import { compareText } from "../system/text";

/** How many of the best by words, and of the best by meaning, are weighed against each other. */
const SHORTLIST = 30;
/** A cosine above this counts for a skill, and one below it against. Unrelated texts get about 0.5. */
const NEUTRAL_SIMILARITY = 0.62;
/** What one unit of cosine is worth, on the scale on which a confidence of 1 fits. */
const MEANING_WEIGHT = 3.3;

export interface Evidence {
  /** The words of the request as it was typed, which names no skill. */
  typed: Search;
  /** Its words once restated in the skills' language. The same as `typed` if it needed no restating. */
  restated: Search;
  similarities: Map<Skill, number>;
}

/** Ranks by the words' confidence in each skill, moved up or down by how close the skill is in meaning. */
export function blend({ typed, restated, similarities }: Evidence, top: number): Ranking {
  const size = Math.max(top, SHORTLIST);
  const byWords = restated.best(size);
  const byMeaning = [...similarities].sort((left, right) => right[1] - left[1]).slice(0, size);
  const shortlist = new Set([...byWords.map(({ skill }) => skill), ...byMeaning.map(([skill]) => skill)]);
  const fullScore = byWords[0]?.score ? byWords[0].score / restated.confidence : 1;
  const ordered = [...shortlist]
    .filter((skill) => typed.allows(skill))
    .map((skill): Match => {
      const { score, words } = restated.match(skill);
      const similarity = similarities.get(skill)!;
      const change = fullScore * MEANING_WEIGHT * (similarity - NEUTRAL_SIMILARITY);
      return { skill, score: score + change, named: false, words, similarity };
    })
    .filter(({ score }) => score > 0)
    .sort((left, right) => right.score - left.score || compareText(left.skill.name, right.skill.name));
  return restated.conclude(top, ordered, (ordered[0]?.score ?? 0) / fullScore);
}
