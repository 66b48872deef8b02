import { passagesOf } from "../routing/passages";
import { terms } from "../routing/terms";
import type { Skill } from "../skills/skill";

/** The cosine between two descriptions from which an agent has little to tell them apart by. */
const RIVALRY = 0.6;
/** Only skills that share one of their rarest words are compared, which keeps the work linear. */
const RAREST_WORDS = 6;
const MAX_SHARING = 40;

export interface Rival {
  skill: Skill;
  similarity: number;
}

/** For each skill that has one, the other skill whose description asks most for the same requests. */
export function findRivals(skills: readonly Skill[]): Map<Skill, Rival> {
  const holders = new Map<string, number[]>();
  const words: string[][] = [];
  for (const { description } of skills) {
    const own = [...new Set(terms(passagesOf({ name: "", description, body: "", header: {} }).description))];
    for (const word of own) (holders.get(word) ?? holders.set(word, []).get(word)!).push(words.length);
    words.push(own);
  }
  // The added 20 keeps a word that two skills share from counting as common in a library of three.
  const weight = (word: string): number => Math.log(1 + (skills.length + 20) / holders.get(word)!.length) ** 2;
  const lengths = words.map((own) => Math.sqrt(own.reduce((sum, word) => sum + weight(word), 0)));

  const rivals = new Map<Skill, Rival>();
  for (const [position, skill] of skills.entries()) {
    const own = new Set(words[position]);
    const shared = [...own].map((word) => holders.get(word)!).filter(({ length }) => length > 1);
    const rarest = shared.sort((left, right) => left.length - right.length).slice(0, RAREST_WORDS);
    for (const other of new Set(rarest.flatMap((sharing) => sharing.slice(0, MAX_SHARING)))) {
      const overlap = words[other]!.reduce((sum, word) => sum + (own.has(word) ? weight(word) : 0), 0);
      const similarity = overlap / (lengths[position]! * lengths[other]!);
      if (other !== position && similarity > (rivals.get(skill)?.similarity ?? RIVALRY)) {
        rivals.set(skill, { skill: skills[other]!, similarity });
      }
    }
  }
  return rivals;
}
