import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { posix } from "node:path";
import fc from "fast-check";
import { containedPath, parseExpectation } from "../../../src/core/evals/suite/expectations";
import { parseTriggers } from "../../../src/core/evals/suite/suite";
import { runEvals } from "../../../src/operations/evals/run";
import { addTriggerCase, initEvals, listSuites } from "../../../src/operations/evals/suites";
import { evalsSandbox, TRIGGERS } from "../../support/evals";
import { holds } from "../../support/properties";
import { person } from "../../support/sandbox";

const suiteOf = async (sandbox) => (await listSuites.run(sandbox.project(), { skills: ["alpha"] }, person))[0];
const withFile = (content, more) => evalsSandbox({ triggers: null, files: { "evals/evals.json": content }, more });

describe("suites", () => {
  it("reads case types whatever their accents and case, with their lines", async () => {
    const tags = [
      "[TRIGGER]",
      "[no-trigger → kit:x]",
      "[NO-TRIGGER -> x]",
      "[QUALITÉ]",
      "[Régression]",
      "[TOKEN-HYGIENE]",
      "",
    ];
    const lines = tags.map((tag, id) => JSON.stringify({ id, prompt: "p", expected_output: `${tag} x` }));
    const { tests } = await suiteOf(withFile(`{"evals": [\n${lines.join(",\n")}]}`));
    const types = ["trigger", "no-trigger", "no-trigger", "quality", "regression", "token-hygiene", "quality"];
    assert.deepEqual(
      tests.map(({ id, type, line }) => [id, type, line]),
      types.map((type, id) => [`case-${id}`, type, id + 2]),
    );
  });

  it("tolerates a bare array, text ids, objects as assertions, comments, UTF-16 and CRLF", async () => {
    const text =
      '\ufeff// ours\r\n[{"id": "__proto__", "prompt": "p", "extra": 1, "assertions": [{"text": "t"}]},\r\n{"prompt": "q"},]';
    const { tests } = await suiteOf(withFile(Buffer.from(text, "utf16le")));
    assert.deepEqual(
      tests.map(({ id, line }) => [id, line]),
      [
        ["case-__proto__", 2],
        ["case-2", 3],
      ],
    );
  });

  it("prefers the project's central folder, and reads the other names of the trigger file", async () => {
    const central = { "evals/alpha/evals.json": "[]", "evals/alpha/eval_queries.json": { json: TRIGGERS } };
    const sandbox = withFile("[]", central);
    assert.deepEqual((await suiteOf(sandbox)).files, Object.keys(central).map(sandbox.path));
  });

  const malformed = [
    [{ id: 7 }, 'case 7: "prompt" is missing. Its keys are id.'],
    [{ id: 7, prompt: "p", expectations: ["[DET must_rhyme] x"] }, /case 7: \[DET must_rhyme\] is unknown/],
    [{ id: 7, prompt: "p", assertions: ["[DET must_match] (a"] }, /case 7: not a valid pattern/],
    [{ id: 7, prompt: "p", expectations: ["[DET must_contain]"] }, /needs an argument/],
    [{ id: 7, prompt: "p", expectations: ["[DET] x"] }, /\[DET kind\] argument/],
    [{ id: 7, prompt: "p", expectations: ["[DET file_exists] ../x"] }, /leaves outputs/],
    [{ id: 7, prompt: "p", files: ["../trails/SKILL.md"] }, /outside the skill/],
    [{ id: 1, prompt: "p" }, /case 1: another case has this id/],
  ];
  for (const [entry, cause] of malformed) {
    it(`names file, line and cause for ${JSON.stringify(entry)}`, async () => {
      const sandbox = withFile(`[{"id": 1, "prompt": "fine"},\n${JSON.stringify(entry)}]`);
      const { error } = await suiteOf(sandbox);
      assert.deepEqual([error.file, error.line], [sandbox.inSkill("evals/evals.json"), 2]);
      (typeof cause === "string" ? assert.equal : assert.match)(error.message, cause);
    });
  }

  it("neither reads nor writes through a link that leaves the project", async () => {
    const sandbox = evalsSandbox({ triggers: null, more: { "~/elsewhere/triggers.json": "[]" } });
    sandbox.write({ ".agents/skills/alpha/evals": { link: sandbox.path("~/elsewhere") } });
    assert.match((await suiteOf(sandbox)).error.message, /leads outside/);
    await assert.rejects(addTriggerCase.run(sandbox.project(), { skill: "alpha", query: "x" }, person), {
      code: "linked-file",
    });
  });

  it("gives any text either tests or an error that names the file", () => {
    const entry = fc.record({ query: fc.jsonValue(), should_trigger: fc.jsonValue() }, { requiredKeys: [] });
    holds(
      fc.property(
        fc.oneof(
          fc.string(),
          fc.json(),
          fc.array(entry).map((list) => JSON.stringify(list)),
        ),
        (text) => {
          try {
            return parseTriggers("t.json", text).every(({ prompt }) => prompt.trim() !== "");
          } catch (error) {
            return error.code === "invalid-file" && error.message.startsWith("t.json:");
          }
        },
      ),
    );
  });

  it("scaffolds six cases that name a neighbour and cannot pass, and never overwrites", async () => {
    const sandbox = evalsSandbox({ triggers: null });
    const { neighbours } = await initEvals.run(sandbox.project(), { skill: "alpha" }, person);
    assert.equal(neighbours[0], "payroll");
    const { evals } = JSON.parse(readFileSync(sandbox.inSkill("evals/evals.json"), "utf8"));
    assert.equal(evals.length, 6);
    assert.match(evals[2].expected_output, /^\[NO-TRIGGER → payroll\]/);
    const [run] = (await runEvals.run(sandbox.project(), { skills: ["alpha"] }, person)).runs;
    assert.equal(run.verdict, "FAIL");
    assert.deepEqual([...new Set(run.tests.map(({ status }) => status))], ["failed"]);
    await assert.rejects(initEvals.run(sandbox.project(), { skill: "alpha" }, person), { code: "already-exists" });
  });

  it("saves a request as a trigger test, once, and keeps comments and line ends", async () => {
    const sandbox = evalsSandbox({ triggers: null, files: { "evals/triggers.json": "\ufeff// keep\r\n[]" } });
    const add = (input) =>
      addTriggerCase.run(sandbox.project(), { skill: "alpha", query: 'say "hi"', ...input }, person);
    await add({});
    assert.equal((await add({ shouldTrigger: false })).id, "trigger-1");
    assert.deepEqual(
      (await suiteOf(sandbox)).tests.map(({ type, prompt }) => [type, prompt]),
      [["no-trigger", 'say "hi"']],
    );
    assert.match(readFileSync(sandbox.inSkill("evals/triggers.json"), "utf8"), /^\ufeff\/\/ keep\r\n(?:.*\r\n)+\]$/);
  });
});

describe("[DET] expectations", () => {
  const output = {
    texts: [{ path: "a.md", text: "Première ligne\nTotal: 42" }],
    files: ["a.md", "charts/b.png"],
    toolCalls: new Map([
      ["skill_tools_run", 1],
      ["Read", 2],
      ["Write", 0],
    ]),
  };
  const cases = [
    ["must_contain] Premie\u0300re", true],
    ["must_contain] total", false],
    ["must_not_contain] total", true],
    ["must_match] (?i)^total: \\d+$", true],
    ["must_match] (?i)total(?!: 41)", true],
    ["must_not_match] ^Total", false],
    ["tool_used] Bash", true],
    ["tool_used] Read", true],
    ["tool_used] Write", false],
    ["tool_not_used] constructor", true],
    ["file_exists] ./charts/b.png", true],
    ["file_exists] b.png", false],
  ];
  for (const [rest, passed] of cases) {
    it(`[DET ${rest} is ${passed}`, () => assert.equal(parseExpectation(`[DET ${rest}`).grade(output).passed, passed));
  }

  it("does not pass tool_not_used where the calls are unknown", () => {
    assert.equal(parseExpectation("[DET tool_not_used] Bash").grade({ ...output, toolCalls: undefined }).passed, null);
  });

  it("lets no pattern hang the run", () => {
    const hostile = { ...output, texts: [{ path: "a", text: `${"a".repeat(5000)}!` }] };
    assert.equal(parseExpectation("[DET must_match] (a+)+$").grade(hostile).passed, false);
    assert.throws(() => parseExpectation("[DET must_not_match] (?=a)(a+)+$").grade(hostile), { code: "slow-pattern" });
  });

  it("keeps every path that it accepts inside its folder", () => {
    const typed = fc.array(fc.constantFrom("..", ".", "/", "\\", "a", " ", "C:", "~")).map((parts) => parts.join(""));
    holds(fc.property(typed, (path) => `${posix.resolve("/in", containedPath(path) ?? ".")}/`.startsWith("/in/")));
  });
});
