import type { Skill } from "../skills/skill";
import { compareText } from "../system/text";
import type { Candidates } from "./candidates";
import { type Evidence, gatherEvidence, markOf } from "./evidence";
import { phrasingBonuses } from "./phrasing";
import type { MatchedWord } from "./ranking";
import { usualShare } from "./rarity";
import type { Request } from "./request";
import { wordsIn } from "./terms";
import { fieldOf } from "./weigh";

/** How many of the best skills get a second, closer look. It can only raise a score, so the rest stay behind them. */
const SHORTLIST = 30;
/** What a skill gains when the request has every word of its name. */
const WHOLE_NAME_BONUS = 0.3;
/** Sets where "no match" begins: higher is quieter. docs/performance.md has what this value gives. */
const THRESHOLD = 1.96;

/** The candidates' scores for one request, or for one job in it. Skills are known by their position. */
export class Scoring {
  readonly evidence: Evidence;
  private readonly shortlist: number[];

  constructor(
    request: Request,
    private readonly candidates: Candidates,
    private readonly allows: (skill: Skill) => boolean,
  ) {
    this.evidence = gatherEvidence(request, candidates);
    const { scores } = this.evidence;
    this.shortlist = this.highest(SHORTLIST);
    phrasingBonuses(this.evidence, this.shortlist, candidates).forEach((bonus, place) => {
      const position = this.shortlist[place]!;
      scores[position] = (scores[position]! + bonus) * (1 + WHOLE_NAME_BONUS * this.nameCoverage(position) ** 2);
    });
    this.shortlist.sort((left, right) => this.compare(left, right));
  }

  best(limit: number): number[] {
    return limit <= SHORTLIST ? this.shortlist.slice(0, limit) : this.highest(limit);
  }

  scoreOf(position: number): number {
    return this.evidence.scores[position] ?? 0;
  }

  wordsOf(position: number): MatchedWord[] {
    const fields = new Map<string, MatchedWord["field"]>();
    for (const term of this.evidence.terms) {
      const mark = markOf(term, position);
      if (mark && !fields.has(term.word.typed)) fields.set(term.word.typed, fieldOf(mark));
    }
    return Array.from(fields, ([word, field]) => ({ word, field }));
  }

  /** How well the skill fits, on one scale for every request and library. From 1 up, it does. */
  confidenceIn(position: number): number {
    let [weight, missingNames] = [0, 0];
    for (const term of this.evidence.terms) {
      weight += term.weight;
      if (term.proper && !markOf(term, position)) missingNames += term.weight;
    }
    // A longer request and a larger library both raise the best score that chance alone gives.
    const chance = THRESHOLD * weight ** 0.25 * (this.candidates.skills.length + 1) ** 0.15;
    // A skill of a few lines has few words to score with, and one that lacks a product's name is seldom for it.
    const brevity = 50 / (50 + this.candidates.wordingOf(position).length);
    return (this.scoreOf(position) / chance) * Math.exp(brevity - (0.7 * missingNames) / weight);
  }

  /** The share of the skill's name that the request has, by rarity. */
  private nameCoverage(position: number): number {
    let [found, all] = [0, 0];
    for (const { key, stem, englishStop } of wordsIn(this.candidates.skills[position]!.name)) {
      const weight = englishStop ? 0 : -Math.log(usualShare(stem));
      all += weight;
      if (this.evidence.terms.some((term) => term.key === key)) found += weight;
    }
    return all && found / all;
  }

  private highest(limit: number): number[] {
    const { scores } = this.evidence;
    const kept: number[] = [];
    let floor = Number.MIN_VALUE;
    const trim = (): number[] => kept.sort((left, right) => this.compare(left, right)).splice(limit);
    for (let position = 0; position < scores.length; position++) {
      if (scores[position]! < floor || !this.allows(this.candidates.skills[position]!)) continue;
      if (kept.push(position) < 2 * limit) continue;
      trim();
      floor = scores[kept.at(-1)!]!;
    }
    trim();
    return kept;
  }

  private compare(left: number, right: number): number {
    const [{ scores }, { skills }] = [this.evidence, this.candidates];
    return scores[right]! - scores[left]! || compareText(skills[left]!.name, skills[right]!.name);
  }
}
