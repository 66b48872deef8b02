import { AGENT_IDS } from "../../agents/headless/form";
import type { EvalCase, Suite, TriggerCase } from "../suite/suite";

/** What can answer a suite: the router, a model behind an API, or one of the agents. */
export const MEASURES = ["router", "model", ...AGENT_IDS] as const;

export type Measure = (typeof MEASURES)[number];

/** A request whose only question is where it goes. */
export type Query = Pick<TriggerCase, "prompt" | "shouldTrigger">;

/** The measure is part of the key, so that the router's answer is never compared with a model's. */
export function triggerKey(measure: Measure, { prompt, shouldTrigger }: Query): string {
  return `${measure} ${shouldTrigger ? "should trigger" : "should not trigger"}: ${prompt}`;
}

/** Only an agent is named in the key. A case that was graded beside a run of the router was done by some model. */
export function expectationKey({ evalId }: EvalCase, text: string, measure: Measure = "model"): string {
  return `${measure === "router" || measure === "model" ? "" : `${measure} `}case ${evalId}: ${text}`;
}

export function measureOfKey(key: string): Measure {
  return MEASURES.find((measure) => key.startsWith(`${measure} `)) ?? "model";
}

/** The query that a test stands for: a trigger file's entry, or a case tagged [TRIGGER] or [NO-TRIGGER]. */
export function queryOf(test: TriggerCase | EvalCase): Query | undefined {
  if ("shouldTrigger" in test) return test;
  const isTagged = test.type === "trigger" || test.type === "no-trigger";
  return isTagged ? { prompt: test.prompt, shouldTrigger: test.type === "trigger" } : undefined;
}

/** Every key that the suite can give, under any measure. */
export function keysOf({ triggers, cases }: Suite): Set<string> {
  const queries = [...triggers, ...cases].flatMap((test) => queryOf(test) ?? []);
  return new Set(
    MEASURES.flatMap((measure) => [
      ...queries.map((query) => triggerKey(measure, query)),
      ...cases.flatMap((test) => test.expectations.map(({ text }) => expectationKey(test, text, measure))),
    ]),
  );
}
