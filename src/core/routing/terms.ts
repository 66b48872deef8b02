import { stem } from "porter2";
import { ENGLISH_STOP_WORDS, FOREIGN_STOP_WORDS } from "./stop-words";

/** One unit of meaning. A typed word can hold several: "BigQuery" has three, and a Chinese phrase one for each pair. */
export interface Word {
  /** Lower case, without accents. */
  plain: string;
  /** What English text is indexed under. */
  stem: string;
  englishStop: boolean;
  foreignStop: boolean;
  /** Chinese, Japanese or Korean. */
  unspaced: boolean;
}

const UNSPACED = "\\u3040-\\u30fa\\u30fc-\\u30ff\\u3005\\u3400-\\u9fff\\uac00-\\ud7af";
const TYPED_WORD = new RegExp(
  `[Cc]\\+\\+|[CcFf]#(?!\\w)|\\.(?:NET|Net|(?<=(?:^|\\W|asp)\\.)net)\\b|[${UNSPACED}]+|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`,
  "gu",
);
const TYPED_ASCII_WORD = /[Cc]\+\+|[CcFf]#(?!\w)|\.(?:NET|Net|(?<=(?:^|\W|asp)\.)net)\b|[A-Za-z0-9]+/g;
/** Dashes, arrows, box drawing and emoji, which most English skills have, need none of the slower Unicode handling. */
const BEYOND_ASCII = /[\u00aa-\u00d6\u00d8-\u1fff\u2c00-\ud7ff\uf900-\ufe0e\uff00-\uffef]/;
const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`);

/** Particles, pronouns and polite endings. Cutting there keeps most pairs of characters inside one word. */
const UNSPACED_FILLER =
  /帮我|帮忙|一下|一个|一份|这个|这些|这份|如何|怎么|什么|可以|需要|我们|然后|使用|用户|[的了把我你请和与或吗呢这是在将]|[\u3040-\u309f]+|(?<=.)(?:해주세요|해줘|합니다|하세요|하고|하는|하기|하여|해서|에서|으로|[을를은는])$|^(?:[이그좀]|주세요|그리고|어떻게)$/;

const SPELLED_OUT = new Map([
  ["c++", "cpp"],
  ["c#", "csharp"],
  ["f#", "fsharp"],
  [".net", "dotnet"],
]);

const MAX_WORD_LENGTH = 40;
const MAX_REMEMBERED = 60_000;
const remembered = new Map<string, Word[]>();

/** The words of `text` that carry meaning, normalised and stemmed, in order and with repeats. */
export function terms(text: string): string[] {
  const words = typedWords(text).flatMap(wordsOf);
  const foreign = isForeign(words);
  return words.filter((word) => !isStopWord(word, foreign)).map((word) => word.stem);
}

export function typedWords(text: string): string[] {
  return (BEYOND_ASCII.test(text) ? text.normalize("NFKC").match(TYPED_WORD) : text.match(TYPED_ASCII_WORD)) ?? [];
}

export function wordsOf(typed: string): Word[] {
  let words = remembered.get(typed);
  if (!words) {
    if (remembered.size === MAX_REMEMBERED) remembered.clear();
    // A substring keeps the whole of its text alive, and a copy does not.
    const copy = Buffer.from(typed).toString();
    words = STARTS_UNSPACED.test(copy) ? pairsOf(copy) : partsOf(copy);
    if (copy.length <= MAX_WORD_LENGTH) remembered.set(copy, words);
  }
  return words;
}

/** Whether the text is French, German, Spanish or the like. Undefined where it has no telling word. */
export function isForeign(words: readonly Word[]): boolean | undefined {
  let lead = 0;
  for (const { englishStop, foreignStop, plain } of words) {
    if (plain.length > 1) lead += Number(foreignStop) - Number(englishStop);
  }
  return lead === 0 ? undefined : lead > 0;
}

export function isStopWord(word: Word, foreign: boolean | undefined): boolean {
  return word.englishStop || (foreign === true && word.foreignStop);
}

/**
 * What French, German and Spanish text is indexed under: the word's first letters, less an ending. Their Snowball
 * stemmers need the accents that people leave out, and need to know the language of a request of two words.
 */
export function foreignStem(plain: string): string {
  const start = plain.replace(/(?<=[aou])e/g, "").slice(0, 7);
  return `~${start.replace(/(?<=.{3})(?:[aeio]+[nrsz]?s?|[nsx])$/, "")}`;
}

function partsOf(typed: string): Word[] {
  if (typed.length > MAX_WORD_LENGTH) return [];
  const humps = typed.split(/(?<=\p{Ll}{2})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u);
  return (humps.length > 1 ? [typed, ...humps] : humps).map((part) => {
    const lower = part.toLowerCase();
    const plain = SPELLED_OUT.get(lower) ?? withoutAccents(lower);
    const [englishStop, foreignStop] = [ENGLISH_STOP_WORDS.has(plain), FOREIGN_STOP_WORDS.has(plain)];
    // The stemmer leaves the plural of an abbreviation alone: "PDFs", "PRs".
    const singular = /^[^aeiouy]{2,}s$/.test(plain) && (plain.length > 3 || /^[A-Z]+s$/.test(part));
    return { plain, stem: singular ? plain.slice(0, -1) : stem(plain), englishStop, foreignStop, unspaced: false };
  });
}

function withoutAccents(lower: string): string {
  if (/^\w*$/.test(lower)) return lower;
  const bare = lower.normalize("NFD").replace(/[\u0300-\u036f\ufe0f]/g, "");
  return bare.replaceAll("ß", "ss").replaceAll("œ", "oe").replaceAll("æ", "ae");
}

/** Overlapping pairs, because a dictionary's cuts differ from one runtime to the next. */
function pairsOf(typed: string): Word[] {
  return typed
    .split(UNSPACED_FILLER)
    .flatMap((run) => (run.length === 1 ? [run] : Array.from(run.slice(1), (second, at) => run[at] + second)))
    .map((plain) => ({ plain, stem: plain, englishStop: false, foreignStop: false, unspaced: true }));
}
