import type { Skill } from "../skills/skill";
import type { Candidates } from "./candidates";
import { clausesOf } from "./jobs";
import { type Naming, readNaming } from "./naming";
import type { Match, Ranking } from "./ranking";
import { readRequest, type Request } from "./request";
import { Scoring } from "./scoring";
import { coverJobs } from "./selection";

/** What the words of one request say about each candidate. */
export class Search {
  /** How sure the best match is, on a scale that does not depend on the library. From 1 up, it fits. */
  readonly confidence: number;
  private readonly naming: Naming;
  private readonly request: Request;
  private readonly scoring: Scoring;

  constructor(
    text: string,
    private readonly candidates: Candidates,
    private readonly usesExamples: boolean,
  ) {
    this.naming = readNaming(text, candidates);
    this.request = readRequest(this.naming.wanted);
    this.scoring = this.score(this.request);
    const [leader] = this.scoring.best(1);
    const byWords = leader === undefined ? 0 : this.scoring.confidenceIn(leader);
    this.confidence = this.naming.named.size > 0 ? Math.max(1, byWords) : byWords;
  }

  /** False for a skill that the request turns down, and for one that must be named and is not. */
  allows(skill: Skill): boolean {
    return this.naming.named.has(skill) || !(skill.onlyWhenNamed || this.naming.declined.has(skill));
  }

  /** Every named skill and then the best by words, however weak, up to `limit` in all. */
  best(limit: number): Match[] {
    const named = Array.from(this.naming.named, (skill) => this.match(skill));
    const others = this.scoring.best(limit).map((position) => this.matchAt(position));
    const ordered = [...named.sort(byScore), ...others.filter((match) => !match.named)];
    return ordered.slice(0, Math.max(limit, named.length));
  }

  /** The first `limit` of all allowed skills, best first. Those that match no word come last, in the given order. */
  order(limit: number): Skill[] {
    const { skills } = this.candidates;
    const named = this.best(0).map(({ skill }) => skill);
    const ordered = new Set([...named, ...this.scoring.best(limit).map((position) => skills[position]!)]);
    for (const skill of skills) if (ordered.size < limit && this.allows(skill)) ordered.add(skill);
    return [...ordered].slice(0, limit);
  }

  /** Any candidate's score and matched words. */
  match(skill: Skill): Match {
    return this.matchAt(this.candidates.skills.indexOf(skill));
  }

  /** The answer. A later stage passes its own order, named skills first, and its own confidence. */
  conclude(top: number, ordered = this.best(top), confidence = this.confidence): Ranking {
    const { named } = this.naming;
    if (ordered.length === 0 || (confidence < 1 && named.size === 0)) {
      return { matches: [], nearest: ordered.slice(0, top), selected: [], confidence };
    }
    const selected = this.select(named.size > 0 ? [...named] : [ordered[0]!.skill], top).map(
      (skill) => ordered.find((match) => match.skill === skill) ?? this.match(skill),
    );
    // The skill for a second job can rank behind many near-copies of the first, which then make room for it.
    const spare = ordered.filter((match) => !selected.includes(match)).slice(0, Math.max(0, top - selected.length));
    const matches = [
      ...ordered.filter((match) => selected.includes(match) || spare.includes(match)),
      ...selected.filter((match) => !ordered.includes(match)).sort(byScore),
    ];
    return { matches, nearest: [], selected, confidence };
  }

  private select(chosen: Skill[], top: number): Skill[] {
    const clauses = clausesOf(this.naming.wanted);
    if (clauses.length < 2) return chosen;
    const { skills } = this.candidates;
    const jobs = clauses.map((clause) => this.score(readRequest(clause, this.request.foreign)));
    const positions = chosen.map((skill) => skills.indexOf(skill));
    return coverJobs(positions, jobs, top).map((position) => skills[position]!);
  }

  private score(request: Request): Scoring {
    return new Scoring(request, this.candidates, this.usesExamples, (skill) => this.allows(skill));
  }

  private matchAt(position: number): Match {
    const skill = this.candidates.skills[position]!;
    const named = this.naming.named.has(skill);
    // Naming lifts a skill over the best of the others, so that scores always fall from first to last.
    const lift = named ? 1 + this.scoring.scoreOf(this.scoring.best(1)[0] ?? -1) : 0;
    return { skill, score: lift + this.scoring.scoreOf(position), named, words: this.scoring.wordsOf(position) };
  }
}

function byScore(left: Match, right: Match): number {
  return right.score - left.score;
}
