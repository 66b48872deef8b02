import type { CheckOptions } from "../../../core/evals/checks/static-checks";
import type { ChatModel } from "../../../core/model/chat-model";
import type { Invocation } from "../../command";
import { type FlagValues, list, number, repeated, text, toggle, usageError } from "../../flags";
import { modelFlags, modelFrom } from "../../model-flags";

export const evals = text("dir", "the folder that holds the suite");

export const checkFlags = {
  strict: toggle("fail on a warning too"),
  scanRoot: repeated("dir", "the skills in this folder are known too"),
  knownSkills: list("a,b", "skills that may be referred to although they are not installed"),
  ignoreRefs: list("a,b", "words after an arrow that are not skills"),
  level: list("CODE=level", "set a check to error, warning or off"),
};

export const sessionFlags = {
  ...modelFlags,
  concurrency: number("n", "model calls at once (default 10)"),
  fresh: toggle("do not reuse the answers of an unfinished run"),
};

export const triggerFlags = {
  ...sessionFlags,
  runs: number("n", "how often the model is asked each query (default 3)"),
  threshold: number("rate", "the share of runs from which a query counts as triggered (default 0.5)"),
  triggerTimeout: number("ms", "how long one query may take (default 30000)"),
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

/** A model that is named without an endpoint must not quietly become a run with no model. */
export async function modelIn(invocation: Invocation<typeof modelFlags>): Promise<ChatModel | undefined> {
  const model = await modelFrom(invocation);
  if (!model && invocation.flags.model) throw usageError("--model needs --endpoint or SKILLDECK_LLM_URL.");
  return model;
}
