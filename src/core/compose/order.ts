import { nearest } from "../config/config";
import type { Library } from "../project/library";
import type { Match } from "../routing/ranking";
import { compareText } from "../system/text";

export type Cadence = Record<"start" | "between" | "after", string[]>;

/** parasite-skill's cadence, which holds until a config gives another. */
const DEFAULT_CADENCE: Cadence = {
  start: ["tractatus-thinking", "sequential-thinking", "deepwiki", "context7", "find-docs"],
  between: ["doubt-driven-development", "debug-thinking", "context-engineering", "stop-slop"],
  after: ["verification-before-completion", "code-review-and-quality"],
};
const DEFAULT_AUTO_START = ["tractatus-thinking", "sequential-thinking", "doubt-driven-development"];

/** Whether a payload may recommend a skill that the request did not ask for. */
export type Usable = (name: string) => boolean;

export function cadenceOf({ config }: Library, usable: Usable): Cadence {
  const phase = (key: keyof Cadence): string[] =>
    (nearest(config.layers, ({ cadence }) => cadence?.[key]) ?? DEFAULT_CADENCE[key]).filter(usable);
  return { start: phase("start"), between: phase("between"), after: phase("after") };
}

/** For `--auto`: the skills to put before the selected ones. */
export function autoStart({ config }: Library, usable: Usable): string[] {
  return (nearest(config.layers, ({ cadence }) => cadence?.start) ?? DEFAULT_AUTO_START).filter(usable);
}

/** Each set that holds a match, with the sum of its members' scores, best first. */
export function scoreSets(library: Library, matches: readonly Match[]): [string, number][] {
  const only = library.config.layers
    .map(({ settings }) => settings.enabledSets ?? [])
    .filter((names) => names.length > 0);
  return [...library.sets.values()]
    .filter(({ name }) => only.every((names) => names.includes(name)))
    .map(({ name, members }): [string, number] => [
      name,
      rounded(matches.reduce((sum, { skill, score }) => sum + (members.includes(skill.name) ? score : 0), 0)),
    ])
    .filter(([, score]) => score > 0)
    .sort((left, right) => right[1] - left[1] || compareText(left[0], right[0]));
}

export function rounded(score: number): number {
  return Math.round(score * 100) / 100;
}
