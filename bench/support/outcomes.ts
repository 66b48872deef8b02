import type { Library } from "../../src/core/project/library";
import type { Ranking } from "../../src/core/routing/ranking";
import type { Skill } from "../../src/core/skills/skill";
import type { Row } from "./data";
import { percent } from "./report";

export interface Outcome {
  row: Row;
  /** Of the first right skill among those returned, or -1. */
  rank: number;
  answered: boolean;
}

/** The skills that a row is asked against, by its `library`. */
export function skillsByLibrary(library: Library, names: Map<string, string[]>): Map<string, Skill[]> {
  const hundreds = new Map([...names].map(([id, members]) => [id, members.map((name) => library.find(name))]));
  return hundreds.set("all", library.offered);
}

export function outcomeOf(row: Row, { matches, nearest }: Ranking): Outcome {
  const rank = [...matches, ...nearest].findIndex(({ skill }) => row.gold.includes(skill.name));
  return { row, rank, answered: matches.length > 0 };
}

export function isPositive({ row }: Outcome): boolean {
  return row.gold.length > 0;
}

export function rightFirst(outcomes: Outcome[]): string {
  return percent(outcomes.filter(isPositive), ({ rank }) => rank === 0);
}

export function rightAndAnswered(outcomes: Outcome[]): string {
  return percent(outcomes.filter(isPositive), ({ rank, answered }) => rank === 0 && answered);
}

export function quiet(outcomes: Outcome[]): string {
  const negatives = outcomes.filter((outcome) => !isPositive(outcome));
  return percent(negatives, ({ answered }) => !answered);
}
