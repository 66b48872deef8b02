import { shortKey } from "./keys";
import { type Passages, passagesOf, type SkillText } from "./passages";
import type { MatchedWord } from "./ranking";
import { Tally } from "./tally";
import { isForeign, wordsIn } from "./terms";

/** What the index keeps of one skill's text. It depends on that skill alone, so an edit changes no other's. */
export interface Weighed {
  /** Each term's key, and after it its mark: sixteen bits that `strengthOf`, `headStrengthOf` and `fieldOf` unpack. */
  marks: Uint32Array;
  /** The short keys of the words in order, with a 0 after each of `PARTS`. Code is left out. */
  wording: Uint16Array;
}

interface Part {
  passage: keyof Passages;
  field: MatchedWord["field"];
  weight: number;
  /** The usual length in words. A longer passage counts for less, by BM25's factor `b`. */
  usual: number;
  b: number;
}

export const PARTS: Part[] = [
  { passage: "name", field: "name", weight: 2, usual: 3, b: 0 },
  { passage: "description", field: "description", weight: 0.9, usual: 36, b: 0.2 },
  { passage: "headings", field: "heading", weight: 1.1, usual: 43, b: 0.8 },
  { passage: "purpose", field: "body", weight: 1.2, usual: 57, b: 0.8 },
  { passage: "prose", field: "body", weight: 0.38, usual: 610, b: 0.8 },
  { passage: "code", field: "body", weight: 0.18, usual: 230, b: 0.8 },
];

const FIELDS: MatchedWord["field"][] = ["name", "description", "heading", "body"];
const LEVELS = 127;
const MAX_WORDING_PER_PART = 3000;

/** How much the whole skill is about the term, from 0 to 1. */
export const strengthOf = (mark: number): number => (mark & LEVELS) / LEVELS;
/** The same for the head alone: the name and the description. */
export const headStrengthOf = (mark: number): number => ((mark >> 7) & LEVELS) / LEVELS;
export const fieldOf = (mark: number): MatchedWord["field"] => FIELDS[mark >> 14]!;

/** What one occurrence counts for in a passage of `length` words. */
export function shareOf({ weight, usual, b }: Part, length: number): number {
  return weight / (1 - b + (b * length) / usual);
}

let tally = new Tally();

export function weigh(skill: SkillText): Weighed {
  if (tally.isFull) tally = new Tally();
  const passages = passagesOf(skill);
  const foreign = isForeign(wordsIn(skill.description));
  const wording: number[] = [];
  for (const part of PARTS) {
    const words = tally.read(passages[part.passage], foreign);
    const share = shareOf(part, words.length);
    const field = FIELDS.indexOf(part.field);
    const isCode = part.passage === "code";
    const withRoots = !isCode && (foreign || part.passage !== "prose");
    tally.add(words, { field, share, headShare: field < 2 ? share : 0, withRoots });
    const kept = isCode ? 0 : Math.min(words.length, MAX_WORDING_PER_PART);
    for (let at = 0; at < kept; at++) wording.push(shortKey(tally.keyOf(words[at]!)));
    wording.push(0);
  }
  const marks = tally.finish((total, head, field) => level(total, 1) | (level(head, 3) << 7) | (field << 14));
  return { marks, wording: new Uint16Array(wording) };
}

/** Each further occurrence adds less. `half` of them reach half of the full strength. */
function level(occurrences: number, half: number): number {
  return Math.ceil((LEVELS * occurrences) / (occurrences + half));
}
