import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { createSandbox, skill } from "../support/sandbox";

const demo = () =>
  createSandbox(
    skill("demo", "A demo.", {
      files: { "scripts/my save.py": "import sys\nopen('ran', 'w')\n", "logo.png": Buffer.alloc(4) },
    }),
  );

describe("skilldeck tools audit", () => {
  it("fails at the threshold, runs nothing, and never says safe", async () => {
    const sandbox = demo();
    const { code, json } = await sandbox.cli(["tools", "audit", "--json"]);
    assert.deepEqual([code, json.threshold, json.flagged], [1, "medium", 1]);
    assert.deepEqual(json.tools[0].flags, [{ level: "medium", pattern: "file-write" }]);
    const lenient = await sandbox.cli(["tools", "audit", "demo", "--threshold", "high"]);
    assert.equal(lenient.code, 0);
    assert.match(lenient.stdout, /my save\.py:2 .*\n[^]*not read in full:\n.*logo\.png/);
    assert.doesNotMatch(lenient.stdout, /\bsafe/i);
    assert.match(
      (await sandbox.cli(["tools", "audit", "--threshold", "huge"])).stderr,
      /--threshold must be one of low/,
    );
    assert.ok(!existsSync(sandbox.path("ran")));
  });

  it("compares with a baseline, and exits 2 without one", async () => {
    const sandbox = demo();
    const audit = (...flags) => sandbox.cli(["tools", "audit", ...flags]);
    await audit("--write-baseline", "--dry-run");
    assert.equal((await audit("--baseline")).code, 2);
    assert.equal((await audit("--write-baseline")).code, 0);
    sandbox.write({ ".agents/skills/demo/scripts/quiet.sh": "echo hi\n" });
    assert.deepEqual([(await audit("--baseline")).code, (await audit("--baseline", "--strict")).code], [0, 1]);
    sandbox.write({ ".agents/skills/demo/scripts/loud.sh": "sudo true\n" });
    const { code, json } = await audit("--baseline", "--json");
    assert.deepEqual([code, json.regressions, json.drift[0].name, json.drift[0].change], [1, 1, "demo__loud", "new"]);
  });

  it("writes SARIF with paths from the project", async () => {
    const sandbox = demo();
    const printed = await sandbox.cli(["tools", "audit", "--sarif"]);
    const [{ results, tool, invocations }] = printed.json.runs;
    assert.deepEqual(
      [printed.code, printed.json.version, invocations[0].toolExecutionNotifications.length],
      [1, "2.1.0", 1],
    );
    assert.ok(tool.driver.rules.some(({ id }) => id === results[0].ruleId));
    assert.deepEqual(results[0].locations[0].physicalLocation, {
      artifactLocation: { uri: ".agents/skills/demo/scripts/my%20save.py" },
      region: { startLine: 2 },
    });
    assert.deepEqual((await sandbox.cli(["tools", "audit", "--sarif", "--json"])).json, printed.json);
    await sandbox.cli(["tools", "audit", "--sarif", "out/audit.sarif"]);
    assert.deepEqual(JSON.parse(readFileSync(sandbox.path("out/audit.sarif"), "utf8")), printed.json);
  });
});
