import { isCommonWord } from "./rarity";
import { isForeign, isStopWord, stemOf, type Word, wordsIn } from "./terms";
import { T } from "./tuning";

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

const DESCRIBES = /^\s*(?:i|we|our|my|the|it|this|there|they|here)\b/i;
const ASKS = /\?\s*$|\b(?:need|want|help|please|can you|how|like)\b/i;

/** Whether a sentence tells of the situation, and does not ask for anything. */
export function isBackground(sentence: string): boolean {
  return DESCRIBES.test(sentence) && !ASKS.test(sentence);
}

export function readRequest(text: string, foreign = isForeign(wordsIn(text)) ?? false): Request {
  const all = text.split(SENTENCE_END).flatMap((sentence) => {
    const stress = isBackground(sentence) ? T.bg : 1;
    return (T.join ? withCompounds(wordsIn(sentence)) : wordsIn(sentence))
      .map((word, at) => ({
        word,
        stress: stress * (at === 0 ? T.first : 1),
        proper: at > 0 && !foreign && /[A-Z]../.test(word.typed),
      }))
      .filter(({ word }) => !isStopWord(word, foreign));
  });
  all.splice(WORDS_FROM_EACH_END, all.length - 2 * WORDS_FROM_EACH_END);
  const byKey = new Map<number, RequestWord>();
  const words = all.map(({ word, stress, proper }, at) => {
    const fromEdge = Math.min(at, T.tail + all.length - at);
    const form = word.partial || word.unspaced || /^[^cr]$/.test(word.plain) || /^\d+$/.test(word.plain) ? T.part : 1;
    const known = byKey.get(word.key) ?? { word, stress: 0, proper };
    known.stress = Math.max(known.stress, stress * form * (1 + fromEdge / 10) ** -T.pos);
    byKey.set(word.key, known);
    return known;
  });
  // A request that only describes ("my build is slow") asks by describing.
  const most = T.norm ? Math.max(...words.map(({ stress }) => stress)) : 1;
  for (const word of byKey.values()) word.stress /= most;
  return { words, foreign };
}

/** Adds "rollback" after "roll back" and "frontend" after "front end", since skills spell these either way. */
function withCompounds(words: Word[]): Word[] {
  return words.flatMap((word, at) => {
    const first = words[at - 1];
    if (!first || first.englishStop || first.partial || word.partial || word.plain.length < 2) return word;
    const joined = stemOf(first.plain + word.plain);
    if (joined.length <= first.plain.length + 1 || !isCommonWord(joined)) return word;
    return [
      word,
      { ...wordsIn(first.plain + word.plain)[0]!, typed: `${first.typed} ${word.typed}`, partial: T.join < 2 },
    ];
  });
}
