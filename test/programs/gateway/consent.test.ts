import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, utimesSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { previewRun, runTool } from "../../../src/core/gateway/run";
import { Project } from "../../../src/core/project/project";
import { signPage } from "../../../src/core/skills/generated";
import { approvalChanges, approveTools, listApprovals, revokeTools } from "../../../src/operations/scripts/approvals";
import { denyTool } from "../../../src/operations/scripts/policy";
import { trustProject } from "../../../src/operations/scripts/trust";
import { person, skill } from "../../support/sandbox";
import { withScripts } from "../../support/scripts";

const DEMO = ".agents/skills/demo";

function answering(answer) {
  const questions = [];
  return { surface: "chat", questions, confirm: async (question) => (questions.push(question), answer(question)) };
}

async function states(demo) {
  return (await listApprovals.run(demo.opened, {}, person)).map(({ approval }) => approval).join();
}

describe("a tool that a model picks", () => {
  it("is approved with a warning that a connected client's shell has no sandbox", async () => {
    const demo = withScripts({ "go.sh": "echo hi" });
    assert.equal((await demo.approve("demo", { dryRun: true })).shell_notice, undefined);
    demo.write({ "~/.skilldeck/connections.json": { json: { version: 1, clients: { codex: { since: "2026" } } } } });
    const warning = /An agent in Codex can also run .* not sandboxed/;
    const confirm = async ({ detail }) => warning.test(detail);
    assert.equal((await demo.asModel("demo__go", { surface: "mcp", confirm })).ok, true);
    assert.match((await demo.approve()).shell_notice, warning);
    demo.write({ "skilldeck.json": { json: { tools: { sandbox: "required" } } } });
    assert.equal((await demo.approve()).shell_notice, undefined);
  });

  it("is refused until it is approved, and again once that is revoked", async () => {
    const demo = withScripts({ "go.sh": "echo hi", "other.sh": "" });
    const howToTake = async ({ operation, input }) => `${operation} ${input.names}`;
    await assert.rejects(demo.asModel("demo__go", { surface: "mcp", howToTake }), {
      exitCode: 2,
      message: /Ask the user.*approveTools demo\./,
    });
    await demo.approve("demo__go");
    assert.equal((await demo.asModel("demo__go")).stdout, "hi\n");
    await assert.rejects(demo.asModel("demo__other"), { code: "not-approved" });
    assert.deepEqual((await revokeTools.run(demo.opened, { names: ["demo"] }, person)).revoked, ["demo__go"]);
    await assert.rejects(demo.asModel("demo__go"), { code: "not-approved" });
    assert.deepEqual(
      demo.ledger().map(({ outcome }) => outcome),
      ["refused", "ok", "refused", "refused"],
    );
    assert.deepEqual(readdirSync(demo.path("~/.skilldeck/approved")), []);
  });

  it("is put to the person once, with its arguments and its risk", async () => {
    const demo = withScripts({ "go.sh": 'eval "$1"' });
    const caller = answering(() => true);
    for (const args of ["true", ":"]) assert.equal((await demo.asModel({ name: "demo__go", args }, caller)).ok, true);
    assert.equal(caller.questions.length, 1);
    assert.equal(caller.questions[0].inPerson, true);
    assert.match(caller.questions[0].detail, /with: true\n[^]*high risk.*\n +scripts\/go.sh:1/);
  });

  it("shares one question for all of a skill's scripts among parallel calls", async () => {
    for (const agrees of [true, false]) {
      const demo = withScripts({ "a.sh": "", "b.sh": "", "c.sh": "", "test_d.py": "" });
      const caller = answering(() => setTimeout(200, agrees));
      const runs = await Promise.allSettled(["a", "b", "a"].map((stem) => demo.asModel(`demo__${stem}`, caller)));
      assert.deepEqual(
        caller.questions.map(({ title }) => title),
        ["Approve 3 tools of demo?"],
      );
      assert.deepEqual(
        runs.map(({ status }) => status === "fulfilled"),
        [agrees, agrees, agrees],
      );
      assert.equal(await states(demo), agrees ? "approved,approved,approved,none" : "none,none,none,none");
    }
  });

  it("loses its grants when the changed skill is approved, and the question says so", async () => {
    const demo = withScripts({ "go.sh": "", "never.sh": "" });
    await demo.approve("demo__go", { network: true });
    demo.write({ [`${DEMO}/scripts/go.sh`]: "echo 2" });
    const caller = answering(() => true);
    await demo.asModel("demo__go", caller);
    assert.match(caller.questions[0].detail, /no longer be allowed to: use the network/);
    assert.equal((await listApprovals.run(demo.opened, {}, person))[0].grants.network, false);
    assert.equal(await states(demo), "approved,none");
  });

  it("is shown as denied in Restricted Mode too", async () => {
    const demo = withScripts({ "a.sh": "", "b.sh": "" });
    await denyTool.run(demo.opened, { name: "demo__a" }, person);
    const rows = await listApprovals.run(demo.project({ restricted: true }), {}, person);
    assert.deepEqual(
      rows.map(({ allowed, denied }) => [allowed, denied]),
      [
        [false, true],
        [false, false],
      ],
    );
  });

  it("gets no more time from a config that is not trusted", async () => {
    const demo = withScripts(
      { "go.sh": "" },
      { files: { "skilldeck.json": { json: { tools: { timeoutMs: 120_000 } } } } },
    );
    const limit = async () => (await previewRun(demo.opened, { name: "demo__go", pickedBy: "model" })).timeoutMs;
    assert.equal(await limit(), 30_000);
    await trustProject.run(demo.opened, {}, person);
    assert.equal(await limit(), 120_000);
  });

  it("does not run on a no, or when the question fails", async () => {
    const demo = withScripts({ "go.sh": "touch ran" });
    for (const answer of [() => false, () => assert.fail("timed out")]) {
      await assert.rejects(demo.asModel("demo__go", answering(answer)), { code: "not-approved" });
    }
    assert.deepEqual([existsSync(demo.path("ran")), await states(demo)], [false, "none"]);
  });

  it("does not run if it changed while the person was reading", async () => {
    const demo = withScripts({ "go.sh": "" });
    const caller = answering(() => (demo.write({ [`${DEMO}/scripts/go.sh`]: "touch ran" }), true));
    await assert.rejects(demo.asModel("demo__go", caller), { code: "approval-changed" });
  });

  it("stays denied though approved, and nobody is asked", async () => {
    const demo = withScripts({ "go.sh": "" });
    await demo.approve();
    assert.equal((await denyTool.run(demo.opened, { name: "demo__go" }, person)).allowed, false);
    await assert.rejects(demo.asModel("demo__go", answering(assert.fail)), { code: "denied" });
    assert.equal((await denyTool.run(demo.opened, { name: "demo__go", denied: false }, person)).allowed, true);
  });

  it("is refused when the config keeps its skill from models", async () => {
    const demo = withScripts({ "go.sh": "" }, { files: { "skilldeck.json": { json: { excludeSkills: ["demo"] } } } });
    await demo.approve();
    await assert.rejects(demo.asModel("demo__go"), { code: "skill-off" });
    assert.equal((await demo.asPerson("demo__go")).ok, true);
  });

  it("can shorten its timeout and its variables, and extend neither", async () => {
    const config = { "~/.skilldeck/config.json": { json: { tools: { env: ["A", "B"], timeoutMs: 5000 } } } };
    const demo = withScripts({ "go.sh": "" }, { files: config, env: { A: "1", B: "2", C: "3" } });
    const preview = (request) => previewRun(demo.opened, { name: "demo__go", pickedBy: "model", ...request });
    assert.deepEqual(
      [
        (await preview({ narrow: { timeoutMs: 2000 } })).timeoutMs,
        (await preview({ narrow: { timeoutMs: 9000 } })).timeoutMs,
      ],
      [2000, 5000],
    );
    const { env } = await preview({ narrow: { env: ["B", "C"] }, env: { keys: ["C"], values: { D: "4" } } });
    assert.deepEqual(
      env.filter(({ length }) => length === 1),
      ["B"],
    );
  });
});

describe("an approval", () => {
  for (const [change, files] of Object.entries({
    "one byte of the instructions": { "SKILL.md": "---\nname: demo\ndescription: x\n---\n" },
    "a new file": { "assets/x.txt": "" },
    "bytecode that can be imported by name": { "scripts/__pycache__/util.pyc": "x" },
    "a planted package": { "node_modules/x/index.js": "" },
    "a folder named like clutter": { "scripts/.DS_Store/x.py": "" },
    "a script beside the eval record": { "evals/EVALS.md.py": "" },
    "a file named like a generated link": { wiki: "x" },
    "a link named like a generated one": { refs: { link: "scripts" } },
  })) {
    it(`is voided by ${change}`, async () => {
      const demo = withScripts({ "go.sh": "" });
      await demo.approve();
      demo.write(Object.fromEntries(Object.entries(files).map(([path, content]) => [`${DEMO}/${path}`, content])));
      await assert.rejects(demo.asModel("demo__go"), { code: "approval-changed" });
    });
  }

  it("outlasts Python's imports, git, Finder and Skilldeck's own records", async () => {
    const demo = withScripts({ "go.py": "import util\n", "util.py": "" });
    await demo.approve();
    assert.deepEqual([(await demo.asPerson("demo__go")).ok, (await demo.asModel("demo__go")).ok], [true, true]);
    demo.write({
      "~/.skilldeck/wikis/skills/demo/index.md": "",
      [`${DEMO}/wiki`]: { link: demo.path("~/.skilldeck/wikis/skills/demo") },
      [`${DEMO}/refs/index.md`]: signPage("# demo\n"),
      [`${DEMO}/.git/HEAD`]: "",
      [`${DEMO}/scripts/.DS_Store`]: "",
      [`${DEMO}/evals/EVALS.md`]: "PASS",
    });
    assert.equal(await states(demo), "approved");
  });

  it("sees an edit that keeps the size and the time, and shows it", async () => {
    const demo = withScripts({ "go.sh": "echo 1\n", "old.sh": "x\n" }, { files: { [`${DEMO}/.env`]: "A=1" } });
    await demo.approve();
    const { atime, mtime } = statSync(demo.path(`${DEMO}/scripts/go.sh`));
    demo.write({ [`${DEMO}/scripts/go.sh`]: "echo 2\n", [`${DEMO}/.env`]: "A=2", [`${DEMO}/a.bin`]: "\0" });
    utimesSync(demo.path(`${DEMO}/scripts/go.sh`), atime, mtime);
    rmSync(demo.path(`${DEMO}/scripts/old.sh`));
    assert.deepEqual((await approvalChanges.run(demo.opened, { name: "demo__go" }, person)).files, [
      { path: ".env", change: "modified", before: null, after: null },
      { path: "a.bin", change: "added", before: "", after: null },
      { path: "scripts/go.sh", change: "modified", before: "echo 1\n", after: "echo 2\n" },
      { path: "scripts/old.sh", change: "removed", before: "x\n", after: "" },
    ]);
    const caller = answering(() => true);
    assert.equal((await demo.asModel("demo__go", caller)).stdout, "2\n");
    assert.match(caller.questions[0].detail, /-echo 1\n\+echo 2/);
  });

  it("is asked about with nothing cut, and long arguments cannot push a warning down", async () => {
    const scripts = Object.fromEntries(Array.from({ length: 45 }, (_, index) => [`s${index}.sh`, "true\n"]));
    const demo = withScripts(scripts);
    await demo.approve();
    demo.write({ [`${DEMO}/scripts/s0.sh`]: `${"true\n".repeat(100)}echo last\n` });
    const caller = answering(() => false);
    await assert.rejects(demo.asModel({ name: "demo__s0", args: `${"word ".repeat(100)}end` }, caller));
    const [{ detail, whole }] = caller.questions;
    assert.match(detail, /^A model asks to run demo__s0 with the arguments below\.[^]*word end\n[^]*\n\+echo last$/);
    assert.equal(detail.match(/^demo__s\d+ /gm).length, 45);
    assert.ok(detail.startsWith(whole.detail) && !whole.detail.includes("echo last"));
  });

  it("binds a link's target, which must be trusted if it is outside the project", async () => {
    const link = { [`${DEMO}/lib`]: { link: "../../../../home/lib" }, "~/lib/say.sh": "echo far" };
    const demo = withScripts({ "go.sh": 'source "$SKILL_DIR/lib/say.sh"' }, { files: link });
    await assert.rejects(demo.approve(), /lib leads outside the project.*Trust the project/);
    await trustProject.run(demo.opened, {}, person);
    await demo.approve();
    assert.equal((await demo.asModel("demo__go")).stdout, "far\n");
    demo.write({ "~/lib/say.sh": "echo planted" });
    await assert.rejects(demo.asModel("demo__go"), /lib\/say.sh/);
  });

  it("holds in every project for a global skill, and never for a copy", async () => {
    const demo = withScripts({ "go.sh": "" }, { root: "~/.agents/skills" });
    await demo.approve();
    mkdirSync(demo.path("../second"));
    const request = { name: "demo__go", pickedBy: "model" };
    assert.equal((await runTool(new Project(demo.host, demo.path("../second")), request, { surface: "mcp" })).ok, true);
    const text = readFileSync(demo.path("~/.agents/skills/demo/SKILL.md"), "utf8");
    rmSync(demo.path("~/.agents"), { recursive: true });
    demo.write(skill("demo", "", { files: { "SKILL.md": text, "scripts/go.sh": "" } }));
    await assert.rejects(demo.asModel("demo__go"), { code: "not-approved" });
  });

  it("cannot bind a folder past the size limit, which a person can still run", async () => {
    const demo = withScripts({ "go.sh": "", "weights.bin": "" });
    truncateSync(demo.path(`${DEMO}/scripts/weights.bin`), 300 * 1024 * 1024);
    await assert.rejects(demo.approve(), { code: "cannot-approve", message: /256 MB/ });
    assert.equal((await demo.asPerson("demo__go")).ok, true);
  });

  it("is not lost beside other processes' approvals", async () => {
    const stems = ["a", "b", "c", "d"];
    const demo = withScripts(Object.fromEntries(stems.map((stem) => [`${stem}.sh`, ""])));
    await Promise.all(stems.map((stem) => demo.cli(["tools", "approve", `demo__${stem}`, "--yes"])));
    assert.equal(await states(demo), "approved,approved,approved,approved");
  });

  it("is not given on a no or a dry run, or with the home folder as a grant", async () => {
    const demo = withScripts({ "go.sh": "" });
    await assert.rejects(
      approveTools.run(
        demo.opened,
        { names: ["demo"] },
        answering(() => false),
      ),
      { code: "declined" },
    );
    await demo.approve("demo", { dryRun: true });
    await assert.rejects(demo.approve("demo", { write: [demo.home] }), { code: "bad-grant" });
    assert.equal(await states(demo), "none");
  });
});
