import type { EvalCase, Suite, TriggerCase } from "../suite/suite";

export type Measure = "router" | "model";

/** A request whose only question is where it goes. */
export type Query = Pick<TriggerCase, "prompt" | "shouldTrigger">;

/** The measure is part of the key, so that the router's answer is never compared with a model's. */
export function triggerKey(measure: Measure, { prompt, shouldTrigger }: Query): string {
  return `${measure} ${shouldTrigger ? "should trigger" : "should not trigger"}: ${prompt}`;
}

export function expectationKey({ evalId }: EvalCase, text: string): string {
  return `case ${evalId}: ${text}`;
}

/** The query that a test stands for: a trigger file's entry, or a case tagged [TRIGGER] or [NO-TRIGGER]. */
export function queryOf(test: TriggerCase | EvalCase): Query | undefined {
  if ("shouldTrigger" in test) return test;
  const isTagged = test.type === "trigger" || test.type === "no-trigger";
  return isTagged ? { prompt: test.prompt, shouldTrigger: test.type === "trigger" } : undefined;
}

/** Every key that the suite can give, under either measure. */
export function keysOf({ triggers, cases }: Suite): Set<string> {
  const queries = [...triggers, ...cases].flatMap((test) => queryOf(test) ?? []);
  return new Set([
    ...queries.flatMap((query) => [triggerKey("router", query), triggerKey("model", query)]),
    ...cases.flatMap((test) => test.expectations.map(({ text }) => expectationKey(test, text))),
  ]);
}
