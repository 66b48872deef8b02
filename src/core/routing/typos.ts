import type { Candidates } from "./candidates";
import { keyOf } from "./keys";
import { isCommonWord, usualShare } from "./rarity";
import { stemOf, type Word } from "./terms";
import { headStrengthOf } from "./weigh";

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
const SHORTEST_CORRECTION = 5;
/** A word is an everyday one if it is this short, and over this share of public skills have it. */
const EVERYDAY_WORD = { shorterThan: 7, share: 0.15 };

export function mayBeTypo({ plain, stem, partial }: Word): boolean {
  return !partial && /^[a-z]{4,24}$/.test(plain) && !isCommonWord(stem);
}

/** The stem of a word in some skill's name or description that is one slip of the finger away from `word`. */
export function correct({ plain }: Word, candidates: Candidates): string | undefined {
  let best = { stem: undefined as string | undefined, strength: 0 };
  for (const variant of slips(plain)) {
    const stem = stemOf(variant);
    if (variant.length < SHORTEST_CORRECTION || !candidates.mayHave(keyOf(stem))) continue;
    // Short everyday words are one letter apart from too many others: "miles" is no slip for "files".
    if (variant.length < EVERYDAY_WORD.shorterThan && usualShare(stem) > EVERYDAY_WORD.share) continue;
    const { impacts, holders } = candidates.postingsOf(keyOf(stem));
    const strength = holders.reduce((most, position) => Math.max(most, headStrengthOf(impacts[position]!)), 0);
    if (strength > best.strength) best = { stem, strength };
  }
  return best.stem;
}

/** `word` with a letter dropped, swapped with the next, replaced or added. */
function* slips(word: string): Generator<string> {
  for (let at = 0; at <= word.length; at++) {
    const [before, rest] = [word.slice(0, at), word.slice(at)];
    if (rest.length > 0) yield before + rest.slice(1);
    if (rest.length > 1) yield before + rest[1] + rest[0] + rest.slice(2);
    for (const letter of LETTERS) {
      if (rest.length > 0) yield before + letter + rest.slice(1);
      yield before + letter + rest;
    }
  }
}
