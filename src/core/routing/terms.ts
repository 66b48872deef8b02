import { stem } from "porter2";
import { normalize } from "../system/unicode";
import { SPELLED_OUT } from "./abbreviations";
import { keyOf } from "./keys";
import { ENGLISH_STOP_WORDS, FOREIGN_STOP_WORDS } from "./stop-words";
import { Vocabulary } from "./vocabulary";

/** One unit of meaning. A typed word can hold several: "BigQuery" has three, and a Chinese phrase one for each pair. */
export interface Word {
  /** The typed word that this one is, or is a part of. */
  typed: string;
  /** Lower case, without accents. */
  plain: string;
  stem: string;
  key: number;
  /**
   * The key of the word's first letters, or 0 for a short word. It joins the forms that the English stemmer cannot:
   * "retro" and "retrospective", "Rechnung" and "Rechnungen", "traduce" and "traducción".
   */
  rootKey: number;
  /** One of several words that were made from one typed word. */
  partial: boolean;
  englishStop: boolean;
  foreignStop: boolean;
  /** Chinese, Japanese or Korean. */
  unspaced: boolean;
}

const UNSPACED = "\\u3040-\\u30fa\\u30fc-\\u30ff\\u3005\\u3400-\\u9fff\\uac00-\\ud7af";
const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`);
const LANGUAGE_NAME = "[Cc]\\+\\+|[CcFf]#(?![a-z])|\\.(?:NET|Net|(?<=(?:^|asp|ado|vb)\\.)net)(?![a-z])";
const TYPED_WORD = `${LANGUAGE_NAME}|[${UNSPACED}]+|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`;
/** Unicode classes take a millisecond to parse, so this waits for the first word that is not ASCII. */
let typedWord: RegExp | undefined;
const TYPED_ASCII_WORD = new RegExp(`${LANGUAGE_NAME}|[A-Za-z0-9]+`, "g");

/** Particles, pronouns and polite endings. Cutting there keeps most pairs of characters inside one word. */
const UNSPACED_FILLER =
  /帮我|帮忙|给我|一下|一个|一份|这个|这些|这份|如何|怎么|什么|可以|需要|我们|然后|使用|[的了把我你请和与或吗呢这是在将]|[\u3040-\u309f]+|(?<=..)(?:해주세요|해줘|합니다|하세요|하고|하는|하기|하여|해서|해|에서|으로|[을를은는이가의에로와과])$|^(?:[이그좀줘을를은는가의에로와과]|에서|으로|주세요|그리고|어떻게)$/;

const ROOT_LENGTH = 5;
const MAX_WORD_LENGTH = 40;
/** Most words are like this, and need no cutting. */
const ORDINARY_WORD = new RegExp(`^[A-Za-z\\d][a-z\\d]{0,${MAX_WORD_LENGTH - 1}}$`);
let known: Word[] = [];
let vocabulary: Vocabulary | undefined;

/** The words of `text` that carry meaning, normalised and stemmed, in order and with repeats. */
export function terms(text: string): string[] {
  const words = wordsIn(text);
  const foreign = isForeign(words);
  return words.filter((word) => !isStopWord(word, foreign)).map((word) => word.stem);
}

/** Every word of `text`, stop words too. */
export function wordsIn(text: string): Word[] {
  if (!vocabulary || vocabulary.isFull) {
    known = [];
    vocabulary = new Vocabulary(50_000, (chunk) => {
      for (const word of analyse(chunk)) known.push(word);
      return known.length;
    });
  }
  return Array.from(vocabulary.numbersIn(text), (number) => known[number]!);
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

export function stemOf(plain: string): string {
  // The stemmer leaves the plural of an abbreviation alone: "PDFs", "LLMs".
  return /^[b-df-hj-np-tv-xz]{3,}s$/.test(plain) ? plain.slice(0, -1) : stem(american(plain));
}

/** The words of a run of letters and digits. */
export function analyse(chunk: string): Word[] {
  if (ORDINARY_WORD.test(chunk)) return spelledOut(chunk, chunk.toLowerCase(), false);
  const isAscii = /^[ -~]*$/.test(chunk);
  const typedWords = isAscii
    ? chunk.match(TYPED_ASCII_WORD)
    : normalize(chunk, "NFKC").match((typedWord ??= new RegExp(TYPED_WORD, "gu")));
  return (typedWords ?? []).flatMap((typed) => (STARTS_UNSPACED.test(typed) ? pairsOf(typed) : partsOf(typed)));
}

function partsOf(typed: string): Word[] {
  if (typed.length > MAX_WORD_LENGTH) return [];
  const humps = typed.split(/(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/);
  return (humps.length > 1 ? [typed, ...humps] : humps).flatMap((part) => {
    const lower = (/^[A-Z]{2,}s$/.test(part) ? part.slice(0, -1) : part).toLowerCase();
    return spelledOut(typed, lower, humps.length > 1);
  });
}

/** The word itself, or the words that it abbreviates. */
function spelledOut(typed: string, lower: string, partial: boolean): Word[] {
  const plains = SPELLED_OUT.get(lower);
  if (plains) return plains.map((plain) => wordOf(typed, plain, partial, false));
  const plain = withoutAccents(lower);
  return plain ? [wordOf(typed, plain, partial, false)] : [];
}

/** Overlapping pairs, because a dictionary's cuts differ from one runtime to the next. */
function pairsOf(typed: string): Word[] {
  return typed
    .split(UNSPACED_FILLER)
    .flatMap((run) => (run.length === 1 ? [run] : Array.from(run.slice(1), (second, at) => run[at] + second)))
    .map((pair) => wordOf(pair, pair, false, true));
}

function wordOf(typed: string, plain: string, partial: boolean, unspaced: boolean): Word {
  const stem = unspaced ? plain : stemOf(plain);
  // "Prüfung" is typed "Prufung" or "Pruefung" on a keyboard without umlauts.
  const root = plain.replace(/(?<=[aou])e(?=.)/g, "").slice(0, ROOT_LENGTH);
  return {
    typed,
    plain,
    stem,
    key: keyOf(stem),
    rootKey: root.length === ROOT_LENGTH && !/\d/.test(root) ? keyOf(`${root}*`) : 0,
    partial,
    englishStop: ENGLISH_STOP_WORDS.has(plain),
    foreignStop: FOREIGN_STOP_WORDS.has(plain),
    unspaced,
  };
}

/** Both sides get the same spelling, so it does no harm that "advertise" gets a wrong one. */
function american(plain: string): string {
  if (plain.length < 6 || !/is[aei]|lys|our/.test(plain)) return plain;
  return plain
    .replace(/(?<=.{4})is(e[drs]?|ing|ations?)$/, "iz$1")
    .replace(/lys(?:is|e[drs]?|ing)$/, "lyze")
    .replace(/(?<=.{3})our(s|ed|ing|al)?$/, "or$1");
}

function withoutAccents(lower: string): string {
  if (/^\w*$/.test(lower)) return lower;
  const bare = lower.normalize("NFD").replace(/[\u0300-\u036f]|\p{Variation_Selector}/gu, "");
  return bare.replaceAll("ß", "ss").replaceAll("œ", "oe").replaceAll("æ", "ae");
}
