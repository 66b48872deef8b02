import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { TEMPLATE_NAMES, templateFiles } from "../../../src/core/skills/templates";
import { runEvals } from "../../../src/operations/evals/run";
import { addTriggerCase, checkEvals } from "../../../src/operations/evals/suites";
import { validateSkills } from "../../../src/operations/skills/validate";
import { evalsSandbox, scriptedModel, TRIGGERS } from "../../support/evals";
import { createSandbox, person, skill } from "../../support/sandbox";

const run = async (sandbox, input) =>
  (await runEvals.run(sandbox.project(), { skills: ["alpha"], ...input }, person)).runs[0];

describe("suites in the forms that authors use", () => {
  it("an assertion for another tool is not measured, and the rest of the suite is", async () => {
    const assertions = [{ type: "content_regex", value: "menu" }];
    const sandbox = evalsSandbox({
      cases: [{ id: 1, prompt: "a", expectations: ["[DET must_contain] 42"], assertions }],
    });
    const { tests, static: checked } = await run(sandbox, { model: scriptedModel() });
    assert.deepEqual(
      tests.at(-1).checks.map(({ passed }) => passed),
      [true, null],
    );
    assert.match(checked.warnings.join(), /content_regex.* is not understood/);
  });

  for (const [name, json] of [
    ["trigger-eval.json", TRIGGERS],
    ["my queries.json", TRIGGERS],
    ["trigger_evals.json", { skill: "alpha", queries: TRIGGERS }],
  ]) {
    it(`${name} holds the triggers, with or without an evals.json, and takes a new one`, async () => {
      for (const cases of [undefined, []]) {
        const sandbox = evalsSandbox({ triggers: null, cases, files: { [`evals/${name}`]: { json } } });
        await addTriggerCase.run(sandbox.project(), { skill: "alpha", query: "total these invoices" }, person);
        assert.match(readFileSync(sandbox.inSkill(`evals/${name}`), "utf8"), /total these invoices/);
        assert.equal((await run(sandbox)).triggers.summary.passed, 5);
      }
    });
  }

  it("cases may have other keys, and input files may lie beside a central suite", async () => {
    const cases = [{ question: "Sum it.", files: ["data/a.csv"], expected_behavior: ["[DET must_contain] 42"] }];
    const sandbox = evalsSandbox({
      more: { "evals/alpha/evals.json": { json: { cases } }, "evals/alpha/data/a.csv": "1" },
    });
    const model = scriptedModel();
    assert.equal((await run(sandbox, { model })).quality.passed, 1);
    assert.match(model.requests[0].user, /Sum it\.[^]*data\/a\.csv/);
  });
});

describe("what the checks take for a fault", () => {
  const other = skill("other", "Does something else.");

  for (const [body, passes] of [
    ["Work in a loop: draft → self-review → correct → repeat.", true],
    ["If the skill is unsure → re-read the file.", true],
    ["Cache -> per-context", true],
    ["Hidden → `display:none` or less", true],
    ["Not for slides → slide-maker.", false],
    ["For slides → `slide-maker` skill", false],
  ]) {
    it(`${JSON.stringify(body)} ${passes ? "passes" : "fails"} evals check`, async () => {
      const project = createSandbox({ ...skill("menu", "Plans meals.", { body }), ...other }).project();
      assert.equal((await checkEvals.run(project, { skills: ["menu"] }, person)).ok, passes);
    });
  }

  it("a new skill passes the strict checks and validation, from each template", async () => {
    for (const template of TEMPLATE_NAMES) {
      const project = createSandbox(skill("menu", "", { files: templateFiles(template, "menu") })).project();
      const { results } = await checkEvals.run(project, { strict: true }, person);
      assert.deepEqual([results[0].findings, (await validateSkills.run(project, {}, person)).problems], [[], []]);
    }
  });

  const [PLACEHOLDER, MISSING] = ["accidental-placeholder", "missing-file"];
  for (const [body, expected] of [
    ["Keep it under $1,000.\nRun `awk '{print $2}' prices.txt`.", [PLACEHOLDER, PLACEHOLDER]],
    ['```sh\n#!/bin/sh\ncat "$1"\n```', [PLACEHOLDER]],
    ["Keep it under \\$1,000. Plan week $0 for $1. Run `awk '{print}' $1`.", []],
    ["Run `scripts/check.py`, then `python scripts/check.py --all`.", [MISSING]],
    ["Run `python ./scripts/gone.py x` and read `references/Guide.md`.", [MISSING, MISSING]],
    ["Run `scripts/here.py`, `scripts/*.py` or `scripts/<name>.py`.\nCreate `scripts/new.py`.", []],
  ]) {
    it(`validation finds ${expected.length} in ${JSON.stringify(body)}`, async () => {
      const options = {
        root: ".claude/skills",
        header: 'argument-hint: "[week]"\n',
        body,
        files: { "scripts/here.py": "" },
      };
      const { problems } = await validateSkills.run(
        createSandbox(skill("menu", "Plans meals.", options)).project(),
        {},
        person,
      );
      assert.deepEqual(
        problems.map(({ code }) => code).filter((code) => [PLACEHOLDER, MISSING].includes(code)),
        expected,
      );
    });
  }
});
