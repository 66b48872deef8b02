import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { initSync, pullSkills, pushSkills, syncStatus } from "../../src/operations/backup/sync";
import { createSandbox, person, skill, temporaryFolder } from "../support/sandbox";
import { snapshot } from "../support/snapshot";

const ROOT = "~/.agents/skills";
const NOTES = `${ROOT}/demo/notes é.md`;
const TEXT = "one\ntwo\nthree\nfour\nfive\n";
const TOKEN = ["ghp", "Zq81mTk4Lw09bVc72HdRy5Ns3Xe6Ua1Jp0Gf"].join("_");

function git(folder, ...args) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost", "-c", "core.quotePath=false"];
  return execFileSync("git", [...identity, ...args], {
    cwd: folder,
    env: { PATH: process.env.PATH },
    stdio: "pipe",
  }).toString();
}

function bareRepository() {
  const remote = temporaryFolder();
  git(remote, "init", "--bare");
  return remote;
}

async function machine(address, files = {}) {
  const sandbox = createSandbox(files);
  await initSync.run(sandbox.project(), { address }, person);
  return {
    ...sandbox,
    read: (path) => readFileSync(sandbox.path(path), "utf8"),
    push: (input = {}) => pushSkills.run(sandbox.project(), input, person),
    pull: (input = {}) => pullSkills.run(sandbox.project(), input, person),
  };
}

async function twoMachines() {
  const remote = bareRepository();
  const [first, second] = [
    await machine(remote, { ...skill("demo", "A demo.", { root: ROOT }), [NOTES]: TEXT }),
    await machine(remote),
  ];
  await first.push();
  await second.pull();
  return { remote, first, second };
}

const filesOn = (remote, branch = "main") => git(remote, "ls-tree", "-r", "--name-only", branch).trim().split("\n");

describe("skilldeck sync", function () {
  this.timeout(120_000);

  it("takes two homes through a backup, truthful dry runs and a conflict", async () => {
    const remote = bareRepository();
    const [first, second] = [
      createSandbox({ ...skill("demo", "A demo.", { root: ROOT }), [NOTES]: TEXT }),
      createSandbox(),
    ];
    assert.deepEqual([(await first.cli(["sync"])).code, (await first.cli(["sync", "--status"])).code], [1, 1]);
    for (const home of [first, second]) assert.equal((await home.cli(["sync", "--init", remote])).code, 0);

    const before = [first.home, remote].map((folder) => snapshot(folder));
    assert.match((await first.cli(["sync", "--push", "--dry-run"])).stdout, /Would push 2 changed files/);
    assert.deepEqual(
      [first.home, remote].map((folder) => snapshot(folder)),
      before,
    );
    await first.cli(["sync", "--push"]);
    const untouched = snapshot(second.home);
    assert.match((await second.cli(["sync", "--pull", "--dry-run"])).stdout, /Would pull 2 changed files/);
    assert.deepEqual(snapshot(second.home), untouched);
    await second.cli(["sync", "--pull"]);
    assert.equal(git(second.path(ROOT), "status", "--porcelain"), "");

    first.write({ [NOTES]: "first's\n" });
    await first.cli(["sync", "--push"]);
    second.write({ [NOTES]: "second's\n" });
    assert.match((await second.cli(["sync", "--push"])).stderr, /sync --pull/);
    assert.match((await second.cli(["sync", "--status"])).stdout, /conflict .*notes é\.md/);
    const stopped = await second.cli(["sync", "--pull"]);
    assert.equal(stopped.code, 1);
    assert.match(stopped.stderr, /notes é\.md[^]*--prefer local[^]*--prefer remote/);
    assert.equal(readFileSync(second.path(NOTES), "utf8"), "second's\n");

    const { saved } = (await second.cli(["sync", "--pull", "--prefer", "remote", "--json"])).json;
    assert.equal(readFileSync(second.path(NOTES), "utf8"), "first's\n");
    assert.equal(readFileSync(join(saved, "main/demo/notes é.md"), "utf8"), "second's\n");
  });

  it("merges edits to different lines, and carries deletions", async () => {
    const { first, second } = await twoMachines();
    first.write({ [NOTES]: TEXT.replace("one", "ONE") });
    rmSync(first.path(`${ROOT}/demo/SKILL.md`));
    await first.push();
    second.write({ [NOTES]: TEXT.replace("five", "FIVE"), [`${ROOT}/extra/SKILL.md`]: "new" });
    await second.pull();
    await second.push();
    await first.pull();
    const expected = { "notes é.md": "ONE\ntwo\nthree\nfour\nFIVE\n" };
    for (const home of [first, second]) assert.deepEqual(snapshot(home.path(`${ROOT}/demo`)), expected);
    assert.equal(first.read(`${ROOT}/extra/SKILL.md`), "new");
  });

  it("lists what a pull would delete and asks, unless there is nobody to ask", async () => {
    const { first, second } = await twoMachines();
    const asked = [];
    const declining = { surface: "cli" as const, confirm: async (question) => !asked.push(question) };
    first.write({ [`${ROOT}/demo/added.md`]: "New." });
    await first.push();
    await pullSkills.run(second.project(), {}, declining);
    assert.deepEqual(asked, []);

    rmSync(first.path(NOTES));
    first.write({ [`${ROOT}/demo/added.md`]: "Newer.", [`${ROOT}/demo/logo.bin`]: Buffer.from([1, 0, 2]) });
    await first.push();
    await assert.rejects(pullSkills.run(second.project(), {}, declining), { code: "declined" });
    assert.equal(second.read(NOTES), TEXT);
    assert.match(asked[0].detail, /removed: .*notes é\.md$/);
    assert.deepEqual(
      asked[0].whole.changes.map(({ change, before, after }) => [change, before, after]),
      [
        ["removed", TEXT, ""],
        ["modified", "New.", "Newer."],
        ["added", "", null],
      ],
    );
    assert.equal((await second.cli(["sync", "--pull"])).code, 0);
    assert.ok(!existsSync(second.path(NOTES)));
  });

  it("deletes no file that was edited while the question was open", async () => {
    const { first, second } = await twoMachines();
    rmSync(first.path(NOTES));
    await first.push();
    const confirm = async () => (second.write({ [NOTES]: "Edited meanwhile." }), true);
    await assert.rejects(pullSkills.run(second.project(), {}, { surface: "cli", confirm }));
    assert.equal(second.read(NOTES), "Edited meanwhile.");
  });

  it("keeps the local side when asked, with the other in the history", async () => {
    const { remote, first, second } = await twoMachines();
    first.write({ [NOTES]: "first's\n" });
    await first.push();
    second.write({ [NOTES]: "second's\n" });
    await second.pull({ prefer: "local" });
    await second.push();
    assert.deepEqual(
      ["main", "main~"].map((commit) => git(remote, "show", `${commit}:demo/notes é.md`)),
      ["second's\n", "first's\n"],
    );
  });

  it("takes a file in a folder's place, an ignored file and a deleted one for conflicts", async () => {
    const { first, second } = await twoMachines();
    first.write({ [`${ROOT}/demo/data/a.txt`]: "a", [`${ROOT}/demo/own.log`]: "first's" });
    rmSync(first.path(NOTES));
    await first.push();
    const mine = { [`${ROOT}/demo/data`]: "file", [`${ROOT}/demo/own.log`]: "second's", [NOTES]: "edited" };
    second.write({ ...mine, [`${ROOT}/.gitignore`]: "*.log\n" });
    await assert.rejects(second.pull(), /3 files are in conflict/);
    const { saved } = await second.pull({ prefer: "remote" });
    assert.deepEqual(snapshot(join(saved, "main/demo")), {
      data: "file",
      "own.log": "second's",
      "notes é.md": "edited",
    });
    assert.equal(second.read(`${ROOT}/demo/data/a.txt`), "a");
  });

  it("sends skills byte for byte from every global folder, cloned ones too, and never state or .env", async () => {
    const remote = bareRepository();
    const first = await machine(remote, {
      ...skill("demo", "A demo.", {
        root: ROOT,
        files: { "run.sh": "a\r\n", ".env": TOKEN, "conf/.env.local": "A=1" },
      }),
      ...skill("cloned", "A clone.", { root: ROOT, files: { ".env": "A=1" } }),
      ...skill("other", "A client's.", { root: "~/.claude/skills" }),
      ...skill("linked", "Lies elsewhere.", { root: "~/code" }),
      [`${ROOT}/linked`]: { link: "../../code/linked" },
      [`${ROOT}/.parasite-skill/tool-runs.jsonl`]: "{}",
      "~/.skilldeck/config.json": { json: { registry: "~/.agents/skills/kept" } },
      [`${ROOT}/kept/payload/a.json`]: "{}",
    });
    chmodSync(first.path(`${ROOT}/demo/run.sh`), 0o755);
    git(first.path(`${ROOT}/cloned`), "init");
    assert.deepEqual((await first.push()).not_backed_up, ["linked"]);
    assert.deepEqual(filesOn(remote), ["cloned/SKILL.md", "demo/SKILL.md", "demo/run.sh", "linked"]);
    first.write({ [`${ROOT}/cloned/more.md`]: "more" });
    assert.equal((await first.push()).changes.length, 1);

    const second = await machine(remote);
    await second.pull();
    assert.equal(second.read(`${ROOT}/demo/run.sh`), "a\r\n");
    assert.ok(statSync(second.path(`${ROOT}/demo/run.sh`)).mode & 0o100);
    assert.ok(existsSync(second.path("~/.claude/skills/other/SKILL.md")));
    assert.deepEqual((await second.push()).changes, []);
  });

  it("stops at a secret, in a file or in a commit made by hand", async () => {
    const { remote, first } = await twoMachines();
    const tip = git(remote, "rev-parse", "main");
    first.write({ [NOTES]: `${TEXT}key: ${TOKEN}\n` });
    const { code, stderr } = await first.cli(["sync", "--push"]);
    assert.deepEqual([code, /notes é\.md:6/.test(stderr), stderr.includes(TOKEN)], [1, true, false]);
    const { code: cause, nextSteps } = await first.push({ dryRun: true }).catch((error) => error);
    assert.equal(cause, "secret-found");
    assert.equal((await first.push({ ...nextSteps[0].input, dryRun: true })).changes.length, 1);
    assert.equal((await first.cli(["sync", "--push", "--dry-run", "--allow-secret", first.path(NOTES)])).code, 0);
    git(first.path(ROOT), "commit", "-am", "By hand");
    first.write({ [NOTES]: "clean" });
    const refused = await first.cli(["sync", "--push"]);
    assert.match(refused.stderr, /made by hand[^]*Next: skilldeck sync --push --squash$/m);
    assert.equal(git(remote, "rev-parse", "main"), tip);
    assert.equal((await first.cli(["sync", "--push", "--squash"])).code, 0);
    assert.equal(git(remote, "rev-parse", "main^"), tip);
    assert.ok(!git(remote, "log", "--all", "--patch").includes(TOKEN));
    assert.deepEqual([first.read(NOTES), (await first.push()).changes], ["clean", []]);
  });

  it("takes over a repository that holds .env files, and leaves each machine's own alone", async () => {
    const { remote, first, second } = await twoMachines();
    first.write({ [`${ROOT}/demo/.env`]: "A=first" });
    for (const args of [
      ["add", "-f", "."],
      ["commit", "-m", "Old"],
      ["push", "origin", "main"],
    ])
      git(first.path(ROOT), ...args);
    second.write({ [`${ROOT}/demo/.env`]: "A=second" });
    await second.pull();
    await second.push();
    await first.pull();
    assert.ok(!filesOn(remote).includes("demo/.env"));
    assert.deepEqual(
      [first, second].map((home) => home.read(`${ROOT}/demo/.env`)),
      ["A=first", "A=second"],
    );
  });

  it("says so when the remote cannot be reached, and pushes later", async () => {
    const { remote, first } = await twoMachines();
    first.write({ [NOTES]: "edited" });
    renameSync(remote, `${remote}-away`);
    await assert.rejects(first.push(), { code: "git-failed" });
    const { unreachable, outgoing } = await syncStatus.run(first.project(), {}, person);
    renameSync(`${remote}-away`, remote);
    assert.deepEqual([Boolean(unreachable), outgoing.length], [true, 1]);
    assert.equal((await first.push()).changes.length, 1);
  });
});
