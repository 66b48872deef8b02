import { expand, type Expansion } from "./expansion/expand";
import { isCommonWord } from "./rarity";
import { isForeign, isStopWord, stemOf, type Word, wordsIn } from "./terms";

export interface RequestWord {
  word: Word;
  /** How much of the request's point the word carries, from its place and form alone. At most 1. */
  queryWeight: number;
  /** Capitalised inside a sentence, as the name of a product is. */
  proper: boolean;
}

export interface Request {
  /** The words that carry meaning, in order. A repeated word is the same object. */
  words: RequestWord[];
  foreign: boolean;
  expansions: Expansion[];
}

export const SENTENCE_END = /(?<=[.!?;])\s+|(?<=[。！？；])|\n+/;

/** A long request is mostly pasted material, with the task ahead of it or after it. */
const WORDS_FROM_EACH_END = 200;

/** Query weights, relative to a word in the middle of a sentence that asks. A sentence's first word is mostly its verb. */
const QUERY_WEIGHT = { background: 0.55, opening: 1.25, fragment: 0.5, path: 0.5, frame: 0.25 };

/** How a word's weight falls with its place. The last word of a long request counts as if it were the hundredth. */
const DECAY = { words: 10, exponent: 0.4, lastWordAs: 100 };

/** A path, an address or a file name up to its extension. Its words say where the work is, more than what it is. */
const PATH = /(?<![\w./@-])(?:[\w.:@~-]*\/[\w./-]*\/[\w-]*|[\w./@-]+(?=\.(?!js\b|net\b)[a-z]{2,5}\b))/g;
const MAX_PATH_LENGTH = 200;

/** A line of a stack trace says where something failed, and little about what is wanted. */
const STACK_FRAME = /^\s{0,40}(?:at \S.{0,300}(?::\d+|\))\s*$|File ".{1,300}", line \d|Traceback \(most|#\d+ +0x)/;
/** Capitals in an error message do not mark the names of products. */
const ERROR_LINE = /(?:Error|Exception|ERROR|error|fatal|panic)[:\]]/;

const DESCRIBES = /^\s*(?:i|we|our|my|the|it|this|there|they|here)\b/i;
const ASKS = /\?\s*$|\b(?:need|want|help|please|can you|how|like)\b/i;

/** Whether a sentence tells of the situation, and does not ask for anything. */
export function isBackground(sentence: string): boolean {
  return DESCRIBES.test(sentence) && !ASKS.test(sentence);
}

export function readRequest(text: string, foreign = isForeign(wordsIn(text)) ?? false): Request {
  const all = text.split(SENTENCE_END).flatMap((sentence) => {
    const isFrame = STACK_FRAME.test(sentence);
    const isPasted = isFrame || ERROR_LINE.test(sentence);
    const queryWeight = isFrame ? QUERY_WEIGHT.frame : isBackground(sentence) ? QUERY_WEIGHT.background : 1;
    const inPaths = keysOnlyInPaths(sentence);
    return withCompounds(wordsIn(sentence))
      .map((word, at) => ({
        word,
        queryWeight: queryWeight * (inPaths.has(word.key) ? QUERY_WEIGHT.path : at === 0 ? QUERY_WEIGHT.opening : 1),
        proper: at > 0 && !foreign && !isPasted && /[A-Z]../.test(word.typed),
      }))
      .filter(({ word }) => !isStopWord(word, foreign));
  });
  all.splice(WORDS_FROM_EACH_END, all.length - 2 * WORDS_FROM_EACH_END);
  const byKey = new Map<number, RequestWord>();
  const words = all.map(({ word, queryWeight, proper }, at) => {
    const form = isFragment(word) ? QUERY_WEIGHT.fragment : 1;
    const known = byKey.get(word.key) ?? { word, queryWeight: 0, proper };
    known.queryWeight = Math.max(known.queryWeight, queryWeight * form * weightOfPlace(at, all.length));
    byKey.set(word.key, known);
    return known;
  });
  // A request that only describes ("my build is slow") asks by describing.
  const most = Math.max(...words.map(({ queryWeight }) => queryWeight));
  for (const word of byKey.values()) word.queryWeight /= most;
  return { words, foreign, expansions: expand(text) };
}

function keysOnlyInPaths(sentence: string): Set<number> {
  const keys = new Set<number>();
  const rest = sentence.replace(/\S+/g, (token) =>
    token.length > MAX_PATH_LENGTH
      ? token
      : token.replace(PATH, (path) => {
          for (const { key } of wordsIn(path)) keys.add(key);
          return " ";
        }),
  );
  if (keys.size > 0) for (const { key } of wordsIn(rest)) keys.delete(key);
  return keys;
}

/** People say what they want first. After a long paste, they may say it last. */
function weightOfPlace(at: number, length: number): number {
  return (1 + Math.min(at, DECAY.lastWordAs + length - at) / DECAY.words) ** -DECAY.exponent;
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
