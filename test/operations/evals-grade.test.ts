import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { gradeEvals } from "../../src/operations/evals/grade";
import { evalsSandbox, scriptedModel } from "../support/evals";
import { person } from "../support/sandbox";

const ASSERTIONS = ["[DET must_contain] 42", "[DET must_not_contain] Total this", "It is signed"];
const CASE = "alpha-workspace/iteration-10/totals";

/** As skill-creator's prose describes it: a named case, and no run-<K> level. */
function workspace(more = {}, cases = undefined) {
  const sandbox = evalsSandbox({ cases, triggers: null });
  sandbox.write({
    "alpha-workspace/iteration-2/eval-1/with_skill/outputs/old.md": "An earlier iteration.",
    [`${CASE}/eval_metadata.json`]: { json: { eval_id: 5, prompt: "Total this.", assertions: ASSERTIONS } },
    [`${CASE}/with_skill/outputs/a.md`]: "Total: 42. ALPHA-SEAL",
    [`${CASE}/with_skill/outputs/transcript.md`]: "Total this.",
    [`${CASE}/with_skill/timing.json`]: { json: { total_tokens: 901, duration_ms: 2000 } },
    [`${CASE}/old_skill/run-1/outputs/a.md`]: "Total: 41.",
    ...more,
  });
  const grade = (input) => gradeEvals.run(sandbox.project(), { workspace: "alpha-workspace", ...input }, person);
  return { ...sandbox, grade, json: (path) => JSON.parse(readFileSync(sandbox.path(path), "utf8")) };
}

describe("evals grade", () => {
  it("grades the newest iteration by code, and leaves a judge's lines out of the rates", async () => {
    const { grade, json } = workspace();
    const { verdict, quality, benchmark, skill } = await grade();
    assert.deepEqual([skill, verdict, quality], ["alpha", "PASS", { passed: 2, total: 2, pass_rate: 1 }]);
    assert.deepEqual(benchmark.delta, { pass_rate: "+0.50", time_seconds: "+2.0", tokens: "+901" });
    assert.deepEqual(
      json(`${CASE}/with_skill/grading.json`).not_measured.map(({ text }) => text),
      ["It is signed"],
    );
  });

  it("asks a judge for the rest", async () => {
    assert.equal((await workspace().grade({ model: scriptedModel() })).quality.passed, 3);
  });

  it("keeps another grader's file, and its pass only with real evidence", async () => {
    for (const [evidence, total] of [
      ['It ends in "ALPHA-SEAL".', 3],
      ["Trust me.", 2],
    ]) {
      const theirs = { assertion_results: [{ text: "It is signed", passed: true, evidence }] };
      const { grade, json } = workspace({ [`${CASE}/with_skill/grading.json`]: { json: theirs } });
      assert.equal((await grade()).quality.total, total);
      assert.deepEqual(json(`${CASE}/with_skill/grading.original.json`), theirs);
    }
  });

  it("takes the expectations from the skill's suite, and records the run", async () => {
    const sandbox = workspace({}, [{ id: 1, prompt: "Total this.", assertions: ["[DET file_exists] b.md"] }]);
    const { run } = await sandbox.grade({ workspace: "alpha" });
    assert.deepEqual([run.verdict, run.tests.map(({ id }) => id)], ["FAIL", ["case-1"]]);
    assert.ok(existsSync(sandbox.inSkill("evals/EVALS.md")));
  });

  it("neither writes nor reads through a link that leads out of the project", async () => {
    const outside = { "~/out/eval-1/with_skill/outputs/a.md": "42" };
    const linked = workspace({ ...outside, results: { link: "../home/out" } });
    await assert.rejects(linked.grade({ workspace: "results" }), { code: "outside-link" });
    assert.ok(!existsSync(linked.path("~/out/benchmark.json")));
    const reading = workspace({ ...outside, [`${CASE}/new_skill/outputs`]: { link: "../../../../../home/out" } });
    await assert.rejects(reading.grade(), { code: "outside-link" });
  });

  it("says so where there is nothing to grade", () =>
    assert.rejects(workspace().grade({ workspace: ".agents" }), { code: "no-outputs", exitCode: 2 }));
});
