import { type Passages, passagesOf, type SkillText } from "./passages";
import type { MatchedWord } from "./ranking";
import { ruledOutKeys } from "./ruled-out";
import { Tally } from "./tally";
import { isForeign, wordsIn } from "./terms";

/** What the index keeps of one skill's text. It depends on that skill alone, so an edit changes no other's. */
export interface Weighed {
  /**
   * Each term's key, and after it its impact: the term's weights in this skill, computed ahead and packed into sixteen
   * bits. `strengthOf`, `headStrengthOf` and `fieldOf` unpack them. The words that the skill rules out come last.
   */
  impacts: Uint32Array;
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

const FIELDS: MatchedWord["field"][] = ["name", "description", "heading", "body", "example"];
const HEAD_FIELDS = 2;
/** An impact has seven bits for the strength, seven for the head's strength, and then the field. */
const LEVELS = 127;
const HEAD_SHIFT = 7;
const FIELD_SHIFT = 14;
/** BM25's `k1`: the weighted number of occurrences that gives half of the full strength. */
const SATURATION = { whole: 1, head: 3 };
/** How a word of an example request is weighed. Few examples do not make each word count for more. */
const EXAMPLES = { weight: 1, usual: 60, b: 0.5, headShare: 0.5 };
const MAX_WORDING_PER_PART = 3000;
/** A word that is ruled out is never scored, so any impact but 0 will do. */
const RULED_OUT_IMPACT = 1;

/** How much the whole skill is about the term, from 0 to 1. */
export const strengthOf = (impact: number): number => (impact & LEVELS) / LEVELS;
/** The same for the head alone: the name and the description. */
export const headStrengthOf = (impact: number): number => ((impact >> HEAD_SHIFT) & LEVELS) / LEVELS;
export const fieldOf = (impact: number): MatchedWord["field"] => FIELDS[impact >> FIELD_SHIFT]!;

/** What one occurrence counts for in a passage of `length` words. */
export function shareOf({ weight, usual, b }: Pick<Part, "weight" | "usual" | "b">, length: number): number {
  return weight / (1 - b + (b * length) / usual);
}

let tally = new Tally();
/** Room for the longest wording, which each skill uses in turn. */
const wording = new Uint16Array(PARTS.length * (MAX_WORDING_PER_PART + 1));

export function weigh(skill: SkillText): Weighed {
  if (tally.isFull) tally = new Tally();
  const passages = passagesOf(skill);
  const foreign = isForeign(wordsIn(skill.description));
  let length = 0;
  for (const part of PARTS) {
    const words = tally.read(passages[part.passage], foreign);
    const share = shareOf(part, words.length);
    const field = FIELDS.indexOf(part.field);
    const isCode = part.passage === "code";
    const withRoots = !isCode && (foreign || part.passage !== "prose");
    tally.add(words, { field, share, headShare: field < HEAD_FIELDS ? share : 0, withRoots });
    const kept = isCode ? 0 : Math.min(words.length, MAX_WORDING_PER_PART);
    tally.spell(words.subarray(0, kept), wording, length);
    length += kept;
    wording[length++] = 0;
  }
  const scored = tally.finish((total, head, field) =>
    pack(level(total, SATURATION.whole), level(head, SATURATION.head), field),
  );
  const ruledOut = ruledOutKeys(passages).flatMap((key) => [key, RULED_OUT_IMPACT]);
  const impacts = new Uint32Array(scored.length + ruledOut.length);
  impacts.set(scored);
  impacts.set(ruledOut, scored.length);
  return { impacts, wording: wording.slice(0, length) };
}

/** Weighs all of one skill's example requests as one passage. They have no wording, so phrases in them do not count. */
export function weighExamples(requests: string[]): Weighed {
  if (tally.isFull) tally = new Tally();
  const text = requests.join("\n");
  const words = tally.read(text, isForeign(wordsIn(text)));
  const share = shareOf(EXAMPLES, Math.max(EXAMPLES.usual, words.length));
  tally.add(words, { field: 0, share, headShare: share * EXAMPLES.headShare, withRoots: true });
  const impacts = tally.finish((total, head) => pack(level(total, SATURATION.whole), level(head, SATURATION.head), 0));
  return { impacts, wording: new Uint16Array() };
}

/** A term's impact in a skill's text and in its example requests together. Strengths add up, but never pass 1. */
export function withExamples(text: number, examples: number): number {
  const combine = (of: (impact: number) => number): number =>
    Math.round(LEVELS * (1 - (1 - of(text)) * (1 - of(examples))));
  const field = text === 0 ? FIELDS.indexOf("example") : text >> FIELD_SHIFT;
  return pack(combine(strengthOf), combine(headStrengthOf), field);
}

function pack(strength: number, headStrength: number, field: number): number {
  return strength | (headStrength << HEAD_SHIFT) | (field << FIELD_SHIFT);
}

/** Each further occurrence adds less. `half` of them reach half of the full strength. */
function level(occurrences: number, half: number): number {
  return Math.ceil((LEVELS * occurrences) / (occurrences + half));
}
