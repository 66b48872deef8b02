import type { CheckOptions } from "../../../core/evals/checks/static-checks";
import { type FlagValues, list, repeated, text, toggle, usageError } from "../../flags";

export const evals = text("dir", "the folder that holds the suite");

export const checkFlags = {
  strict: toggle("fail on a warning too"),
  scanRoot: repeated("dir", "the skills in this folder are known too"),
  knownSkills: list("a,b", "skills that may be referred to although they are not installed"),
  ignoreRefs: list("a,b", "words after an arrow that are not skills"),
  level: list("CODE=level", "set a check to error, warning or off"),
};

export function checkOptions(flags: FlagValues<typeof checkFlags>): Partial<CheckOptions> & { scanRoots?: string[] } {
  const { strict, scanRoot: scanRoots, knownSkills, ignoreRefs, level = [] } = flags;
  const levels = level.map((typed) => typed.split("=")).map(([code, value]) => [code!.toUpperCase(), value ?? ""]);
  return { strict, scanRoots, knownSkills, ignoreRefs, levels: Object.fromEntries(levels) as CheckOptions["levels"] };
}

export function onlySkill(words: string[]): string {
  if (words.length !== 1) throw usageError("Name one skill, or its folder.");
  return words[0]!;
}
