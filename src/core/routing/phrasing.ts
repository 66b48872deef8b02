import type { Candidates } from "./candidates";
import type { Evidence, Term } from "./evidence";
import { shortKey } from "./keys";
import { PARTS, shareOf } from "./weigh";

/** About one long sentence. */
const WINDOW = 25;
const WINDOW_WEIGHT = 0.2;

/** Two words still make a pair this many places apart, or the other way round, but count for less. */
const PAIR_REACH = 3;
const LOOSE_PAIR = 0.4;
/** Pairs are counted in the shortlist alone. Most other skills lack them, so rarity is taken as among this many. */
const PAIR_POPULATION = 135;

interface Hit {
  term: Term;
  at: number;
}

/**
 * What each skill of `shortlist` gains by having the request's words together: side by side as the request has them,
 * and many of them within one sentence.
 */
export function phrasingBonuses({ terms, sequence }: Evidence, shortlist: number[], candidates: Candidates): number[] {
  const numberByShortKey = new Uint16Array(0x10000);
  terms.forEach((term, at) => (numberByShortKey[shortKey(term.key)] = at + 1));
  const pairs = new Map<Term, Map<Term, Float64Array>>(terms.map((term) => [term, new Map()]));
  sequence.slice(1).forEach((second, at) => pairs.get(sequence[at]!)!.set(second, new Float64Array(shortlist.length)));

  const countPair = (first: Term, second: Term, place: number, amount: number): void => {
    const counts = pairs.get(first)!.get(second);
    if (counts) counts[place]! += amount;
  };

  // Most words are not the request's. Skipping them is the hot loop, and V8 optimises it far sooner on its own.
  const nextMatch = (wording: ArrayLike<number>, at: number, end: number): number => {
    while (at < end && numberByShortKey[wording[at]!] === 0) at++;
    return at;
  };

  const bonuses = shortlist.map((position, place) => {
    const wording = candidates.wordingOf(position);
    let [start, densest] = [0, 0];
    for (const part of PARTS) {
      const end = wording.indexOf(0, start);
      const share = shareOf(part, end - start);
      const hits: Hit[] = [];
      for (let at = nextMatch(wording, start, end); at < end; at = nextMatch(wording, at + 1, end)) {
        const term = terms[numberByShortKey[wording[at]!]! - 1]!;
        if (term.impacts[position] === 0) continue;
        for (let back = hits.length - 1; back >= 0 && at - hits[back]!.at <= PAIR_REACH; back--) {
          const { term: earlier, at: earlierAt } = hits[back]!;
          countPair(earlier, term, place, earlierAt === at - 1 ? share : LOOSE_PAIR * share);
          if (earlier !== term) countPair(term, earlier, place, LOOSE_PAIR * share);
        }
        hits.push({ term, at });
      }
      if (part.passage !== "headings") densest = Math.max(densest, densestWindow(hits));
      start = end + 1;
    }
    return WINDOW_WEIGHT * densest;
  });

  for (const [first, followers] of pairs) {
    for (const [second, counts] of followers) {
      // A phrase that the whole shortlist has tells nothing apart.
      const rarity = Math.log(PAIR_POPULATION / (counts.filter((count) => count > 0).length + 0.5));
      const weight = rarity * Math.sqrt(first.queryWeight * second.queryWeight);
      counts.forEach((count, place) => (bonuses[place]! += (weight * count) / (count + 1)));
    }
  }
  return bonuses;
}

/** The greatest weight of distinct terms within one window. */
function densestWindow(hits: Hit[]): number {
  const inside = new Map<Term, number>();
  let [oldest, weight, most] = [0, 0, 0];
  const count = (term: Term, change: number): void => {
    const before = inside.get(term) ?? 0;
    inside.set(term, before + change);
    if (before === 0 || before + change === 0) weight += change * term.weight;
  };
  for (const { term, at } of hits) {
    for (; at - hits[oldest]!.at >= WINDOW; oldest++) count(hits[oldest]!.term, -1);
    count(term, 1);
    most = Math.max(most, weight);
  }
  return most;
}
