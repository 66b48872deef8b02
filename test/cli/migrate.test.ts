import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import { migrateData } from "../../src/operations/backup/migrate";
import { migrateCheck } from "../../src/operations/doctor/state-checks";
import { LEDGER, runLine } from "../support/ledger";
import { createSandbox, person } from "../support/sandbox";
import { snapshot } from "../support/snapshot";

const OLD = "~/.agents/skills/.parasite-skill";
const TWIN = runLine("2026-03-01T09:00:00.000Z");

const oldData = (folder) => ({
  [`${folder}/tool-runs.jsonl`]: `${TWIN}${TWIN}{"ts":"torn\n${runLine("2026-02-01T09:00:00.000Z", { args: "--token=k2Xv9q7Lm4" })}`,
  [`${folder}/tool-audit-baseline.json`]: { json: { version: 1, tools: { demo__serve: "high" } } },
  [`${folder}/sets.custom.json`]: `\ufeff${JSON.stringify({ constructor: { desc: "Odd", members: ["a"] }, mine: { members: ["old"] } })}`,
});

describe("skilldeck migrate", () => {
  it("copies ledger, baseline, sets and the working-directory rule once, and leaves the originals", async () => {
    const sandbox = createSandbox({
      ...oldData(OLD),
      "~/.skilldeck/config.json": '{\n  // mine\n  "force": false\n}\n',
      "~/.skilldeck/sets.json": { json: { version: 1, sets: { mine: { members: ["new"] } } } },
    });
    const read = (path) => readFileSync(sandbox.path(path), "utf8");
    const [home, originals] = [snapshot(sandbox.home), snapshot(sandbox.path(OLD))];
    assert.equal((await migrateCheck(sandbox.project(), person)).next_steps[0].operation, "migrateData");
    assert.match(
      (await sandbox.cli(["migrate", "--dry-run"])).stdout,
      /Would copy 3 ledger records, 1 baseline entry and 1 set/,
    );
    assert.deepEqual(snapshot(sandbox.home), home);

    const { code, json } = await sandbox.cli(["migrate", "--json"]);
    assert.deepEqual([code, json.corrupt_lines, json.sets, json.kept_sets], [0, 1, ["constructor"], ["mine"]]);
    assert.ok(read(LEDGER).startsWith(TWIN + TWIN) && !read(LEDGER).includes("k2Xv9q7Lm4"));
    assert.deepEqual(JSON.parse(read("~/.skilldeck/tool-audit-baseline.json")).tools, { demo__serve: "high" });
    assert.deepEqual(JSON.parse(read("~/.skilldeck/sets.json")).sets.mine.members, ["new"]);
    assert.match(read("~/.skilldeck/config.json"), /\/\/ mine[^]*"cwd": "skill"/);
    assert.deepEqual(snapshot(sandbox.path(OLD)), originals);

    const migrated = snapshot(sandbox.home);
    assert.match((await sandbox.cli(["migrate"])).stdout, /Nothing new/);
    assert.deepEqual(snapshot(sandbox.home), migrated);
    assert.equal((await migrateCheck(sandbox.project(), person)).next, undefined);
  });

  it("takes what is new since, and does not bring back what was removed", async () => {
    const sandbox = createSandbox(oldData(OLD));
    await migrateData.run(sandbox.project(), {}, person);
    sandbox.write({ [LEDGER]: "", "~/.skilldeck/config.json": "{}" });
    appendFileSync(sandbox.path(`${OLD}/tool-runs.jsonl`), TWIN);
    const { ledger_entries, cwd_set } = await migrateData.run(sandbox.project(), {}, person);
    assert.deepEqual([ledger_entries, cwd_set], [1, false]);
  });

  it("finds the data by PARASITE_SKILL_HOME, a project's config or --from", async () => {
    const sandbox = createSandbox({ ...oldData("base/.agents/skills/.parasite-skill"), ...oldData("kept") });
    const count = async (flags, options) =>
      (await sandbox.cli(["migrate", "--dry-run", "--json", ...flags], options)).json.ledger_entries;
    assert.equal(await count([]), 0);
    assert.equal(await count([], { env: { PARASITE_SKILL_HOME: sandbox.path("base") } }), 3);
    assert.equal(await count(["--from", "kept"]), 3);
    sandbox.write({ "parasite-skill.json": { json: { registry: "./kept" } } });
    assert.equal(await count([]), 3);
  });

  it("names a damaged file, and copies the rest", async () => {
    const sandbox = createSandbox({ ...oldData(OLD), [`${OLD}/sets.custom.json`]: "{ oops" });
    const { code, stdout } = await sandbox.cli(["migrate"]);
    assert.equal(code, 1);
    assert.match(stdout, /Copied 3 ledger records[^]*Not copied: .*sets\.custom\.json:1/);
  });
});
