import * as z from "zod";
import { AGENT_IDS } from "../../agents/headless/form";
import { staticResultSchema } from "../checks/static-checks";
import { checkSchema, verdictSchema } from "../records/verdicts";
import type { Outcome } from "../suite/expectations";
import type { Measure } from "./keys";

export type Check = z.output<typeof checkSchema>;
export type Run = z.output<typeof runSchema>;
export type TestResult = Run["tests"][number];
export type TriggerResult = z.output<typeof triggerResultSchema>;

const gate = verdictSchema.exclude(["REGRESSION"]);
const tally = z.object({ passed: z.int(), total: z.int() });
const shares = z.array(z.number());
const triggerSharesSchema = z.object({ wanted: shares, unwanted: shares });

const triggerResultSchema = z.object({
  query: z.string(),
  should_trigger: z.boolean(),
  trigger_rate: z.number(),
  triggers: z.int(),
  /** The runs that got an answer. */
  runs: z.int(),
  pass: z.boolean(),
  /** The runs that were lost, which count for neither side. */
  errors: z.int(),
  /** The skill that got the request, and the words that took it there. */
  winner: z.string().nullable(),
  words: z.array(z.string()),
  reason: z.string(),
});

/** One run of one skill's suite. */
export const runSchema = z.object({
  skill: z.string(),
  path: z.string(),
  /** The folder of its suite. */
  suite: z.string(),
  /** The skill's `metadata.version`. */
  skill_version: z.string().nullable(),
  /** Of SKILL.md when it was tested. */
  stamp: z.string(),
  date: z.string(),
  verdict: verdictSchema,
  gates: z.object({ static: gate, triggers: gate, quality: gate, regression: gate }),
  /** Null where the router measured. */
  model: z.string().nullable(),
  /** The id of the client that ran it, if one did. */
  agent: z.enum(AGENT_IDS).nullable().default(null),
  /** Only the project's skills and config took part. */
  isolated: z.boolean().default(false),
  /** Only chosen cases ran. */
  partial: z.boolean(),
  static: staticResultSchema,
  /** triggers-results.json. Null without a trigger file. */
  triggers: z
    .object({
      skill_name: z.string(),
      description: z.string(),
      measured_by: z.enum(["router", "model"]),
      results: z.array(triggerResultSchema),
      summary: z.object({ total: z.int(), passed: z.int(), failed: z.int(), not_measured: z.int() }),
    })
    .nullable(),
  /** Over every measured expectation of the runs with the skill. */
  quality: tally.extend({ pass_rate: z.number() }).nullable(),
  tests: z.array(
    z.object({
      id: z.string(),
      prompt: z.string(),
      file: z.string(),
      line: z.int(),
      status: z.enum(["passed", "failed", "not measured"]),
      /** Something in it passed in the baseline and fails now. */
      regression: z.boolean(),
      /** Why it has this status. */
      message: z.string(),
      checks: z.array(checkSchema),
    }),
  ),
  /** Null where there is nothing to compare with. */
  baseline: z
    .object({
      date: z.string(),
      regressions: z.array(z.string()),
      fixed: z.array(z.string()),
      added: z.array(z.string()),
      removed: z.array(z.string()),
      tallies: z.object({ trigger: tally, det: tally, llm: tally }),
    })
    .nullable(),
  notes: z.array(z.string()),
  workspace: z.string(),
  /** The folder of the quality cases' outputs, if any ran. */
  iteration: z.string().nullable(),
  model_calls: z.object({ made: z.int(), reused: z.int() }),
  /** Of all calls, the judge's too. `unreported` counts those that gave no figures. */
  usage: z
    .object({ tokens: z.number(), cost_usd: z.number().nullable(), unreported: z.int() })
    .nullable()
    .default(null),
  /** Why the first lost call was lost. */
  failure: z.object({ code: z.string(), message: z.string() }).nullable().default(null),
  /** How Skilldeck's offer reached the model, where the queries were also asked with it. */
  offer_delivery: z.enum(["hook", "request"]).nullable().default(null),
  /** For each query, the share of its runs that loaded the skill. For each case, the share of its checks that passed. */
  shares: z
    .object({
      triggers: triggerSharesSchema,
      with_hooks: triggerSharesSchema,
      with_skill: shares,
      without_skill: shares,
    })
    .nullable()
    .default(null),
});

export function measureOf({ agent, model }: Run): Measure {
  return agent ?? (model === null ? "router" : "model");
}

/** What the router, a model or a grader found out about a plan. */
export interface Measurements {
  measure: Measure;
  model: string | null;
  /** In the order of the plan's queries. */
  triggers: TriggerResult[];
  /** The same queries, each with Skilldeck's offer. */
  withHooks?: TriggerResult[];
  offerDelivery?: Run["offer_delivery"];
  passShares?: Record<"with_skill" | "without_skill", number[]>;
  /** By expectation key: the outcome of each run with the skill. */
  outcomes?: Map<string, Outcome[]>;
  /** Something that should have been measured was lost. */
  lost?: boolean;
  notes?: string[];
  iteration?: string;
  calls?: Run["model_calls"];
  usage?: Run["usage"];
  failure?: Run["failure"];
}
