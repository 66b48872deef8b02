import { isCommonWord } from "./rarity";
import { isForeign, isStopWord, stemOf, type Word, wordsIn } from "./terms";

export interface RequestWord {
  word: Word;
  /** How much of the request's point the word carries, from its place and form alone. At most 1. */
  stress: number;
  /** Capitalised inside a sentence, as the name of a product is. */
  proper: boolean;
}

export interface Request {
  /** The words that carry meaning, in order. A repeated word is the same object. */
  words: RequestWord[];
  foreign: boolean;
}

export const SENTENCE_END = /(?<=[.!?;])\s+|(?<=[。！？；])|\n+/;

/** A long request is mostly pasted material, with the task ahead of it or after it. */
const WORDS_FROM_EACH_END = 200;

/** Stress, against a word in the middle of a sentence that asks. A sentence's first word is mostly its verb. */
const STRESS = { background: 0.55, opening: 1.25, fragment: 0.5 };

const DESCRIBES = /^\s*(?:i|we|our|my|the|it|this|there|they|here)\b/i;
const ASKS = /\?\s*$|\b(?:need|want|help|please|can you|how|like)\b/i;

/** Whether a sentence tells of the situation, and does not ask for anything. */
export function isBackground(sentence: string): boolean {
  return DESCRIBES.test(sentence) && !ASKS.test(sentence);
}

export function readRequest(text: string, foreign = isForeign(wordsIn(text)) ?? false): Request {
  const all = text.split(SENTENCE_END).flatMap((sentence) => {
    const stress = isBackground(sentence) ? STRESS.background : 1;
    return withCompounds(wordsIn(sentence))
      .map((word, at) => ({
        word,
        stress: stress * (at === 0 ? STRESS.opening : 1),
        proper: at > 0 && !foreign && /[A-Z]../.test(word.typed),
      }))
      .filter(({ word }) => !isStopWord(word, foreign));
  });
  all.splice(WORDS_FROM_EACH_END, all.length - 2 * WORDS_FROM_EACH_END);
  const byKey = new Map<number, RequestWord>();
  const words = all.map(({ word, stress, proper }, at) => {
    const form = isFragment(word) ? STRESS.fragment : 1;
    const known = byKey.get(word.key) ?? { word, stress: 0, proper };
    known.stress = Math.max(known.stress, stress * form * stressOfPlace(at, all.length));
    byKey.set(word.key, known);
    return known;
  });
  // A request that only describes ("my build is slow") asks by describing.
  const most = Math.max(...words.map(({ stress }) => stress));
  for (const word of byKey.values()) word.stress /= most;
  return { words, foreign };
}

/** People say what they want first. After a long paste, they may say it last. */
function stressOfPlace(at: number, length: number): number {
  return (1 + Math.min(at, 100 + length - at) / 10) ** -0.4;
}

/** Part of a word, a number or a lone letter, other than the languages C and R. */
function isFragment({ partial, unspaced, plain }: Word): boolean {
  return partial || unspaced || /^(?:[^cr]|\d+)$/.test(plain);
}

/** Adds "rollback" after "roll back" and "frontend" after "front end", since skills spell these either way. */
function withCompounds(words: Word[]): Word[] {
  return words.flatMap((word, at) => {
    const first = words[at - 1];
    if (!first || first.englishStop || first.partial || word.partial || word.plain.length < 2) return word;
    const joined = stemOf(first.plain + word.plain);
    if (joined.length <= first.plain.length + 1 || !isCommonWord(joined)) return word;
    return [word, { ...wordsIn(first.plain + word.plain)[0]!, typed: `${first.typed} ${word.typed}` }];
  });
}
