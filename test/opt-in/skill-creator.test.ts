import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runEvals } from "../../src/operations/evals/run";
import { evalsSandbox, scriptedModel } from "../support/evals";
import { person } from "../support/sandbox";

describe("skill-creator's own tools", () => {
  let sandbox, iteration, ours;
  const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));
  const python = (script, ...args) => execFileSync("python3", ["-B", join(process.env.SKILL_CREATOR, script), ...args]);

  before(async () => {
    assert.ok(process.env.SKILL_CREATOR, "Set SKILL_CREATOR to skills/skill-creator in a clone of anthropics/skills.");
    const expectations = ["[DET must_contain] 42", "[DET must_match] (?i)total", "[LLM] It is signed"];
    sandbox = evalsSandbox({ cases: [0, 1, 10].map((id) => ({ id, prompt: `Total ${id}.`, expectations })) });
    let turn = 0;
    const work = ({ withSkill }) => ({
      text: ++turn % 4 === 0 ? "No idea." : `Total: 42.${withSkill ? " ALPHA-SEAL" : ""}`,
      toolCalls: [],
      totalTokens: 1000 + turn ** 2,
    });
    const input = { skills: ["alpha"], model: scriptedModel({ work }), qualityRuns: 2 };
    [{ iteration }] = (await runEvals.run(sandbox.project(), input, person)).runs;
    ours = readJson(join(iteration, "benchmark.json"));
  });

  it("aggregate our workspace to our figures", () => {
    python("scripts/aggregate_benchmark.py", iteration, "--output", sandbox.path("theirs.json"));
    const theirs = readJson(sandbox.path("theirs.json"));
    assert.deepEqual(theirs.run_summary, ours.run_summary);
    assert.deepEqual(
      theirs.runs,
      ours.runs.map(({ eval_name, ...run }) => run),
    );
  });

  it("show each run with its prompt, output and grades", () => {
    const page = sandbox.path("review.html");
    python(
      "eval-viewer/generate_review.py",
      iteration,
      "--benchmark",
      join(iteration, "benchmark.json"),
      "--static",
      page,
    );
    const { runs, benchmark } = JSON.parse(/const EMBEDDED_DATA = (.*);/.exec(readFileSync(page, "utf8"))[1]);
    assert.deepEqual([runs.length, benchmark], [12, ours]);
    for (const { eval_id: id, prompt, outputs, grading } of runs) {
      assert.deepEqual([prompt, outputs[0].name, grading.summary.total], [`Total ${id}.`, "final-answer.md", 3]);
    }
  });
});
