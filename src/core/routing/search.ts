import type { Skill } from "../skills/skill";
import { compareText } from "../system/text";
import { keyOf, pairKey } from "./keys";
import { type Naming, readNaming } from "./naming";
import type { Match, Ranking } from "./ranking";
import { foreignStem, isForeign, isStopWord, typedWords, wordsOf } from "./terms";
import { fieldOf, FIELDS, type Marks, strengthOf } from "./weigh";

const THRESHOLD = 0.85;

interface Term {
  typed: string | undefined;
  weight: number;
  marks: Map<Skill, number>;
}

/** What the words of one request say about each candidate. */
export class Search {
  /** How sure the best match is, on a scale that does not depend on the library. From 1 up, it fits. */
  readonly confidence: number;
  private readonly naming: Naming;
  private readonly terms: Term[] = [];
  private readonly scores = new Map<Skill, number>();

  constructor(request: string, candidates: readonly Skill[], marksOf: (skill: Skill) => Marks | undefined) {
    this.naming = readNaming(request, new Map(candidates.map((skill) => [skill.name.toLowerCase(), skill])));
    const all = typedWords(this.naming.wanted).flatMap((typed) => wordsOf(typed).map((word) => ({ ...word, typed })));
    const foreign = isForeign(all);
    const words = all.filter((word) => !isStopWord(word, foreign)).slice(0, 400);
    const seen = new Set<number>();
    let mass = 0;
    const add = (keys: number[], share: number, typed?: string): void => {
      if (seen.has(keys[0]!)) return;
      seen.add(keys[0]!);
      const marks = new Map<Skill, number>();
      for (const skill of candidates) {
        const mark = marksOf(skill)?.get(keys[0]!) ?? marksOf(skill)?.get(keys[1]!);
        if (mark) marks.set(skill, mark);
      }
      const weight = share * Math.log((candidates.length + 31) / (marks.size + 1));
      if (typed) mass += weight;
      this.terms.push({ typed, weight, marks });
      for (const [skill, mark] of marks)
        this.scores.set(skill, (this.scores.get(skill) ?? 0) + weight * strengthOf(mark));
    };
    words.forEach((word, at) => {
      add([keyOf(word.stem), keyOf(foreignStem(word.plain))], 1, word.unspaced ? word.plain : word.typed);
      if (at > 0) add([pairKey(keyOf(words[at - 1]!.stem), keyOf(word.stem))], 0.35);
    });
    const best = this.best(1)[0];
    this.confidence = best ? Math.max(best.named ? 1 : 0, best.score / Math.sqrt(mass || 1) / THRESHOLD) : 0;
  }

  /** False for a skill that the request turns down, and for one that must be named and is not. */
  allows(skill: Skill): boolean {
    return this.naming.named.has(skill) || !(skill.onlyWhenNamed || this.naming.declined.has(skill));
  }

  /** The named skills and then the best by words, however weak. */
  best(limit: number): Match[] {
    const { named } = this.naming;
    const scored = [...this.scores]
      .filter(([skill]) => this.allows(skill) && !named.has(skill))
      .sort((left, right) => right[1] - left[1] || compareText(left[0].name, right[0].name));
    const skills = [...named.keys(), ...scored.map(([skill]) => skill)];
    return skills.slice(0, Math.max(limit, named.size)).map((skill) => this.match(skill));
  }

  /** Any candidate's score and matched words. */
  match(skill: Skill): Match {
    const words = this.terms.flatMap(({ typed, marks }) =>
      typed && marks.has(skill) ? [{ word: typed, field: FIELDS[fieldOf(marks.get(skill)!)]! }] : [],
    );
    return { skill, score: this.scores.get(skill) ?? 0, named: this.naming.named.has(skill), words };
  }

  /** The answer. A later stage passes its own order, named skills first, and its own confidence. */
  conclude(top: number, ordered = this.best(top), confidence = this.confidence): Ranking {
    const named = ordered.filter((match) => match.named);
    const matches = ordered.slice(0, top);
    if (confidence < 1 && named.length === 0) return { matches: [], nearest: matches, selected: [], confidence };
    return { matches, nearest: [], selected: named.length > 0 ? named : ordered.slice(0, 1), confidence };
  }
}
