import { keyOf } from "./keys";
import type { Passages } from "./passages";
import { type Word, wordsIn } from "./terms";

/** The share of a phrase's words that a skill must rule out for the whole phrase to be ruled out. */
const SHARE_OF_PHRASE = 0.5;

/** A word that is ruled out is indexed as a term of its own, so that a search for the word does not find it. */
const ruledOutKey = ({ stem }: Word): number => keyOf(`!${stem}`);

const keysOf = (words: Word[]): Set<number> => new Set(words.filter((word) => !word.englishStop).map(ruledOutKey));

/**
 * The index keys of the words that a skill rules out: those that its name and description have only in a disclaimer.
 * "Makes decks. Do not use for editing decks." rules out "editing", and not "decks".
 */
export function ruledOutKeys({ name, description, disclaimers }: Passages): number[] {
  if (disclaimers === "") return [];
  const claimed = keysOf(wordsIn(`${name} ${description}`));
  return [...keysOf(wordsIn(disclaimers))].filter((key) => !claimed.has(key));
}

/** The positions of the candidates that rule out the phrase. `holdersOf` gives those that have an index key. */
export function rulingOut(phrase: Word[], holdersOf: (key: number) => number[]): number[] {
  const keys = keysOf(phrase);
  const counts = new Map<number, number>();
  for (const key of keys) {
    for (const position of holdersOf(key)) counts.set(position, (counts.get(position) ?? 0) + 1);
  }
  return [...counts.keys()].filter((position) => counts.get(position)! >= SHARE_OF_PHRASE * keys.size);
}
