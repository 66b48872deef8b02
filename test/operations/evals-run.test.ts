import assert from "node:assert/strict";
import { chmodSync, cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { setBaseline } from "../../src/operations/evals/baseline";
import { runEvals } from "../../src/operations/evals/run";
import { latestVerdicts } from "../../src/operations/evals/verdicts";
import { packSkill } from "../../src/operations/evals/pack";
import { evalsSandbox, INVOICES, TRIGGERS } from "../support/evals";
import { checkout, createSandbox, person, skill, skillText } from "../support/sandbox";

const run = async (sandbox, input = {}) =>
  (await runEvals.run(sandbox.project(), { skills: ["alpha"], ...input }, person)).runs[0];
const baseline = (sandbox) => setBaseline.run(sandbox.project(), { skill: "alpha" }, person);
const standing = async (sandbox) => (await latestVerdicts.run(sandbox.project(), {}, person))[0];
const pack = (sandbox, caller = person) => packSkill.run(sandbox.project(), { skill: "alpha" }, caller);

async function weakened() {
  const sandbox = evalsSandbox();
  await run(sandbox);
  await baseline(sandbox);
  sandbox.describeAs("Helps.");
  return sandbox;
}

describe("evals run, with the router", () => {
  it("passes, and records the run in the workspace, the journal and EVALS.md", async () => {
    const sandbox = evalsSandbox({ files: { "evals/EVALS.md": "My notes.\n" } });
    await run(sandbox);
    const { verdict, workspace, triggers, notes, date } = await run(sandbox);
    assert.equal(verdict, "PASS");
    assert.match(notes.join(), /no baseline/);
    assert.deepEqual(JSON.parse(readFileSync(join(workspace, "triggers-results.json"), "utf8")), triggers);
    const lines = readFileSync(sandbox.path("~/.skilldeck/evals/JOURNAL_skill-evals.md"), "utf8").trim().split("\n");
    const fields = [date.slice(0, 10), "alpha", "1.10", "check_static OK", "triggers 4/4", "quality -", "PASS"];
    assert.deepEqual([lines.length, lines[1].split(" | ").slice(0, -1)], [2, fields]);
    const summary = readFileSync(sandbox.inSkill("evals/EVALS.md"), "utf8");
    assert.deepEqual([summary.startsWith("My notes."), summary.split("Verdict: PASS").length], [true, 2]);
  });

  it("names EVALS.md when it creates it, and says what a small suite lacks", async () => {
    const sandbox = evalsSandbox({ cases: [{ id: 1, prompt: "Sum it.", expectations: ["Has a total."] }] });
    const { stdout } = await sandbox.cli(["evals", "run", "--all"]);
    assert.match(stdout, /Created a summary of the result in \.agents.skills.alpha.evals.EVALS\.md/);
    const notes = (await run(sandbox)).notes.join();
    assert.doesNotMatch(notes, /EVALS/);
    assert.match(notes, /at least 2 cases that check the quality of the result, and this one has 1\./);
  });

  it("names the skill that won and its words, and keeps duplicates in order", async () => {
    const lost = { query: "compute the salaries and payslips", should_trigger: true };
    const { verdict, triggers, tests } = await run(evalsSandbox({ triggers: [lost, TRIGGERS[0], lost] }));
    assert.equal(verdict, "FAIL");
    assert.deepEqual(
      triggers.results.map(({ pass, winner }) => [pass, winner]),
      [
        [false, "payroll"],
        [true, "alpha"],
        [false, "payroll"],
      ],
    );
    assert.match(tests[0].message, /payroll won on: .*payslips/);
  });

  it("counts a router that chose nothing as a failure", async () => {
    assert.equal((await run(evalsSandbox({ description: "Helps." }))).verdict, "FAIL");
  });

  it("routes tagged cases, and does not pass a suite of which nothing could be measured", async () => {
    const quality = { id: 1, prompt: "p", expectations: ["Is right"] };
    const tagged = { id: 2, prompt: TRIGGERS[0].query, expected_output: "[NO-TRIGGER]" };
    const bare = await run(evalsSandbox({ triggers: null, cases: [quality, { id: 3, prompt: "p" }] }));
    assert.deepEqual([bare.verdict, bare.triggers], ["NOT MEASURED", null]);
    assert.equal((await run(evalsSandbox({ triggers: null, cases: [quality, tagged] }))).verdict, "FAIL");
  });

  it("tests a folder that is not installed, in place of its installed namesake", async () => {
    const files = { "evals/triggers.json": { json: TRIGGERS } };
    const sandbox = evalsSandbox({ description: "Helps.", more: skill("alpha", INVOICES, { root: "draft", files }) });
    assert.equal((await run(sandbox, { skills: ["draft/alpha"] })).verdict, "PASS");
  });

  it("tries a description without recording it", async () => {
    const sandbox = evalsSandbox({ description: "Helps." });
    assert.equal((await run(sandbox, { description: INVOICES })).verdict, "PASS");
    assert.equal(await standing(sandbox), undefined);
  });

  it("lets one broken suite hide no other, and writes JUnit", async () => {
    const triggers = [{ query: 'a <b> & "\u0001"', should_trigger: true }];
    const sandbox = evalsSandbox({ triggers, more: { ".agents/skills/trails/evals/evals.json": "{" } });
    const { runs, errors } = await runEvals.run(sandbox.project(), { all: true, junit: "out/r.xml" }, person);
    assert.deepEqual([runs.map((found) => found.skill), errors.map((found) => found.skill)], [["alpha"], ["trails"]]);
    const xml = readFileSync(sandbox.path("out/r.xml"), "utf8");
    assert.match(xml, /<testsuite name="alpha" tests="2" failures="1" errors="0"/);
    assert.match(xml, /<testsuite name="trails" tests="1" failures="0" errors="1"/);
    assert.match(xml, /a &#60;b&#62; &#38; &#34;\ufffd/);
  });

  it("still gives its verdict where nothing can be recorded", async () => {
    const { verdict, notes } = await run(evalsSandbox({ more: { "~/.skilldeck/evals": "not a folder" } }));
    assert.deepEqual([verdict, notes[0].startsWith("This run was not fully recorded")], ["PASS", true]);
  });

  it("loses no verdict or journal line when runs overlap, and keeps odd names as text", async () => {
    const names = ["é 技能 | <b>$(x)", "__proto__", "constructor"];
    const files = { "evals/triggers.json": { json: [TRIGGERS[3]] } };
    const more = Object.assign(
      {},
      ...names.map((name, at) =>
        skill(`odd ${at} é`, "Odd.", { files: { ...files, "SKILL.md": skillText(JSON.stringify(name), "Odd.") } }),
      ),
    );
    const sandbox = evalsSandbox({ more });
    await Promise.all(names.map((name) => run(sandbox, { skills: [name] })));
    assert.deepEqual(
      (await latestVerdicts.run(sandbox.project(), {}, person)).map(({ name }) => name),
      names,
    );
    const journal = readFileSync(sandbox.path("~/.skilldeck/evals/JOURNAL_skill-evals.md"), "utf8");
    assert.deepEqual(
      journal
        .trim()
        .split("\n")
        .map((line) => line.split("|").length),
      [8, 8, 8],
    );
    assert.doesNotMatch(journal, /<b>/);
  });

  it("moves the journal only for a trusted config", async () => {
    const config = { json: { evals: { journal: "notes" } } };
    const sandbox = evalsSandbox({ more: { "skilldeck.json": config, "~/.skilldeck/config.json": config } });
    await run(sandbox);
    assert.deepEqual(
      [existsSync(sandbox.path("notes")), existsSync(sandbox.path("~/.skilldeck/notes/REGISTRE.md"))],
      [false, true],
    );
  });

  for (const folder of ["examples", "skill"]) {
    it(`passes every suite in ${folder}/`, async () => {
      const sandbox = createSandbox();
      cpSync(join(checkout, "examples"), sandbox.path("examples"), { recursive: true });
      cpSync(join(checkout, "skill"), sandbox.path("skill"), { recursive: true });
      const skills = [folder === "skill" ? "skill" : "examples/.agents/skills"];
      const { runs, errors } = await runEvals.run(
        sandbox.project(),
        { skills, scanRoots: ["examples/.agents/skills"] },
        person,
      );
      const failures = runs.flatMap(({ tests }) => tests).filter(({ status }) => status === "failed");
      assert.deepEqual([errors, failures.map(({ prompt, message }) => `${prompt}: ${message}`)], [[], []]);
      assert.deepEqual(
        runs.map(({ verdict }) => verdict),
        Array(folder === "skill" ? 1 : 5).fill("PASS"),
      );
    });
  }
});

describe("baselines", () => {
  it("turn a weakened description into a regression, until it is accepted", async () => {
    const sandbox = await weakened();
    assert.equal((await standing(sandbox)).stale, true);
    const { verdict, tests } = await run(sandbox);
    assert.deepEqual([verdict, tests.map(({ regression }) => regression)], ["REGRESSION", [true, true, false, false]]);
    assert.equal((await run(sandbox)).verdict, "REGRESSION");
    assert.equal((await baseline(sandbox)).accepted.length, 2);
    assert.equal((await standing(sandbox)).verdict, "FAIL");
  });

  it("see a new neighbour steal a request", async () => {
    const sandbox = evalsSandbox();
    await run(sandbox);
    await baseline(sandbox);
    sandbox.write(skill("receipts-totals", "Totals of receipts.", { body: "# Receipts totals" }));
    const { verdict, triggers } = await run(sandbox);
    assert.deepEqual([verdict, triggers.results[1].winner], ["REGRESSION", "receipts-totals"]);
  });

  it("show added and removed queries apart, and count neither as a regression", async () => {
    const sandbox = evalsSandbox();
    await run(sandbox);
    await baseline(sandbox);
    sandbox.write({
      ".agents/skills/alpha/evals/triggers.json": {
        json: [...TRIGGERS.slice(1), { query: "zzz", should_trigger: true }],
      },
    });
    const { verdict, baseline: compared } = await run(sandbox);
    assert.deepEqual([verdict, compared.added.length, compared.removed.length], ["FAIL", 1, 1]);
  });

  it("keep a regression open until its own case passes again", async () => {
    const sandbox = await weakened();
    await run(sandbox, { only: ["trigger-1"] });
    assert.equal((await run(sandbox, { only: ["trigger-3"] })).verdict, "PASS");
    assert.equal((await standing(sandbox)).verdict, "REGRESSION");
    sandbox.describeAs(INVOICES);
    await run(sandbox, { only: ["trigger-1"] });
    assert.equal((await standing(sandbox)).verdict, "PASS");
  });

  it("need a run", () => assert.rejects(baseline(evalsSandbox()), { code: "no-run" }));
});

describe("pack", () => {
  it("leaves out tests, clutter, secrets and links, keeps execute bits, and repeats its bytes", async () => {
    const left = ["a.pyc", ".DS_Store", "x/node_modules/a", "x/__pycache__/a", ".git/HEAD", ".env"];
    const files = {
      ...Object.fromEntries(left.map((path) => [path, "x"])),
      "x/evals/kept": "x",
      "run.sh": "x",
      link: { link: "run.sh" },
    };
    const sandbox = evalsSandbox({ files });
    chmodSync(sandbox.inSkill("run.sh"), 0o700);
    const first = await pack(sandbox);
    const zip = readFileSync(sandbox.path("alpha.skill"));
    assert.deepEqual(Object.keys(unzipSync(zip)), ["alpha/SKILL.md", "alpha/run.sh", "alpha/x/evals/kept"]);
    assert.deepEqual(
      first.left_out.map(({ path }) => path),
      [".git", ".env", "link"],
    );
    // In the central directory, the mode stands six bytes before the name.
    assert.equal(zip.readUInt16LE(zip.lastIndexOf("alpha/run.sh") - 6), 0o100755);
    await assert.rejects(pack(sandbox, { surface: "cli" }), { code: "needs-consent" });
    assert.equal((await pack(sandbox)).sha256, first.sha256);
  });

  it("refuses a regression, even one that no run has seen yet", async () => {
    const sandbox = await weakened();
    await assert.rejects(pack(sandbox), { code: "regression" });
    await run(sandbox);
    await assert.rejects(pack(sandbox), { code: "regression" });
    assert.equal(existsSync(sandbox.path("alpha.skill")), false);
  });

  it("refuses what validation refuses", () =>
    assert.rejects(pack(evalsSandbox({ description: "Reads <b>." })), { code: "invalid-skill" }));
});
