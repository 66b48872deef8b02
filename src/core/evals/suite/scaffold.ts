import { applyEdits, getNodePath, modify, parseTree } from "jsonc-parser";
import { BLANK } from "../../examples/triggers";
import { listIn, parseTriggers } from "./suite";

/** A starting suite. `neighbours` are the skills most likely to be confused with this one, nearest first. */
export function scaffoldSuite(name: string, neighbours: readonly string[]): { evals: object; triggers: object[] } {
  const [first, second = first] = neighbours;
  const nearMiss = (other = "another skill"): string =>
    `${BLANK} A request that sounds like a job for ${other}, yet belongs to ${name}`;
  const elsewhere = (other = "another skill"): string =>
    `${BLANK} A request that shares keywords with ${name}, yet belongs to ${other}`;
  const typical = `${BLANK} A typical request for ${name}, as a user would type it`;
  const cases = [
    { prompt: typical, expected_output: `[TRIGGER] ${name} is loaded.` },
    { prompt: nearMiss(first), expected_output: `[TRIGGER] Near miss: ${name} is loaded all the same.` },
    {
      prompt: elsewhere(first),
      expected_output: `[NO-TRIGGER${first ? ` → ${first}` : ""}] ${name} is not loaded.`,
      expectations: ["[DET tool_not_used] Skill"],
    },
    {
      prompt: `${BLANK} The main task of ${name}, with real input`,
      expected_output: "[QUALITY] The result is complete and in the right form.",
      expectations: [`[DET must_contain] ${BLANK} Text that every right answer has`],
    },
    {
      prompt: `${BLANK} A hard or unusual task for ${name}`,
      expected_output: "[QUALITY] The edge case is handled.",
      expectations: [`[LLM] ${BLANK} A statement that a wrong answer would fail`],
    },
    {
      prompt: `${BLANK} A request that ${name} once got wrong`,
      expected_output: "[REGRESSION] The fixed defect stays fixed.",
      expectations: [`[DET must_not_contain] ${BLANK} Text that showed the defect`],
    },
  ];
  const positive = (query: string, kind = "trigger"): object => ({ query, should_trigger: true, kind });
  const negative = (query: string, other?: string): object => ({
    query,
    should_trigger: false,
    kind: "no-trigger",
    expected_skill: other,
  });
  return {
    evals: { skill_name: name, evals: cases.map((entry, index) => ({ id: index + 1, ...entry })) },
    triggers: [
      positive(typical),
      positive(`${BLANK} The same need in casual words, without the skill's name`),
      positive(`${BLANK} A long request in which this skill's job is one part`),
      positive(nearMiss(first), "trigger-near-miss"),
      negative(elsewhere(first), first),
      negative(`${BLANK} A typical request for ${second ?? "another skill"}`, second),
      negative(`${BLANK} A question on the same topic that needs no skill`),
      negative(`${BLANK} An everyday request that shares a word with the description`),
    ],
  };
}

interface NewTrigger {
  query: string;
  should_trigger: boolean;
  expected_skill?: string;
}

/** A trigger file's text with one more query. One that is already there only has its answer set. */
export function withTrigger(file: string, text: string, trigger: NewTrigger): string {
  const known = parseTriggers(file, text).findIndex(({ prompt }) => prompt.trim() === trigger.query);
  const formattingOptions = { insertSpaces: !/^\t/m.test(text), tabSize: /^ +/m.exec(text)?.[0].length ?? 2 };
  const list = getNodePath(listIn(parseTree(text, [], { allowTrailingComma: true }))!);
  const edits =
    known === -1
      ? modify(text, [...list, -1], trigger, { formattingOptions })
      : modify(text, [...list, known, "should_trigger"], trigger.should_trigger, {});
  return applyEdits(text, edits);
}
