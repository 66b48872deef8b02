import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isGenerated } from "../../src/core/reports/generated";
import { runAudit } from "../../src/operations/audit";
import { gcStatus } from "../../src/operations/gc";
import { runHistory } from "../../src/operations/ledger";
import { migrateData } from "../../src/operations/migrate";
import { checkout, createSandbox, person, skill } from "../support/sandbox";

const sample = (name) => readFileSync(join(checkout, "test/fixtures/formats/0.1.0/audit", name), "utf8");
const inState = (name) => ({ [`~/.skilldeck/${name}`]: sample(name) });

describe("the files of the ledger, the audit and the reports, as 0.1.0 wrote them", () => {
  it("the ledger and a running script's note give every record with every field", async () => {
    const sandbox = createSandbox({
      ...inState("tool-runs.jsonl"),
      "~/.skilldeck/running/a.json": sample("running.json"),
    });
    const { record } = JSON.parse(sample("running.json"));
    sandbox.host.now = () => new Date(Date.parse(record.ts) + 86_400_000);
    const lines = sample("tool-runs.jsonl").trim().split("\n");
    const expected = [...lines.map((line) => ({ outcome: "ok", ...JSON.parse(line) })), record];
    assert.deepEqual((await runHistory(sandbox.project(), {}, person)).entries.toReversed(), expected);
  });

  it("the baseline still vouches for the scripts that it was made from", async () => {
    const files = { "scripts/mark.sh": "touch done\n", "scripts/wait.sh": "sleep 5\n" };
    const sandbox = createSandbox({ ...inState("tool-audit-baseline.json"), ...skill("demo", "A demo.", { files }) });
    const { drift } = await runAudit(sandbox.project(), {}, person);
    assert.deepEqual(
      drift.map(({ name, change }) => [name, change]),
      [["demo__wait", "changed"]],
    );
  });

  it("the marker of the last sweep and the record of a migration are remembered", async () => {
    const old = { "~/.agents/skills/.parasite-skill/registry.json": "{}" };
    const project = createSandbox({ ...inState("auto-gc.last.json"), ...inState("migration.json"), ...old }).project();
    assert.equal(
      (await gcStatus(project, {}, person)).last_sweep_ms,
      JSON.parse(sample("auto-gc.last.json")).lastRunMs,
    );
    const { sources, cwd_set } = await migrateData(project, {}, person);
    assert.deepEqual([sources.length, cwd_set], [1, false]);
  });

  it("the record of links and a page inside a skill are known as generated", () => {
    const files = { ".skilldeck-links.json": sample("links.json"), "refs/index.md": sample("page.txt") };
    const { folder, home } = createSandbox(files);
    for (const path of Object.keys(files)) assert.ok(isGenerated(folder, path, home), path);
  });
});
