import { keyOf, pairKey } from "./keys";
import { type Passages, passagesOf } from "./passages";
import type { MatchedWord } from "./ranking";
import { foreignStem, isForeign, isStopWord, typedWords, wordsOf } from "./terms";

export const FIELDS: MatchedWord["field"][] = ["name", "description", "heading", "body"];

/** A mark packs how strongly a skill is about a term with the weightiest field that holds the term. */
export type Marks = Map<number, number>;

const LEVELS = 63;

export const strengthOf = (mark: number): number => (mark >> 2) / LEVELS;
export const fieldOf = (mark: number): number => mark & 3;

const PARTS: { part: keyof Passages; field: number; weight: number; usual: number; b: number; pairs: boolean }[] = [
  { part: "name", field: 0, weight: 3, usual: 3, b: 0, pairs: true },
  { part: "description", field: 1, weight: 1.3, usual: 35, b: 0.5, pairs: true },
  { part: "headings", field: 2, weight: 0.5, usual: 55, b: 0.75, pairs: true },
  { part: "purpose", field: 3, weight: 0.5, usual: 70, b: 0.75, pairs: true },
  { part: "prose", field: 3, weight: 0.25, usual: 550, b: 0.75, pairs: false },
  { part: "code", field: 3, weight: 0.1, usual: 250, b: 0.75, pairs: false },
];

/** BM25F's term weights. Lengths are set against fixed usual ones, so a skill's marks depend on that skill alone. */
export function weigh(skill: { name: string; description: string; body: string }): Marks {
  const passages = passagesOf(skill);
  const totals = new Map<number, { count: number; field: number }>();
  const descriptionIsForeign = isForeign(typedWords(skill.description).flatMap(wordsOf));
  for (const { part, field, weight, usual, b, pairs } of PARTS) {
    const words = typedWords(passages[part]).flatMap(wordsOf);
    const foreign = isForeign(words) ?? descriptionIsForeign;
    const keys = words
      .filter((word) => !isStopWord(word, foreign))
      .map((word) => keyOf(foreign && !word.unspaced ? foreignStem(word.plain) : word.stem));
    const share = weight / (1 - b + (b * Math.max(keys.length, usual / 2)) / usual);
    const add = (key: number): void => {
      const total = totals.get(key);
      if (total) total.count += share;
      else totals.set(key, { count: share, field });
    };
    keys.forEach((key, at) => {
      add(key);
      if (pairs && at > 0) add(pairKey(keys[at - 1]!, key));
    });
  }
  const marks: Marks = new Map();
  for (const [key, { count, field }] of totals)
    marks.set(key, (Math.ceil((LEVELS * count) / (count + 1)) << 2) | field);
  return marks;
}
