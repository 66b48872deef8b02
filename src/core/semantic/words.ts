import { wordsIn } from "../routing/terms";

const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const RUN_OF_LETTERS = /[\p{L}\p{M}\p{N}]+/gu;

const segmenter = new Intl.Segmenter("en", { granularity: "word" });

/** Calls `replace` for each word that is worth translating, and leaves all else as it is. */
export function replaceContentWords(text: string, replace: (word: string) => string): string {
  const consider = (word: string, shortest: number): string =>
    word.length >= shortest && !/\p{N}/u.test(word) && !isFiller(word) ? replace(word) : word;
  return text.replace(RUN_OF_LETTERS, (run) =>
    UNSPACED_SCRIPT.test(run)
      ? Array.from(segmenter.segment(run), ({ segment }) => consider(segment, 2)).join(" ")
      : consider(run, /\p{sc=Hangul}/u.test(run) ? 2 : 3),
  );
}

/** In lower case, and each once. */
export function contentWords(text: string): string[] {
  const words = new Set<string>();
  replaceContentWords(text, (word) => {
    words.add(word.toLowerCase());
    return word;
  });
  return [...words];
}

function isFiller(word: string): boolean {
  const [whole] = wordsIn(word);
  return !whole || whole.englishStop || whole.foreignStop;
}
