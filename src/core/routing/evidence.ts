import type { Candidates } from "./candidates";
import { keyOf } from "./keys";
import { usualShare } from "./rarity";
import type { Request, RequestWord } from "./request";
import type { Spread } from "./segment";
import { correct, mayBeTypo } from "./typos";
import { headStrengthOf, strengthOf } from "./weigh";

/** One word of the request, as the candidates have it. */
export interface Term extends RequestWord {
  /** Of the word as it was typed, or as it was meant. */
  key: number;
  /** How much it says that a skill has the word at all. */
  weight: number;
  /** Each candidate's mark for the word. */
  marks: Uint16Array;
  /** Where the word's root stands in for it, each candidate's mark for that. */
  rootMarks: Uint16Array | undefined;
}

export interface Evidence {
  /** Each distinct word once. */
  terms: Term[];
  /** The request, word by word. */
  sequence: Term[];
  scores: Float64Array;
}

const MAX_CORRECTIONS = 6;
/** What a match counts for, against the word itself: its correction, its root where that stands in, its root besides. */
const CORRECTED = 0.8;
const ROOT_ALONE = 0.6;
const ROOT_BESIDES = 0.2;
/** The weight of a second score, over name and description alone. */
const HEAD = 0.6;
/** How many public skills a library is imagined to hold beside its own, when a word's rarity is taken. */
const BORROWED = 200;

/** BM25F over every candidate, word by word. */
export function gatherEvidence({ words, foreign }: Request, candidates: Candidates): Evidence {
  const size = candidates.skills.length;
  const scores = new Float64Array(size);
  const terms = new Map<RequestWord, Term>();
  let corrections = 0;

  /** A small library cannot tell a rare word from a common one, so it borrows from what is usual in public skills. */
  const rarityOf = (skills: number, stem: string): number =>
    Math.log((size + BORROWED + 1) / (skills + BORROWED * usualShare(stem) + 0.5));

  function add({ marks, holders, heads }: Counted, stem: string, stress: number): void {
    const weight = stress * rarityOf(holders.length, stem);
    // Among siblings that all discuss a word, what tells them apart is which of them advertise it.
    const headWeight = stress * HEAD * Math.log((size + 1) / (heads + 0.5));
    for (const position of holders) {
      const mark = marks[position]!;
      scores[position]! += weight * strengthOf(mark) + headWeight * headStrengthOf(mark);
    }
  }

  for (const asked of new Set(words)) {
    const { word } = asked;
    let [stem, stress, spread] = [word.stem, asked.stress, spreadOf(word.key, candidates)];
    if (spread.heads === 0 && mayBeTypo(word) && corrections++ < MAX_CORRECTIONS) {
      const meant = correct(word, candidates);
      if (meant) [stem, stress, spread] = [meant, stress * CORRECTED, spreadOf(keyOf(meant), candidates)];
    }
    add(spread, stem, stress);
    const root = word.rootKey ? spreadOf(word.rootKey, candidates) : undefined;
    // The root is all there is to go by for a form that the English stemmer does not know, or for half a word.
    const standsIn = root !== undefined && spread.heads === 0 && (foreign || mayBeTypo(word));
    if (root) add(root, stem, stress * (standsIn ? ROOT_ALONE : ROOT_BESIDES));
    const weight = stress * rarityOf(spread.holders.length, stem);
    const rootMarks = standsIn ? root.marks : undefined;
    terms.set(asked, { ...asked, key: keyOf(stem), weight, marks: spread.marks, rootMarks });
  }
  return { terms: [...terms.values()], sequence: words.map((word) => terms.get(word)!), scores };
}

export function markOf({ marks, rootMarks }: Term, position: number): number {
  return marks[position]! || (rootMarks?.[position] ?? 0);
}

interface Counted extends Spread {
  /** How many candidates have the term in their name or description. */
  heads: number;
}

function spreadOf(key: number, candidates: Candidates): Counted {
  const { marks, holders } = candidates.spreadOf(key);
  let heads = 0;
  for (const position of holders) if (headStrengthOf(marks[position]!) > 0) heads++;
  return { marks, holders, heads };
}
