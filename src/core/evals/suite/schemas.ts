import * as z from "zod";

const filled = z
  .string({ error: ({ input }) => (input === undefined ? "is missing" : "must be text") })
  .regex(/\S/, "is empty");

const expectation = z.union([z.string(), z.looseObject({})], { error: "must be text or an object" });

const expectations = z
  .array(expectation, "must be a list")
  .optional()
  .describe(
    'What must hold. "[DET kind] argument" is graded by code: must_contain, must_not_contain, must_match, ' +
      'must_not_match, tool_used, tool_not_used, file_exists. "[LLM] statement", or plain text, goes to a judge.',
  );

export const caseSchema = z.looseObject(
  {
    id: z
      .union([z.int(), z.string()], "must be a whole number")
      .optional()
      .describe("Unique in the file. The baseline knows the case by it."),
    prompt: filled.describe("What a user would ask."),
    expected_output: z
      .string("must be text")
      .optional()
      .describe(
        "A good result, in words. May open with [TRIGGER], [NO-TRIGGER → skill], [QUALITY], [REGRESSION] or [TOKEN-HYGIENE].",
      ),
    files: z
      .array(z.string("must be a path"), "must be a list")
      .nullish()
      .describe("Input files or folders, relative to the skill's folder or the suite's."),
    expectations,
    assertions: expectations.describe('Another name for "expectations".'),
  },
  "must be an object",
);

export const triggerSchema = z.looseObject(
  {
    query: filled.describe("What a user would ask."),
    should_trigger: z.boolean("must be true or false").describe("Whether the request belongs to this skill."),
    kind: z.string("must be text").nullish().describe("For readers: trigger, trigger-near-miss or no-trigger."),
    expected_skill: z.string("must be text").nullish().describe("For readers: the skill that should get the request."),
  },
  "must be an object",
);

/** evals.json, as a whole. */
export const evalsFileSchema = z.union([
  z.looseObject({
    skill_name: z.string().optional().describe("The name in the skill's header."),
    evals: z.array(caseSchema),
  }),
  z.array(caseSchema),
]);

/** triggers.json, as a whole. */
export const triggersFileSchema = z.array(triggerSchema);
