import { shortKey } from "./keys";
import { analyse, isStopWord, type Word } from "./terms";
import { doubled, Vocabulary } from "./vocabulary";

/** For each word: the numbers of its term and its root's term (or -1), in which texts it is a stop word, and its short key. */
const COLUMNS = 4;
const STOP = { english: 1, foreign: 2 };

/**
 * Adds up the terms of one skill after another. It runs for every word of the library, so words and terms are numbers
 * and all that is known of them is in flat arrays.
 */
export class Tally {
  private readonly vocabulary = new Vocabulary(500_000, (chunk) => {
    for (const word of analyse(chunk)) this.describe(word);
    return this.described;
  });
  private columns = new Int32Array(1024 * COLUMNS);
  private described = 0;
  private readonly termByKey = new Map<number, number>();
  /** These three are by term. */
  private readonly keys: number[] = [];
  private readonly totals: number[] = [];
  private readonly headTotals: number[] = [];
  /** The terms of this skill, each followed by the field that had it first. */
  private met: number[] = [];

  get isFull(): boolean {
    return this.vocabulary.isFull;
  }

  /** The words of `text` but for stop words. The next call overwrites them. */
  read(text: string, foreign: boolean | undefined): Int32Array {
    const words = this.vocabulary.numbersIn(text);
    const stop = foreign ? STOP.foreign : STOP.english;
    let kept = 0;
    for (let at = 0; at < words.length; at++) {
      if ((this.columns[words[at]! * COLUMNS + 2]! & stop) === 0) words[kept++] = words[at]!;
    }
    return words.subarray(0, kept);
  }

  /** Writes the short key of each of `words` into `wording`, starting at `offset`. */
  spell(words: Int32Array, wording: Uint16Array, offset: number): void {
    const { columns } = this;
    for (let at = 0; at < words.length; at++) wording[offset + at] = columns[words[at]! * COLUMNS + 3]!;
  }

  add(words: Int32Array, { field, share, headShare, withRoots }: Occurrence): void {
    const { columns, totals, headTotals, met } = this;
    const lastColumn = withRoots ? 1 : 0;
    for (let at = 0; at < words.length; at++) {
      for (let column = 0; column <= lastColumn; column++) {
        const term = columns[words[at]! * COLUMNS + column]!;
        if (term === -1) continue;
        if (totals[term] === 0) met.push(term, field);
        totals[term]! += share;
        if (headShare > 0) headTotals[term]! += headShare;
      }
    }
  }

  /** Each term's key and then its impact. The totals start again from nothing. */
  finish(impactOf: (total: number, headTotal: number, field: number) => number): Uint32Array {
    const { met, keys, totals, headTotals } = this;
    const impacts = new Uint32Array(met.length);
    for (let at = 0; at < met.length; at += 2) {
      const term = met[at]!;
      impacts[at] = keys[term]!;
      impacts[at + 1] = impactOf(totals[term]!, headTotals[term]!, met[at + 1]!);
      totals[term] = headTotals[term] = 0;
    }
    this.met = [];
    return impacts;
  }

  private describe(word: Word): void {
    const at = COLUMNS * this.described++;
    if (at === this.columns.length) this.columns = doubled(this.columns);
    this.columns[at] = this.termOf(word.key);
    this.columns[at + 1] = word.rootKey ? this.termOf(word.rootKey) : -1;
    this.columns[at + 2] = (isStopWord(word, false) ? STOP.english : 0) | (isStopWord(word, true) ? STOP.foreign : 0);
    this.columns[at + 3] = shortKey(word.key);
  }

  private termOf(key: number): number {
    let term = this.termByKey.get(key);
    if (term === undefined) {
      this.termByKey.set(key, (term = this.keys.push(key) - 1));
      this.totals.push(0);
      this.headTotals.push(0);
    }
    return term;
  }
}

/** What one occurrence of a word counts for, in all and in the head. */
interface Occurrence {
  field: number;
  share: number;
  headShare: number;
  withRoots: boolean;
}
