import type { Skill } from "../skills/skill";
import { compareText } from "../system/text";
import type { Candidates } from "./candidates";
import { type Evidence, gatherEvidence, impactOf } from "./evidence";
import { phrasingBonuses } from "./phrasing";
import type { MatchedWord } from "./ranking";
import { usualShare } from "./rarity";
import type { Request } from "./request";
import { wordsIn } from "./terms";
import { fieldOf, headStrengthOf } from "./weigh";

/** How many of the best skills get a second, closer look. */
const SHORTLIST = 30;
/** What a skill gains when the request has every word of its name. */
const WHOLE_NAME_BONUS = 0.3;
/**
 * A skill for one product is seldom right for a request that does not mention it. A word of a skill's name is taken
 * for a product if its description capitalises it, and under `maxShare` of public skills have it. Past `fullUpTo`
 * skills the penalty fades, because a library that large is mostly skills for products.
 */
const OTHER_PRODUCT = { penalty: 0.2, maxShare: 0.3, fullUpTo: 200, fadeExponent: 0.25 };
const CAPITALISED_IN_SENTENCE = /(?<=[a-z,] )[A-Z]\w*/g;
/** Sets where "no match" begins: higher is quieter. docs/performance.md has what this value gives. */
const THRESHOLD = 2;
/** How fast the best score that chance alone gives grows with the request's weight and with the library's size. */
const CHANCE_EXPONENT = { request: 0.25, library: 0.15 };
/** A skill of this many words gets half of the allowance for being short. */
const SHORT_SKILL_WORDS = 50;
/** How much confidence falls when a skill lacks the product names that the request has. */
const MISSING_NAME_PENALTY = 0.7;

/** The candidates' scores for one request, or for one job in it. Skills are known by their position. */
export class Scoring {
  readonly evidence: Evidence;
  /** The keys of the request's words and of its expansions. */
  private readonly mentioned: Set<number>;
  private readonly shortlist: number[];

  constructor(
    request: Request,
    private readonly candidates: Candidates,
    usesExamples: boolean,
    private readonly allows: (skill: Skill) => boolean,
  ) {
    this.evidence = gatherEvidence(request, candidates, usesExamples);
    this.mentioned = new Set(
      [...this.evidence.terms, ...request.expansions.flatMap(({ words }) => words)].map(({ key }) => key),
    );
    const { scores } = this.evidence;
    const fade = Math.min(1, OTHER_PRODUCT.fullUpTo / scores.length) ** OTHER_PRODUCT.fadeExponent;
    const productFactor = 1 - OTHER_PRODUCT.penalty * fade;
    this.shortlist = this.highest(SHORTLIST);
    const rescored = phrasingBonuses(this.evidence, this.shortlist, candidates).map((bonus, place) => {
      const position = this.shortlist[place]!;
      const nameFactor = 1 + WHOLE_NAME_BONUS * this.nameCoverage(position) ** 2;
      return (scores[position]! + bonus) * nameFactor * (this.isForOtherProduct(position) ? productFactor : 1);
    });
    // The rest are not looked at, so they all get the lowest factor, which keeps them behind the shortlist.
    for (let position = 0; position < scores.length; position++) scores[position]! *= productFactor;
    this.shortlist.forEach((position, place) => (scores[position] = rescored[place]!));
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
      const impact = impactOf(term, position);
      if (impact && !fields.has(term.word.typed)) fields.set(term.word.typed, fieldOf(impact));
    }
    for (const { typed, impacts } of this.evidence.expanded) {
      const impact = impacts[position]!;
      if (headStrengthOf(impact) > 0 && !fields.has(typed)) fields.set(typed, fieldOf(impact));
    }
    return Array.from(fields, ([word, field]) => ({ word, field }));
  }

  /** How well the skill fits, on one scale for every request and library. From 1 up, it does. */
  confidenceIn(position: number): number {
    let [weight, missingNames] = [0, 0];
    for (const term of this.evidence.terms) {
      weight += term.weight;
      if (term.proper && !impactOf(term, position)) missingNames += term.weight;
    }
    // A longer request and a larger library both raise the best score that chance alone gives.
    const chance =
      THRESHOLD * weight ** CHANCE_EXPONENT.request * (this.candidates.skills.length + 1) ** CHANCE_EXPONENT.library;
    // A skill of a few lines has few words to score with, and one that lacks a product's name is seldom for it.
    const brevity = SHORT_SKILL_WORDS / (SHORT_SKILL_WORDS + this.candidates.wordingOf(position).length);
    return (this.scoreOf(position) / chance) * Math.exp(brevity - (MISSING_NAME_PENALTY * missingNames) / weight);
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

  /** Whether the skill is named for a product that the request neither mentions nor suggests. */
  private isForOtherProduct(position: number): boolean {
    const { name, description } = this.candidates.skills[position]!;
    const capitalised = description.match(CAPITALISED_IN_SENTENCE)?.map((word) => word.toLowerCase()) ?? [];
    return wordsIn(name).some(
      ({ key, stem, plain, englishStop }) =>
        !englishStop &&
        !this.mentioned.has(key) &&
        usualShare(stem) < OTHER_PRODUCT.maxShare &&
        capitalised.some((word) => word.startsWith(plain)),
    );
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
