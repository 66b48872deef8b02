import assert from "node:assert/strict";
import fs, { appendFileSync, chmodSync, existsSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import fc from "fast-check";
import { beginRun, recordRefusal } from "../../../src/core/ledger/append";
import { parseLine } from "../../../src/core/ledger/file";
import { rewriteLedger } from "../../../src/core/ledger/rewrite";
import { matcherOf } from "../../../src/core/ledger/query";
import { startOfDay, timelineOf } from "../../../src/core/ledger/timeline";
import { Workspace } from "../../../src/core/project/workspace";
import { gcTool, historyTool, ledgerTool } from "../../../src/model-tools/ledger";
import { gcCheck, ledgerCheck } from "../../../src/operations/doctor/state-checks";
import { autoGc, collectGarbage, gcStatus } from "../../../src/operations/ledger/gc";
import {
  exportLedger,
  ledgerOverview,
  ledgerStatistics,
  mendLedger,
  purgeLedger,
  runHistory,
} from "../../../src/operations/ledger/ledger";
import { composeRequest } from "../../../src/operations/requests/compose";
import { trustProject } from "../../../src/operations/scripts/trust";
import { daysAgo, LEDGER, runLine } from "../../support/ledger";
import { stressLedger } from "../../support/ledger-stress";
import { holds } from "../../support/properties";
import { createSandbox, person } from "../../support/sandbox";

const START = {
  name: "demo__new",
  skill: "demo",
  args: "a",
  caller: "cli",
  picked_by: "person",
  terminal: false,
  project: "/p",
};
const MODEL = { surface: "mcp" as const };

const textOf = (sandbox) => readFileSync(sandbox.path(LEDGER), "utf8");
const history = (sandbox, filter = {}) => runHistory.run(sandbox.project(), filter, person);
const refuse = (sandbox) =>
  recordRefusal(sandbox.host, sandbox.path("~/.skilldeck"), START, { status: 2, reason: "Denied." });

describe("the ledger", () => {
  it("loses no finished run to other processes, gc or kills", async () => {
    assert.equal((await stressLedger({ processes: 3, runs: 15, kills: 3 })).finished, 45);
  }).timeout(120_000);

  it("is never trimmed unasked, and a torn line costs no other record", async () => {
    const sandbox = createSandbox({ [LEDGER]: `${runLine(daysAgo(1)).repeat(6000)}{"ts":"2026-` });
    await refuse(sandbox);
    const { entries, matched, corrupt } = await history(sandbox);
    assert.deepEqual([entries[0].outcome, entries[0].reason, matched, corrupt], ["refused", "Denied.", 6001, 1]);
    assert.deepEqual((await ledgerCheck(sandbox.project(), person)).items, ["tool-runs.jsonl:6001"]);
  });

  it("records a run as interrupted once its process is gone, and only then", async () => {
    const sandbox = createSandbox();
    await beginRun(sandbox.host, sandbox.path("~/.skilldeck"), START);
    assert.equal((await history(sandbox)).count, 0);
    const note = `~/.skilldeck/running/${readdirSync(sandbox.path("~/.skilldeck/running"))[0]}`;
    const orphan = { json: { ...JSON.parse(readFileSync(sandbox.path(note), "utf8")), pid: 2 ** 30 } };
    for (let attempt = 0; attempt < 2; attempt++) {
      sandbox.write({ [note]: orphan });
      assert.deepEqual(
        (await history(sandbox)).entries.map(({ outcome }) => outcome),
        ["interrupted"],
      );
    }
  });

  it("refuses to begin a run that it could not record", async () => {
    const sandbox = createSandbox({ [`${LEDGER}/in-the-way`]: "" });
    await assert.rejects(beginRun(sandbox.host, sandbox.path("~/.skilldeck"), START), { exitCode: 2 });
  });

  it("keeps a record that arrives during a rewrite", async () => {
    const sandbox = createSandbox({ [LEDGER]: runLine(daysAgo(9)) });
    const late = runLine(daysAgo(0));
    await rewriteLedger(sandbox.path(LEDGER), () => (appendFileSync(sandbox.path(LEDGER), late), []), {
      dryRun: false,
    });
    assert.equal(textOf(sandbox), late);
  });

  it("reads other writers' lines, in any order and however saved", async () => {
    const lines = [
      '{"ts": "2026-03-02T00:00:00+00:00", "name": "constructor", "skill": "__proto__", "status": 3, "duration_ms": 10}',
      runLine("2026-03-01T00:00:00Z").trim(),
      ...["", "null", "[]", '{"ts":"soon"}', '{"ts":"2026-03-03T00:00:00Z","name":7}'],
    ];
    const sandbox = createSandbox({ [LEDGER]: `\ufeff${lines.join("\r\n")}` });
    const statistics = await ledgerStatistics.run(sandbox.project(), {}, person);
    const { valid, corrupt_lines, out_of_order, ok, fail, avg_duration_ms, by_tool, by_skill } = statistics;
    assert.deepEqual([valid, corrupt_lines, out_of_order, ok, fail, avg_duration_ms], [3, [4, 5, 6], 1, 1, 2, 25]);
    assert.equal(JSON.stringify([by_tool.constructor, by_skill]), '[1,{"__proto__":1,"demo":1,"?":1}]');
    const { entries, timeline } = await ledgerOverview.run(sandbox.project(), { name: "*" }, person);
    assert.deepEqual([entries.map(({ line }) => line), timeline.bars.length], [[7, 1, 2], 7]);
  });

  it("takes both time bounds as inclusive, to the precision given", () => {
    const lines = ["01T00:00:00.000", "01T09:30:59.900", "01T23:59:59.999", "02T00:00:00.000"].map((time, index) =>
      parseLine(runLine(`2026-03-${time}Z`), index),
    );
    const select = (filter) =>
      lines
        .filter(matcherOf(filter, new Date("2026-03-02T01:00Z")))
        .map(({ number }) => number)
        .reverse();
    assert.deepEqual(select({ since: "2026-03-01", until: "2026-03-01" }), [2, 1, 0]);
    assert.deepEqual(select({ until: "2026-03-01T11:30+02:00" }), [1, 0]);
    assert.deepEqual(select({ since: "2026-03-01T23:59:59.999Z" }), [3, 2]);
    assert.deepEqual(select({ since: "1h" }), [3]);
    for (const since of ["2026-02-30", "03/01/2026", "7", "2026-13-01"])
      assert.throws(() => select({ since }), /is not a time/);
  });

  it("puts every run in a bar of the timeline, and starts each day at its local midnight", () => {
    const zones = fc.constantFrom(
      "UTC",
      "America/Los_Angeles",
      "America/Santiago",
      "Asia/Kathmandu",
      "Pacific/Auckland",
    );
    const dayIn = (timeZone, time) => new Date(time).toLocaleDateString("en", { timeZone });
    holds(
      fc.property(
        zones,
        fc.integer({ min: 1e12, max: 3e12 }),
        fc.array(fc.nat()),
        fc.nat(50),
        (zone, base, steps, scale) => {
          const { bars } = timelineOf({ ok: steps.map((step) => base + step * scale) }, zone);
          assert.equal(
            bars.reduce((sum, { runs }) => sum + (runs.ok ?? 0), 0),
            steps.length,
          );
          assert.ok(bars.length <= 32);
          const start = startOfDay(base, zone);
          assert.equal(dayIn(zone, start), dayIn(zone, base));
          assert.notEqual(dayIn(zone, start - 1), dayIn(zone, base));
        },
      ),
    );
    // The clocks change on both of these days, and Santiago's day has no midnight.
    const startOf = (time, zone) => new Date(startOfDay(Date.parse(time), zone)).toISOString();
    assert.equal(startOf("2026-03-08T20:00Z", "America/Los_Angeles"), "2026-03-08T08:00:00.000Z");
    assert.equal(startOf("2026-09-06T20:00Z", "America/Santiago"), "2026-09-06T04:00:00.000Z");
  });

  it("reads characters and lines that lie across its chunks", async () => {
    const args = ["é".repeat(400_001), "😀".repeat(70_000), "last"];
    const sandbox = createSandbox({ [LEDGER]: args.map((text) => runLine(daysAgo(1), { args: text })).join("") });
    assert.deepEqual((await history(sandbox)).entries.map((entry) => entry.args).reverse(), args);
  });

  it("is closed when it is replaced, as Windows requires", async () => {
    const sandbox = createSandbox({ [LEDGER]: `${runLine(daysAgo(9))}junk\n${runLine(daysAgo(1))}` });
    const [opened, openAtRename] = [new Map(), []];
    const { openSync, closeSync, renameSync } = fs;
    Object.assign(fs, {
      openSync: (path, ...rest) => {
        const descriptor = openSync(path, ...rest);
        return (opened.set(descriptor, path), descriptor);
      },
      closeSync: (descriptor) => (opened.delete(descriptor), closeSync(descriptor)),
      renameSync: (from, to) => (
        openAtRename.push([...opened.values()].filter((path) => path === from || path === to)),
        renameSync(from, to)
      ),
    });
    syncBuiltinESMExports();
    try {
      await mendLedger.run(sandbox.project(), {}, person);
      await collectGarbage.run(sandbox.project(), { ageDays: 5 }, person);
      await purgeLedger.run(sandbox.project(), {}, person);
    } finally {
      Object.assign(fs, { openSync, closeSync, renameSync });
      syncBuiltinESMExports();
    }
    assert.deepEqual([openAtRename, textOf(sandbox)], [[[], [], []], ""]);
  });

  it("is exported over an earlier export, and over another file only with the user's yes", async () => {
    const own = { "index.md": "# Mine\n", "data.json": { json: [{ ts: "2026-03-01" }] }, "data.csv": "ts,name\n" };
    const sandbox = createSandbox({ [LEDGER]: runLine("2026-03-01T09:00:00.000Z"), ...own });
    const save = (name, more) => exportLedger.run(sandbox.project(), { file: sandbox.path(name), ...more }, person);
    for (const name of Object.keys(own)) {
      const before = readFileSync(sandbox.path(name), "utf8");
      await assert.rejects(save(name), { code: "not-generated" });
      assert.equal(readFileSync(sandbox.path(name), "utf8"), before);
      await save(name, { replace: true });
      assert.deepEqual([(await save(name, { skill: "other" })).count, (await save(name)).count], [0, 1]);
    }
  });

  it("exports CSV in which text stays text, and JSON under any other name", async () => {
    const args = ["=1+1", "--out a", " @x", "007", "3/4", "Mar 1", "true", 'say "é", then\nstop', "a1.pdf"];
    const lines = args.map((text, index) => runLine(`2026-03-01T00:00:0${9 - index}Z`, { args: text }));
    const sandbox = createSandbox({ [LEDGER]: lines.join("") });
    const exported = async (name, filter = {}) => {
      await exportLedger.run(sandbox.project(), { file: sandbox.path(name), ...filter }, person);
      return readFileSync(sandbox.path(name), "utf8");
    };
    const [head, ...rows] = (await exported("runs.CSV")).trimEnd().split("\r\n");
    assert.match(head, /^\ufeffts,name,skill,outcome,status,duration_ms,args,/);
    assert.equal(rows[0], `"2026-03-01T00:00:09Z","demo__serve","demo","ok",0,40,"'=1+1",,,,,,,0,0,,`);
    assert.deepEqual(
      rows.map((row) => /,40,"([^]*)",/.exec(row)[1]),
      [...args.slice(0, 7).map((text) => `'${text}`), 'say ""é"", then\nstop', "a1.pdf"],
    );
    const json = `${JSON.stringify(
      lines.map((line) => JSON.parse(line)),
      null,
      2,
    )}\n`;
    for (const name of ["runs.json", "runs.csv.txt", "runs"]) assert.equal(await exported(name), json);
    chmodSync(sandbox.path("runs.json"), 0o444);
    await assert.rejects(exported("runs.json"), /read-only/);
    assert.equal(await exported("none.json", { skill: "other" }), "[]\n");
  });

  it("repairs by setting corrupt lines aside, and frees a swallowed record", async () => {
    const [first, swallowed] = [runLine(daysAgo(2)), runLine(daysAgo(1))];
    const sandbox = createSandbox({ [LEDGER]: `${first}{"ts":"20${swallowed}junk\n` });
    const { corrupt, recovered, saved } = await mendLedger.run(sandbox.project(), { dryRun: true }, person);
    assert.deepEqual([corrupt, recovered, existsSync(saved)], [2, 1, false]);
    await mendLedger.run(sandbox.project(), {}, person);
    assert.deepEqual(
      [textOf(sandbox), readFileSync(saved, "utf8")],
      [first + swallowed, `{"ts":"20${swallowed}junk\n`],
    );
  });

  it("is not erased when the person says no", async () => {
    const sandbox = createSandbox({ [LEDGER]: runLine(daysAgo(1)) });
    await assert.rejects(
      purgeLedger.run(sandbox.project(), {}, { surface: "editor", confirm: async () => false }),
      /Cancelled/,
    );
    assert.equal((await history(sandbox)).count, 1);
  });
});

describe("retention", () => {
  const aged = (files = {}) =>
    createSandbox({
      [LEDGER]: [1, 40, 5, 20].map((days) => runLine(daysAgo(days), { args: `${days}` })).join(""),
      ...files,
    });
  const left = async (sandbox) => (await history(sandbox)).entries.map(({ args }) => Number(args));

  it("applies both limits by time, to records and to reports, and leaves corrupt lines", async () => {
    const sandbox = aged({
      "~/.skilldeck/agents/old.md": "",
      "~/.skilldeck/agents/new.md": "",
      "~/.skilldeck/agents/mine.txt": "",
    });
    for (const name of ["old.md", "mine.txt"]) utimesSync(sandbox.path(`~/.skilldeck/agents/${name}`), 0, 0);
    appendFileSync(sandbox.path(LEDGER), "junk\n");
    const { removed } = await collectGarbage.run(sandbox.project(), { ageDays: 30, ledgerKeep: 2 }, person);
    assert.deepEqual([removed.agent_files, removed.ledger_entries, await left(sandbox)], [["old.md"], 2, [1, 5]]);
    assert.match(textOf(sandbox), /junk\n$/);
  });

  it("lets a project's config prune nothing until it is trusted", async () => {
    const sandbox = aged({ "skilldeck.json": { json: { gc: { auto: true, keep: 0 } } } });
    assert.match((await gcCheck(sandbox.project(), person)).detail, /once you trust the project/);
    await assert.rejects(collectGarbage.run(sandbox.project(), {}, person), /once you trust the project/);
    assert.equal((await left(sandbox)).length, 4);
    await trustProject.run(sandbox.project(), {}, person);
    await gcCheck(sandbox.project(), MODEL);
    assert.equal((await left(sandbox)).length, 4);
    assert.match((await gcCheck(sandbox.project(), person)).detail, /Removed 0 report files and 4 ledger records/);
  });

  it("sweeps by itself at most once in an interval", async () => {
    const sandbox = aged({
      "~/.skilldeck/config.json": { json: { gc: { auto: true, intervalDays: 7, ledger: { ageDays: 10 } } } },
    });
    const travel = (days) => (sandbox.host.now = () => new Date(daysAgo(-days)));
    assert.equal((await autoGc.run(sandbox.project(), {}, person)).ledger_entries, 2);
    travel(6);
    assert.equal(await autoGc.run(sandbox.project(), {}, person), undefined);
    const { throttled_now, stale, last_sweep_ms, next_sweep_ms } = await gcStatus.run(sandbox.project(), {}, person);
    assert.deepEqual([throttled_now, stale.ledger_entries, next_sweep_ms - last_sweep_ms], [true, 1, 7 * 86_400_000]);
    assert.equal((await gcCheck(sandbox.project(), person)).ok, true);
    travel(8);
    await autoGc.run(sandbox.project(), {}, person);
    assert.deepEqual(await left(sandbox), [1]);
  });

  it("keeps exactly the number asked for among records of one time", async () => {
    const lines = [1, 2, 3, 4].map((args) => runLine("2026-03-01T00:00:00Z", { args: `${args}` }));
    const sandbox = createSandbox({ [LEDGER]: lines.join("") });
    await collectGarbage.run(sandbox.project(), { keep: 3 }, person);
    assert.deepEqual(await left(sandbox), [4, 3, 2]);
  });

  for (const hasSwept of [true, false]) {
    it(`believes a clock that jumps a year ahead only after a month, ${hasSwept ? "after" : "before"} the first sweep`, async () => {
      const sandbox = aged({
        "~/.skilldeck/config.json": { json: { gc: { auto: true, intervalDays: 1, ageDays: 30 } } },
      });
      const sweepIn = async (days) => {
        sandbox.host.now = () => new Date(daysAgo(-days));
        await autoGc.run(sandbox.project(), {}, person);
        return left(sandbox);
      };
      if (hasSwept) await sweepIn(0);
      appendFileSync(sandbox.path(LEDGER), runLine(daysAgo(-365), { args: "-365" }));
      for (const days of [365, 367, 380]) assert.deepEqual(await sweepIn(days), [-365, 1, 5, 20]);
      // The clock is put right, and later jumps for good.
      assert.deepEqual(await sweepIn(12), [-365, 1, 5]);
      assert.deepEqual(await sweepIn(370), [-365, 1, 5]);
      assert.deepEqual(await sweepIn(401), []);
    });
  }

  it("keeps the latest 20 saved payloads and plans, in private, until gc clears them", async () => {
    const old = Array.from({ length: 25 }, (_, index) => `~/.skilldeck/payload/old-${index}.json`);
    const sandbox = createSandbox({
      ...Object.fromEntries(old.map((path) => [path, "{}"])),
      "~/.skilldeck/plan/mine.md": "",
    });
    old.forEach((path, index) => utimesSync(sandbox.path(path), index, index));
    const save = (request, format) => composeRequest.run(sandbox.project(), { request, format, save: true }, person);
    await save("plan a trip", "plan");
    const { saved } = (await save("write a letter", "json")).payload;
    const names = (folder) => readdirSync(sandbox.path(`~/.skilldeck/${folder}`));
    assert.deepEqual([names("payload").length, names("plan").length], [19, 3]);
    assert.deepEqual(
      [old[6], old[7]].map((path) => existsSync(sandbox.path(path))),
      [false, true],
    );
    for (const path of [`~/.skilldeck/${saved}`, old[7]])
      assert.equal(statSync(sandbox.path(path)).mode & 0o077, process.platform === "win32" ? 0o066 : 0);
    const clear = async (dryRun) => (await collectGarbage.run(sandbox.project(), { dryRun }, person)).saved_copies;
    assert.deepEqual(
      [await clear(true), await clear(false), names("payload"), names("plan")],
      [20, 20, [], ["mine.md"]],
    );
  });

  it("removes nothing while a config cannot be read", async () => {
    const sandbox = aged({
      "~/.skilldeck/config.json": { json: { gc: { auto: true, keep: 0 } } },
      "skilldeck.json": "{",
    });
    assert.equal(await autoGc.run(sandbox.project(), {}, person), undefined);
    await assert.rejects(collectGarbage.run(sandbox.project(), {}, person), { exitCode: 2 });
  });
});

describe("the ledger's tools for models", () => {
  it("show this project's runs only, without paths, and change nothing", async () => {
    const sandbox = createSandbox();
    const own = runLine(daysAgo(1), { project: sandbox.folder, args: `${sandbox.folder}/a.pdf /home/ana/b` });
    const before = own + runLine(daysAgo(2), { project: "/other", name: "secret__plan" }) + runLine(daysAgo(3));
    sandbox.write({ [LEDGER]: before });
    const call = (tool, input) => tool.call(new Workspace(sandbox.host, [sandbox.folder]), input, MODEL);
    const json = async (tool, input) => JSON.parse((await call(tool, input)).text);

    const { entries } = await json(historyTool, { projects: ["/other"] });
    assert.deepEqual(
      entries.map(({ args, project }) => [args, project]),
      [["./a.pdf <path-redacted>", "project"]],
    );
    assert.deepEqual((await json(ledgerTool, {})).by_tool, { demo__serve: 1 });
    const preview = await json(gcTool, { keep: 0, dry_run: false });
    assert.deepEqual([preview.dry_run, preview.totals.ledger_entries], [true, 3]);
    assert.equal((await json(gcTool, { status: true })).policy, null);
    for (const input of [{ purge: true }, { export: sandbox.path("out.json") }])
      assert.equal((await call(ledgerTool, input)).isError, true);
    assert.deepEqual([textOf(sandbox), existsSync(sandbox.path("out.json"))], [before, false]);
  });
});
