import type { Candidates } from "./candidates";
import type { Expansion } from "./expansion/expand";
import { keyOf } from "./keys";
import { usualShare } from "./rarity";
import type { Request, RequestWord } from "./request";
import { rulingOut } from "./ruled-out";
import type { PostingList } from "./segment";
import { wordsIn } from "./terms";
import { correct, mayBeTypo } from "./typos";
import { headStrengthOf, strengthOf, withExamples } from "./weigh";

/** One word of the request, with its postings among the candidates. */
export interface Term extends RequestWord {
  /** Of the word as it was typed, or of its correction. */
  key: number;
  /** The query weight times the inverse document frequency (IDF). */
  weight: number;
  /** How many candidates have the word in their name or description. */
  heads: number;
  /** Each candidate's impact for the word. */
  impacts: Uint32Array;
  /** Where the word's root stands in for it, each candidate's impact for the root. */
  rootImpacts: Uint32Array | undefined;
}

/** An expansion of the request, with each candidate's impact for the best of its words. */
export interface ExpandedTerm {
  typed: string;
  impacts: Uint32Array;
}

export interface Evidence {
  /** Each distinct word once. */
  terms: Term[];
  /** The request, word by word. */
  sequence: Term[];
  expanded: ExpandedTerm[];
  scores: Float64Array;
}

const MAX_CORRECTIONS = 6;
/** Query weights, relative to the word as typed: its correction, its root where that stands in, and its root besides. */
const CORRECTED = 0.8;
const ROOT_ALONE = 0.6;
const ROOT_BESIDES = 0.2;
const EXPANSION = {
  fromWord: 0.65,
  fromError: 1,
  /** A request whose query weights add up to more than this says enough by itself, so its expansions count for less. */
  shortRequest: 7,
  /** So does the expansion of a word that more skills than this have in their name or description. */
  fewHeads: 6,
  /** The share that is left for a word that is neither in the skill's name nor in its description. */
  inBodyOnly: 0.5,
  /** The share that is left for the words of one expansion other than the skill's best. */
  others: 0.7,
};
/** The weight of a second score, over name and description alone. */
const HEAD_WEIGHT = 0.6;
/** How many public skills a library is imagined to hold beside its own, when a word's IDF is taken. */
const BORROWED_SKILLS = 200;

interface CountedPostings extends PostingList {
  /** How many candidates have the term in their name or description. */
  heads: number;
}

/**
 * BM25F over every candidate, word by word. The loops over postings use an index, because a command ends before V8 has
 * optimised them, and until then an iterator makes an object at each step.
 */
export function gatherEvidence(request: Request, candidates: Candidates, usesExamples: boolean): Evidence {
  const { words, foreign, expansions } = request;
  const size = candidates.skills.length;
  const scores = new Float64Array(size);
  const terms = new Map<RequestWord, Term>();
  let corrections = 0;

  function postingsOf(key: number): CountedPostings {
    const { impacts, holders } = candidates.postingsOf(key);
    const examples = usesExamples ? candidates.examplePostingsOf(key) : undefined;
    for (const position of examples?.holders ?? []) {
      if (impacts[position] === 0) holders.push(position);
      impacts[position] = withExamples(impacts[position]!, examples!.impacts[position]!);
    }
    let heads = 0;
    for (let at = 0; at < holders.length; at++) if (headStrengthOf(impacts[holders[at]!]!) > 0) heads++;
    return { impacts, holders, heads };
  }

  /** A small library cannot tell a rare word from a common one, so it borrows from what is usual in public skills. */
  const idfOf = (skills: number, stem: string): number =>
    Math.log((size + BORROWED_SKILLS + 1) / (skills + BORROWED_SKILLS * usualShare(stem) + 0.5));

  /** Gives the score of an impact for one term, at a query weight of 1. */
  function scorerOf({ holders, heads }: CountedPostings, stem: string): (impact: number) => number {
    const idf = idfOf(holders.length, stem);
    // Among siblings that all discuss a word, what tells them apart is which of them advertise it.
    const headIdf = HEAD_WEIGHT * Math.log((size + 1) / (heads + 0.5));
    return (impact) => idf * strengthOf(impact) + headIdf * headStrengthOf(impact);
  }

  function add(postings: CountedPostings, stem: string, queryWeight: number): void {
    const scoreOf = scorerOf(postings, stem);
    const { holders, impacts } = postings;
    for (let at = 0; at < holders.length; at++) scores[holders[at]!]! += queryWeight * scoreOf(impacts[holders[at]!]!);
  }

  /**
   * The words of an expansion are alternatives, so a skill's best one counts in full and the others for less. None
   * counts for a skill that rules out their subject, whether in the request's words or in the expansion's.
   */
  function addExpansion({ phrases, words: related, isFromError }: Expansion, share: number): ExpandedTerm {
    const [best, impacts] = [new Float64Array(size), new Uint32Array(size)];
    const typed = phrases.map((phrase) => wordsIn(phrase));
    const typedKeys = new Set(typed.flat().map(({ key }) => key));
    const heads = [...terms.values()].filter(({ word }) => typedKeys.has(word.key)).map((term) => term.heads);
    const need = heads.length > 0 ? Math.min(1, EXPANSION.fewHeads / Math.min(...heads)) : 1;
    const queryWeight = share * need * (isFromError ? EXPANSION.fromError : EXPANSION.fromWord);
    const holdersOf = (key: number): number[] => candidates.postingsOf(key).holders;
    const excluded = new Set([related, ...typed].flatMap((wording) => rulingOut(wording, holdersOf)));
    for (const { key, stem } of related) {
      if (words.some(({ word }) => word.key === key)) continue;
      const postings = postingsOf(key);
      const scoreOf = scorerOf(postings, stem);
      for (let at = 0; at < postings.holders.length; at++) {
        const position = postings.holders[at]!;
        if (excluded.has(position)) continue;
        const impact = postings.impacts[position]!;
        const score = queryWeight * scoreOf(impact) * (headStrengthOf(impact) > 0 ? 1 : EXPANSION.inBodyOnly);
        scores[position]! += EXPANSION.others * score + (1 - EXPANSION.others) * Math.max(0, score - best[position]!);
        if (score <= best[position]!) continue;
        best[position] = score;
        impacts[position] = impact;
      }
    }
    return { typed: phrases.at(-1)!, impacts };
  }

  for (const asked of new Set(words)) {
    const { word } = asked;
    let [stem, queryWeight, postings] = [word.stem, asked.queryWeight, postingsOf(word.key)];
    if (postings.heads === 0 && mayBeTypo(word) && corrections++ < MAX_CORRECTIONS) {
      const meant = correct(word, candidates);
      if (meant) [stem, queryWeight, postings] = [meant, queryWeight * CORRECTED, postingsOf(keyOf(meant))];
    }
    add(postings, stem, queryWeight);
    const root = word.rootKey ? postingsOf(word.rootKey) : undefined;
    // The root is all there is to go by for a form that the English stemmer does not know, or for half a word.
    const standsIn = root !== undefined && postings.heads === 0 && (foreign || mayBeTypo(word));
    if (root) add(root, stem, queryWeight * (standsIn ? ROOT_ALONE : ROOT_BESIDES));
    const weight = queryWeight * idfOf(postings.holders.length, stem);
    const rootImpacts = standsIn ? root.impacts : undefined;
    const { heads, impacts } = postings;
    terms.set(asked, { ...asked, key: keyOf(stem), weight, heads, impacts, rootImpacts });
  }
  const length = [...terms.values()].reduce((sum, { queryWeight }) => sum + queryWeight, 0);
  const share = Math.min(1, EXPANSION.shortRequest / length);
  const expanded = expansions.map((expansion) => addExpansion(expansion, share));
  return { terms: [...terms.values()], sequence: words.map((word) => terms.get(word)!), expanded, scores };
}

export function impactOf({ impacts, rootImpacts }: Term, position: number): number {
  return impacts[position]! || (rootImpacts?.[position] ?? 0);
}
