import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { evalsSandbox, INVOICES } from "../support/evals";
import { closeModelServers, failing, modelServer } from "../support/model-server";

describe("evals on the command line", () => {
  after(closeModelServers);

  it("goes from a pass, through a baseline, to a regression that pack refuses", async () => {
    const { cli, describeAs } = evalsSandbox();
    const passed = await cli(["evals", "run", "alpha", "--json"]);
    assert.deepEqual([passed.code, passed.json.verdict, passed.json.triggers.summary.passed], [0, "PASS", 4]);
    assert.equal((await cli(["evals", "baseline", "alpha"])).code, 0);
    describeAs("Helps.");
    const failed = await cli(["evals", "run", "alpha"]);
    assert.equal(failed.code, 1);
    assert.match(failed.stdout, /triggers\.json:2: regression: trigger-1 [^]*alpha: REGRESSION\n$/);
    assert.deepEqual((await cli(["pack", "alpha", "--json"])).json.code, "regression");
  });

  it("exits 2 for a malformed suite and an unknown skill, and 1 for a failed check", async () => {
    const { cli } = evalsSandbox({ cases: [{ id: 4, prompt: "p", assertions: ["[DET nope] x"] }] });
    const malformed = await cli(["evals", "run", "alpha"]);
    assert.equal(malformed.code, 2);
    assert.match(malformed.stderr, /evals\.json:4: case 4: \[DET nope\] is unknown/);
    assert.equal((await cli(["evals", "check", "alpa"])).code, 2);
    assert.equal((await cli(["evals", "check", "trails", "--level", "changelog=error"])).code, 1);
  });

  it("announces the calls ahead, and gives NOT MEASURED when the endpoint refuses them", async () => {
    const { code, stdout, stderr } = await evalsSandbox().cli([
      "evals",
      "run",
      "alpha",
      ...(await modelServer(failing(401))).flags,
    ]);
    assert.deepEqual([code, stderr], [1, "Ahead: 12 model calls to mock.\n"]);
    assert.match(stdout, /wants a key \(401\)[^]*alpha: NOT MEASURED/);
  });

  it("applies a proposal for --apply, and not for --yes alone", async () => {
    const { cli, inSkill } = evalsSandbox({ description: "Helps." });
    const model = (await modelServer(`<new_description>${INVOICES}</new_description>`)).flags;
    const optimize = ["evals", "optimize", "alpha", "--router", "--yes", ...model];
    assert.match((await cli(optimize)).stdout, /^\+description: Extracts[^]*SKILL\.md is unchanged/m);
    assert.equal((await cli([...optimize, "--apply", "--json"])).json.applied, true);
    assert.ok(readFileSync(inSkill("SKILL.md"), "utf8").includes(INVOICES));
  });
});
