import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../src/core/system/disk";
import { reportEvals } from "../../src/operations/evals/report";
import { runEvals } from "../../src/operations/evals/run";
import { latestVerdicts } from "../../src/operations/evals/verdicts";
import { evalsSandbox, scriptedModel, TRIGGERS } from "../support/evals";
import { checkout, person } from "../support/sandbox";

function sandboxWithRecords() {
  const cases = [{ id: 1, prompt: "Total this.", expectations: ["[DET must_contain] 42"] }];
  const sandbox = evalsSandbox({ triggers: [TRIGGERS[0]], cases });
  const folder = sandbox.inSkill(".");
  const sample = (name) =>
    readFileSync(join(checkout, "test/fixtures/formats/0.1.0/evals", name), "utf8").replaceAll(
      '"/sample/project/.agents/skills/alpha"',
      JSON.stringify(folder),
    );
  const own = `~/.skilldeck/evals/alpha-${sha256(folder).slice(0, 8)}-workspace`;
  sandbox.write({
    "~/.skilldeck/evals/verdicts.json": sample("verdicts.json"),
    [`${own}/latest.json`]: sample("latest.json"),
    [`${own}/baseline.json`]: sample("baseline.json"),
  });
  return sandbox;
}

describe("the records of evals, as 0.1.0 wrote them", () => {
  it("give the verdict and the report", async () => {
    const project = sandboxWithRecords().project();
    assert.equal((await latestVerdicts.run(project, {}, person))[0].verdict, "REGRESSION");
    const { file } = await reportEvals.run(project, { skill: "alpha", out: "report.html" }, person);
    assert.match(readFileSync(file, "utf8"), /regression<\/span><\/td><td>case 1: \[DET must_contain\] 42/);
  });

  it("give a baseline that still knows every check", async () => {
    const project = sandboxWithRecords().project();
    for (const model of [undefined, scriptedModel()]) {
      const [{ baseline, gates }] = (await runEvals.run(project, { skills: ["alpha"], model }, person)).runs;
      assert.deepEqual([gates.regression, baseline.added, baseline.removed], ["PASS", [], []]);
    }
    assert.equal((await latestVerdicts.run(project, {}, person))[0].verdict, "PASS");
  });
});

describe("a committed baseline, as 0.2.0 writes it", () => {
  it("shows a regression in an isolated run", async () => {
    const baseline = readFileSync(join(checkout, "test/fixtures/formats/0.2.0/evals/skilldeck-baseline.json"));
    const sandbox = evalsSandbox({ description: "Helps.", files: { "evals/skilldeck-baseline.json": baseline } });
    const { runs } = await runEvals.run(sandbox.project(), { skills: ["alpha"], isolated: true }, person);
    assert.deepEqual(runs[0].baseline.regressions, ["router should trigger: what are the totals on my receipts"]);
  });
});
