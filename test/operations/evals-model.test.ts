import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../src/core/system/errors";
import { approveTools, listApprovals } from "../../src/operations/scripts/approvals";
import { setBaseline } from "../../src/operations/evals/baseline";
import { reportEvals } from "../../src/operations/evals/report";
import { runEvals } from "../../src/operations/evals/run";
import { packSkill } from "../../src/operations/evals/pack";
import { evalsSandbox, scriptedModel, toolCall, verdicts } from "../support/evals";
import { person, skill } from "../support/sandbox";

const SIGNED = { id: 0, prompt: "Total this.", expectations: ["[DET must_contain] 42", "[LLM] It is signed"] };
const nobody = { surface: "cli" };

async function run(sandbox, model, input = {}, caller = nobody) {
  const { runs, errors } = await runEvals.run(sandbox.project(), { skills: ["alpha"], model, ...input }, caller);
  assert.deepEqual(errors, []);
  return runs[0];
}

const baseline = (sandbox) => setBaseline.run(sandbox.project(), { skill: "alpha" }, person);
const readJson = (...parts) => JSON.parse(readFileSync(join(...parts), "utf8"));
const dead = () => Promise.reject(new UserError("model-unreachable", "Cannot connect."));
/** Makes these calls, one a round, and then answers with their results. */
const calling =
  (...calls) =>
  ({ results }) =>
    calls[results.length] ?? results.join("\n");

describe("evals run, with a model", () => {
  it("asks each query three times, runs each case with and without the skill, and takes the calls it announced", async () => {
    const [sandbox, model] = [evalsSandbox({ cases: [SIGNED] }), scriptedModel()];
    const { planned } = await runEvals.run(sandbox.project(), { skills: ["alpha"], model, dryRun: true }, nobody);
    assert.deepEqual([planned[0].model_calls.min, model.requests.length], [16, 0]);
    const { verdict, triggers, iteration, quality } = await run(sandbox, model);
    assert.deepEqual([verdict, model.requests.length, quality.pass_rate], ["PASS", 16, 1]);
    assert.deepEqual([triggers.measured_by, triggers.results[0].triggers, triggers.results[0].runs], ["model", 3, 3]);
    assert.match(model.requests[0].system, /- alpha: .*\n- payroll: .*\n- trails: /);

    const { run_summary: summary, notes, metadata } = readJson(iteration, "benchmark.json");
    assert.deepEqual(
      [Object.keys(summary), summary.delta.pass_rate],
      [["with_skill", "without_skill", "delta"], "+0.50"],
    );
    assert.deepEqual([metadata.evals_run, metadata.runs_per_configuration], [[0], 1]);
    assert.match(notes[0], /must_contain\] 42" passes without the skill too/);
    const folder = join(iteration, "eval-0", "with_skill");
    assert.equal(readJson(folder, "eval_metadata.json").prompt, SIGNED.prompt);
    assert.deepEqual(readdirSync(join(folder, "run-1")).sort(), [
      "grading.json",
      "outputs",
      "timing.json",
      "transcript.md",
    ]);
  });

  it("counts only the first tool call, and passes two runs of three", async () => {
    let asked = 0;
    const [own, other] = ["alpha", "payroll"].map((name) => toolCall("use_skill", { name }));
    const trigger = () => (asked++ % 3 === 0 ? { text: "", toolCalls: [...other.toolCalls, ...own.toolCalls] } : own);
    const { triggers } = await run(evalsSandbox(), scriptedModel({ trigger }), { concurrency: 1 });
    assert.deepEqual(
      triggers.results.map(({ triggers: hits, pass }) => [hits, pass]),
      [
        [2, true],
        [2, true],
        [2, false],
        [2, false],
      ],
    );
  });

  it("throws out a judge's pass whose evidence is not in the output", async () => {
    for (const evidence of ["Signed by alpha", "", "a", 'It says "ALPHA-SEAL" and "approved".', "Total this."]) {
      const model = scriptedModel({ judge: () => verdicts([true, evidence]) });
      assert.equal((await run(evalsSandbox({ cases: [SIGNED], triggers: null }), model)).quality.passed, 1, evidence);
    }
  });

  it("needs every [DET] and four fifths of everything", async () => {
    const judge = () => verdicts(...Array(4).fill([true, "Total: 42"]), [false, "No."]);
    const verdictFor = async (expectations) =>
      (await run(evalsSandbox({ cases: [{ ...SIGNED, expectations }], triggers: null }), scriptedModel({ judge })))
        .verdict;
    assert.equal(await verdictFor([..."abcde"]), "PASS");
    assert.equal(await verdictFor([..."abcd", "[DET must_contain] Total this"]), "FAIL");
  });

  it("confines file tools to a scratch folder that holds the inputs, and hides the suite", async () => {
    const expectations = ["[DET file_exists] out/r.txt", "[DET must_contain] made", "[DET tool_used] Write"];
    const cases = [{ id: "../x", prompt: "Go.", files: ["evals/in"], expectations }];
    const sandbox = evalsSandbox({ cases, triggers: null, files: { "evals/in/a.csv": "1,2" } });
    const work = calling(
      toolCall("read_file", { path: "evals/in/a.csv" }),
      toolCall("read_file", { path: sandbox.inSkill("SKILL.md") }),
      toolCall("write_file", { path: "../escaped", content: "x" }),
      toolCall("read_skill_file", { name: "alpha", path: "./evals/evals.json" }),
      toolCall("write_file", { path: "out/r.txt", content: "mad" }),
      toolCall("edit_file", { path: "out/r.txt", old_text: "mad", new_text: "made" }),
    );
    const model = scriptedModel({ work });
    const { verdict, iteration } = await run(sandbox, model);
    const { results, system } = model.requests.findLast(({ withSkill }) => withSkill);
    assert.deepEqual([verdict, results[0], system.includes("evals")], ["PASS", "1,2", false]);
    assert.match(results.slice(1, 4).join(), /inside the working folder.*inside the working folder.*not available/);
    const [folder] = readdirSync(iteration).filter((name) => name.startsWith("eval-x-"));
    assert.deepEqual(readJson(iteration, folder, "with_skill/run-1/outputs/metrics.json").files_created, ["out/r.txt"]);
  });

  it("runs a script only once it is approved, in the scratch folder, and keeps the approval", async () => {
    const cases = [{ id: 1, prompt: "Go.", expectations: ["[DET file_exists] made.txt", "[DET tool_used] Bash"] }];
    const sandbox = evalsSandbox({
      cases,
      files: { "scripts/make.js": 'require("fs").writeFileSync("made.txt", "x");' },
    });
    const model = scriptedModel({ work: calling(toolCall("skill_tools_run", { name: "alpha__make" })) });
    const refused = await run(sandbox, model);
    assert.equal(refused.verdict, "FAIL");
    assert.match(refused.notes.join(), /alpha__make was refused, since it is not approved/);
    await approveTools.run(sandbox.project(), { names: ["alpha__make"] }, person);
    assert.equal((await run(sandbox, model)).verdict, "PASS");
    await baseline(sandbox);
    assert.equal(existsSync(sandbox.path("made.txt")), false);
    assert.equal((await listApprovals.run(sandbox.project(), {}, person))[0].approval, "approved");
  });

  it("lets the model choose in a no-trigger case", async () => {
    const cases = [
      { id: 1, prompt: "Hike.", expected_output: "[NO-TRIGGER]", expectations: ["[DET tool_not_used] Skill"] },
    ];
    const loading = (name) => scriptedModel({ work: calling(toolCall("use_skill", { name })) });
    assert.equal((await run(evalsSandbox({ cases }), loading("trails"))).verdict, "PASS");
    assert.equal((await run(evalsSandbox({ cases }), loading("alpha"))).verdict, "FAIL");
  });

  it("resumes after a cancel without paying twice, and pays again once it has finished", async () => {
    const sandbox = evalsSandbox({ cases: [SIGNED] });
    const cancel = new AbortController();
    const first = scriptedModel({ judge: () => (cancel.abort(), dead()) });
    await assert.rejects(run(sandbox, first, { concurrency: 1 }, { ...nobody, signal: cancel.signal }), {
      code: "cancelled",
    });
    const second = scriptedModel();
    const { verdict, iteration } = await run(sandbox, second);
    assert.deepEqual([verdict, second.requests.map(({ part }) => part)], ["PASS", ["judge", "judge"]]);
    assert.match(iteration, /iteration-1$/);
    assert.deepEqual((await run(sandbox, scriptedModel())).model_calls, { made: 16, reused: 0 });
  });

  const harnesses = {
    "a dead endpoint": { trigger: dead, work: dead, judge: dead },
    "a model that never loads a skill": { trigger: () => "Hello." },
    "a model that stalls": { trigger: ({ signal }) => new Promise((_, reject) => (signal.onabort = reject)) },
    "a judge that answers in prose": { judge: () => "Looks fine to me." },
  };
  for (const [title, parts] of Object.entries(harnesses)) {
    it(`gives NOT MEASURED for ${title}, and replaces no baseline`, async () => {
      const sandbox = evalsSandbox({ cases: [SIGNED] });
      await run(sandbox, scriptedModel());
      await baseline(sandbox);
      const { verdict, tests } = await run(sandbox, scriptedModel(parts), { triggerTimeoutMs: 20 });
      assert.deepEqual([verdict, tests.filter(({ status }) => status === "failed")], ["NOT MEASURED", []]);
      await assert.rejects(baseline(sandbox), { code: "not-measured" });
    });
  }

  it("never compares the router with a model, and a router's pass clears no model's regression", async () => {
    const sandbox = evalsSandbox({ cases: [SIGNED] });
    await run(sandbox, undefined);
    await baseline(sandbox);
    const greedy = scriptedModel({ trigger: () => toolCall("use_skill", { name: "alpha" }) });
    assert.equal((await run(sandbox, greedy)).verdict, "FAIL");
    await run(sandbox, scriptedModel());
    await baseline(sandbox);
    assert.equal((await run(sandbox, scriptedModel({ work: () => "Sorry." }))).verdict, "REGRESSION");
    assert.equal((await run(sandbox, undefined)).verdict, "PASS");
    await assert.rejects(packSkill.run(sandbox.project(), { skill: "alpha" }, person), { code: "regression" });
  });

  it("compares with the baseline's snapshot, candidate first", async () => {
    const sandbox = evalsSandbox({ cases: [SIGNED], triggers: null });
    await run(sandbox, scriptedModel());
    await baseline(sandbox);
    sandbox.write(skill("alpha", "Totals.", { body: "Sign nothing." }));
    const { iteration } = await run(sandbox, scriptedModel(), { againstBaseline: true });
    const summary = readJson(iteration, "benchmark.json").run_summary;
    assert.deepEqual([Object.keys(summary), summary.delta.pass_rate], [["with_skill", "old_skill", "delta"], "-0.50"]);
  });

  it("refuses a missing input file before it pays", async () => {
    const model = scriptedModel();
    const project = evalsSandbox({ cases: [{ ...SIGNED, files: ["gone.csv"] }] }).project();
    const { errors } = await runEvals.run(project, { skills: ["alpha"], model }, nobody);
    assert.match(errors[0].message, /evals\.json:\d+: case 0: .*gone\.csv/);
    assert.equal(model.requests.length, 0);
  });
});

describe("a workspace in a cloned project", () => {
  const outside = { "~/outside/mine.txt": "mine" };

  it("is refused if it is a link that leads out", async () => {
    const sandbox = evalsSandbox({ more: { ...outside, results: { link: "../home/outside" } } });
    for (const workspace of ["results", "results/today"])
      await assert.rejects(run(sandbox, undefined, { workspace }), { code: "outside-link" });
    assert.deepEqual(readdirSync(sandbox.path("~/outside")), ["mine.txt"]);
  });

  it("is not written through a link that is named like an iteration or like a skill's part of it", async () => {
    const link = { link: "../../home/outside" };
    const more = {
      ...outside,
      "results/iteration-1": link,
      "results/alpha-workspace": link,
      ".agents/skills/trails/evals/triggers.json": "[]",
    };
    const sandbox = evalsSandbox({ cases: [SIGNED], more });
    assert.match((await run(sandbox, scriptedModel(), { workspace: "results" })).iteration, /iteration-2$/);
    const { errors } = await runEvals.run(sandbox.project(), { all: true, workspace: "results" }, nobody);
    assert.deepEqual(
      errors.map(({ skill, code }) => [skill, code]),
      [["alpha", "outside-link"]],
    );
    assert.deepEqual(readdirSync(sandbox.path("~/outside")), ["mine.txt"]);
  });
});

describe("evals report", () => {
  it("is one page with outputs, evidence and the baseline, in which text stays text", async () => {
    const sandbox = evalsSandbox({ cases: [SIGNED] });
    await run(sandbox, scriptedModel());
    await baseline(sandbox);
    await run(sandbox, scriptedModel({ work: () => '<script src="//x"></script>' }));
    const page = readFileSync((await reportEvals.run(sandbox.project(), { skill: "alpha" }, person)).file, "utf8");
    for (const part of [
      "alpha: REGRESSION",
      "Against the baseline",
      "It is unsigned.",
      "&#60;script",
      "Without skill",
    ]) {
      assert.ok(page.includes(part), part);
    }
    assert.doesNotMatch(page, /<script|<link|(?:src|href)="(?!data:)/);
  });
});
