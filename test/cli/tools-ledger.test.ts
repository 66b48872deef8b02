import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, statSync } from "node:fs";
import { daysAgo, LEDGER, runLine } from "../support/ledger";
import { cliPath, createSandbox, skill } from "../support/sandbox";

const LINES = [
  runLine("2026-03-01T09:00:00.000Z", { name: "pdf__fill", skill: "pdf", args: "1" }),
  runLine("2026-03-02T23:00:00.000Z", { name: "pdf__split", skill: "pdf", status: 1, args: "2" }),
  runLine("2026-03-03T09:00:00.000Z", { args: "3" }),
].join("");

const textOf = (sandbox) => readFileSync(sandbox.path(LEDGER), "utf8");

describe("skilldeck tools history", () => {
  for (const prefix of ["--", "--history-"]) {
    it(`filters with ${prefix}name and its siblings`, async () => {
      const sandbox = createSandbox({ [LEDGER]: LINES });
      const expected = {
        "name *__fill": "1",
        "skill p?f": "21",
        "status fail": "2",
        "since 2026-03-02": "32",
        "until 2026-03-02": "21",
      };
      for (const [typed, found] of Object.entries(expected)) {
        const { json } = await sandbox.cli(["tools", "history", ...(prefix + typed).split(" "), "--json"]);
        assert.equal(json.entries.map(({ args }) => args).join(""), found, typed);
      }
    });
  }

  it("prints a large answer whole through a pipe, within --limit", async () => {
    const sandbox = createSandbox({ [LEDGER]: LINES.repeat(1000) });
    assert.equal((await sandbox.cli(["tools", "history", "--limit", "2500", "--json"])).json.count, 2500);
    assert.match((await sandbox.cli(["tools", "history"])).stdout, /The newest 50 of 3,000/);
  });

  it("clears everything, but never under a filter or in a dry run", async () => {
    const sandbox = createSandbox({ [LEDGER]: LINES });
    assert.equal((await sandbox.cli(["tools", "history", "--clear", "--skill", "pdf"])).code, 2);
    await sandbox.cli(["tools", "history", "--clear", "--dry-run"]);
    assert.equal(textOf(sandbox), LINES);
    await sandbox.cli(["tools", "history", "--clear"]);
    assert.equal(textOf(sandbox), "");
  });

  it("shows a run whose command line was killed", async () => {
    const script = "console.log(process.pid); setTimeout(() => {}, 3000);\n";
    const sandbox = createSandbox(skill("demo", "A demo.", { files: { "scripts/wait.js": script } }));
    const child = spawn(process.execPath, [cliPath, "tools", "run", "demo__wait"], {
      cwd: sandbox.folder,
      env: sandbox.env,
    });
    await once(child.stdout, "data");
    child.kill("SIGKILL");
    await once(child, "exit");
    const { json } = await sandbox.cli(["tools", "history", "--here", "--status", "interrupted", "--json"]);
    assert.deepEqual(
      json.entries.map(({ name }) => name),
      ["demo__wait"],
    );
  });
});

describe("skilldeck tools ledger", () => {
  it("summarises, checks, exports, repairs and purges", async () => {
    const sandbox = createSandbox({ [LEDGER]: `${LINES}torn` });
    const ledger = (...flags) => sandbox.cli(["tools", "ledger", ...flags]);
    const summary = await ledger();
    assert.deepEqual([summary.code, /1 corrupt line \(4\)/.test(summary.stdout)], [0, true]);
    const { code, json } = await ledger("--stats", "--json");
    assert.deepEqual(
      [code, json.total, json.valid, json.by_skill, json.first_ts],
      [2, 4, 3, { pdf: 2, demo: 1 }, Date.UTC(2026, 2, 1, 9)],
    );
    assert.equal((await ledger("--stats", "--purge")).code, 1);
    assert.equal((await ledger("--export", sandbox.path(LEDGER))).code, 1);
    await ledger("--export", "out/runs.json");
    assert.deepEqual(
      JSON.parse(readFileSync(sandbox.path("out/runs.json"), "utf8")).map(({ args }) => args),
      ["3", "2", "1"],
    );
    await ledger("--repair");
    assert.equal(textOf(sandbox), LINES);
    assert.equal((await ledger("--purge", "--json")).json.removed, 3);
    assert.equal(textOf(sandbox), "");
  });
});

describe("skilldeck tools gc", () => {
  const aged = [30, 10, 1].map((days) => runLine(daysAgo(days))).join("");

  it("needs a limit, and previews each kind", async () => {
    const sandbox = createSandbox({ [LEDGER]: aged, "~/.skilldeck/agents/report.md": "" });
    assert.equal((await sandbox.cli(["tools", "gc"])).code, 1);
    assert.equal((await sandbox.cli(["tools", "gc", "--keep=-1"])).code, 1);
    const expected = {
      "--age 20": [0, 1],
      "--keep 0": [1, 3],
      "--age 20 --ledger-age 5": [0, 2],
      "--keep 0 --ledger-keep 2": [1, 1],
    };
    for (const [flags, totals] of Object.entries(expected)) {
      const { json } = await sandbox.cli(["tools", "gc", ...flags.split(" "), "--dry-run", "--json"]);
      assert.deepEqual(Object.values(json.totals), totals, flags);
    }
    assert.equal(textOf(sandbox), aged);
  });

  it("reports the policy with --status, and keeps nothing with --ledger-keep 0", async () => {
    const sandbox = createSandbox({ [LEDGER]: aged, "~/.skilldeck/config.json": { json: { gc: { ageDays: 5 } } } });
    const { json } = await sandbox.cli(["tools", "gc", "--status", "--json"]);
    assert.deepEqual(
      [json.policy.ageDays, json.stale.ledger_entries, json.throttled_now, textOf(sandbox)],
      [5, 2, false, aged],
    );
    assert.match((await sandbox.cli(["tools", "gc", "--status"])).stdout, /Records kept +5 days/);
    await sandbox.cli(["tools", "gc", "--ledger-keep", "0"]);
    assert.equal(textOf(sandbox), "");
  });
});

describe("a ledger that is larger than the heap", function () {
  this.timeout(300_000);
  const HEAP_MB = 48;
  const RECORDS = 50_000;

  it("can be listed, counted, exported, repaired, cleaned up and erased", async () => {
    const sandbox = createSandbox({ [LEDGER]: "torn\n" }, { NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}` });
    const thousand = runLine("2026-03-01T09:00:00.000Z", { args: "x".repeat(2000) }).repeat(1000);
    for (let written = 0; written < RECORDS; written += 1000) appendFileSync(sandbox.path(LEDGER), thousand);
    assert.ok(statSync(sandbox.path(LEDGER)).size > 2 * HEAP_MB * 2 ** 20);
    const tools = async (line) => {
      const result = await sandbox.cli(["tools", ...line.split(" "), "--json"]);
      assert.ok(result.stdout, `${line}: ${result.stderr}`);
      return result.json;
    };

    assert.equal((await tools("history")).matched, RECORDS);
    assert.equal((await tools("ledger --stats")).valid, RECORDS);
    assert.equal((await tools("ledger --export runs.csv")).count, RECORDS);
    assert.equal((await tools("ledger --repair")).corrupt, 1);
    assert.equal((await tools(`gc --ledger-keep ${RECORDS - 1}`)).totals.ledger_entries, 1);
    assert.equal((await tools("ledger --purge")).removed, RECORDS - 1);
  });
});
