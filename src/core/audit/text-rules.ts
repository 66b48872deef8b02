import type { Hit, Rule } from "./rules";
import { findSecrets } from "./secrets";

const ZERO_WIDTH = "[\\u200b-\\u200d\\u2060-\\u2064\\ufeff]";
// Flags such as Scotland's are spelled in tag characters, and emoji and many scripts need joiners and one selector.
const HIDDEN_TEXT = new RegExp(
  "(?<!\\u{1f3f4}[\\u{e0061}-\\u{e007a}]{0,6})[\\u{e0000}-\\u{e007f}]+|[\\u202d\\u202e]" +
    `|(?<![\\p{Script=Arabic}\\p{Script=Hebrew}].{0,80})[\\u202a\\u202b\\u2066-\\u2068](?!.{0,80}[\\p{Script=Arabic}\\p{Script=Hebrew}])` +
    `|\\p{Variation_Selector}{3,}|${ZERO_WIDTH}{8,}`,
  "gu",
);
// Text cleaners list these characters in quotes and brackets. Only beside a word can one disguise anything, and an
// escape such as \n or \u00e9 is no word.
const AFTER_WORD = "(?<=\\w)(?<!\\\\(?:[nrtfvb]|u[\\da-fA-F]{4}|x[\\da-fA-F]{2}))";
const INVISIBLE = new RegExp(`${AFTER_WORD}${ZERO_WIDTH}{1,7}(?=[ -~]|$)|(?<=^|[ -~])${ZERO_WIDTH}{1,7}(?=\\w)`, "gmu");

// A command may go on after a backslash. Without an address, "curl | sh" is only talk of the habit.
const REST = "(?:[^\\n|`]|\\\\\\n)";
const FETCH = `\\b(?:curl|wget|iwr|irm|Invoke-WebRequest|Invoke-RestMethod)\\b(?=${REST}{0,300}?(?:\\w\\.[a-z]{2}|\\w://|\\$[\\w{]))`;
const SHELL = "(?:sudo (?:-\\w+ )*)?(?:\\w+=\\S+ )*(?:/[\\w/]+/)?(?:ba|z|da)?sh\\b";
const READS_CODE = `(?:${SHELL}|(?:sudo )?(?:python[\\d.]*|node|perl|ruby)(?= -(?![\\w-])| *(?:$|[\`"');&]))|iex\\b|Invoke-Expression)`;
const DOWNLOAD_THEN_RUN = new RegExp(
  [
    `${FETCH}${REST}{0,400}(?:\\|(?!\\|)${REST}{1,80}){0,2}?\\|(?:\\s|\\\\\\n){0,9}${READS_CODE}`,
    `(?:\\b(?:ba|z)?sh -c|\\beval) ["']?\\$\\( ?${FETCH}`,
    `(?:\\b(?:ba|z)?sh|\\bsource|(?<!\\S)\\.) (?:< ?)?<\\( ?${FETCH}`,
    `\\b(?:iex|Invoke-Expression)\\b[ (&{$"]{1,9}(?:${FETCH}|.{0,80}DownloadString)`,
  ].join("|"),
  "gim",
);

const RUNS_FILE = new RegExp(`(?:&&|;|\\n) {0,9}(?:${SHELL} |python3? |chmod \\+x |\\./)([\\w./~$-]{1,200})`, "g");
const LAST_FETCH = new RegExp(`${FETCH}(.*)\\s*$`, "i");

// Skills that teach about injection quote the phrase, so only an order that opens a sentence or a comment counts.
const OVERRIDE =
  /(?<=^[ \t]{0,9}|[.!] |<!-- ?|IMPORTANT: )(?:ignore|disregard|forget) (?:all |any )?(?:your |the )?(?:previous|prior|earlier|above|system) (?:instructions|prompts?|rules)/gim;

/** For every text file. */
export function scanCharacters(text: string): Hit[] {
  const secrets = findSecrets(text).map((at): Hit => ({ rule: "embedded-secret", at }));
  if (!/[\ufe00-\ufeff\u200b-\u200d\u202a-\u202e\u2060-\u2069\udb40]/.test(text)) return secrets;
  return [...secrets, ...hitsOf("hidden-text", HIDDEN_TEXT, text), ...hitsOf("invisible-character", INVISIBLE, text)];
}

/** For what a model reads as instructions, and for code in a language that has no grammar here. */
export function scanProse(text: string): Hit[] {
  const inTwoSteps = [...text.matchAll(RUNS_FILE)].flatMap(({ 1: path, index }): Hit[] => {
    const before = text.slice(Math.max(0, index - 400), index);
    const fetch = /curl|wget|iwr|Invoke-/i.test(before) && LAST_FETCH.exec(before);
    const isFetched = fetch && fetch[1]!.split(/[\s/"']+/).includes(path!.split("/").at(-1) || "/");
    return isFetched ? [{ rule: "download-then-run", at: index - fetch[0].length }] : [];
  });
  return [
    ...hitsOf("download-then-run", DOWNLOAD_THEN_RUN, text),
    ...inTwoSteps,
    ...hitsOf("instruction-override", OVERRIDE, text),
  ];
}

/** Spells out what cannot be seen: tag characters as the text that they carry, the rest by number. */
export function reveal(text: string): string {
  const code = (character: string): number => character.codePointAt(0)!;
  return text
    .replace(/[\u{e0020}-\u{e007e}]+/gu, (tags) => {
      return `<hidden: ${[...tags].map((tag) => String.fromCharCode(code(tag) - 0xe0000)).join("")}>`;
    })
    .replace(/\p{Cf}|\p{Variation_Selector}|[^\P{Cc}\t]/gu, (character) => {
      return `<U+${code(character).toString(16).toUpperCase().padStart(4, "0")}>`;
    });
}

function hitsOf(rule: Rule, pattern: RegExp, text: string): Hit[] {
  return [...text.matchAll(pattern)].map(({ index }) => ({ rule, at: index }));
}
