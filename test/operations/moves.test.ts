import assert from "node:assert/strict";
import { chmodSync, cpSync, existsSync, readdirSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { History } from "../../src/core/evals/records/history";
import { addExamples, examplesFile } from "../../src/core/examples/store";
import { Project } from "../../src/core/project/project";
import { readSettings } from "../../src/core/settings/file";
import { approvalsFile } from "../../src/core/tools/approvals";
import { carryOverState } from "../../src/operations/backup/moved-project";
import { switchInClients } from "../../src/operations/clients/switches";
import { movedCheck } from "../../src/operations/doctor/moved-check";
import { setBaseline } from "../../src/operations/evals/baseline";
import { runEvals } from "../../src/operations/evals/run";
import { approveTools } from "../../src/operations/scripts/approvals";
import { trustProject } from "../../src/operations/scripts/trust";
import { createSkill, removeSkills, restoreSkills } from "../../src/operations/skills/manage";
import { switchSkills } from "../../src/operations/skills/skills";
import { fixSkills } from "../../src/operations/skills/validate";
import { evalsSandbox } from "../support/evals";
import { createSandbox, person, skill, skillText } from "../support/sandbox";

const FILES = {
  ...skill("tides", "Prints tide tables.", { files: { "scripts/run.js": "console.log(1)" } }),
  ...skill("moon", "Shows the moon's phase."),
  ...skill("stars", "Names stars.", { root: "~/.agents/skills" }),
  "skilldeck.json": { json: { tools: { env: ["HARBOUR"] } } },
};
const switchOff = (project, ...names) => switchSkills.run(project, { names, enabled: false }, person);
const offIn = async (project) => (await project.library()).skills.filter((one) => !one.enabled).map(({ name }) => name);
const isOffered = async (project) => (await movedCheck(project, person)).warning === true;

describe("a project in a new folder", () => {
  async function setUp() {
    const sandbox = createSandbox({ ...FILES, ".git/worktrees/next/HEAD": "" });
    await switchOff(sandbox.project(), "moon", "stars");
    await trustProject.run(sandbox.project(), {}, person);
    await approveTools.run(sandbox.project(), { names: ["tides"] }, person);
    return sandbox;
  }
  const stateOf = async (project) => ({
    off: (await offIn(project)).sort(),
    trusted: project.config().layers.find(({ scope }) => scope === "project").trusted,
    approved: join(project.folder, ".agents/skills/tides") in approvalsFile(project.host).read().skills,
  });
  const WHOLE = { off: ["moon", "stars"], trusted: true, approved: true };

  it("is offered its state after a rename, and gets trust and approvals only with a yes", async () => {
    const sandbox = await setUp();
    const folder = join(sandbox.root, "renamed");
    renameSync(sandbox.folder, folder);
    const project = () => new Project(sandbox.host, folder);
    assert.match((await sandbox.cli(["list"], { cwd: folder })).stderr, /seems to come from .*migrate --moved/);
    await carryOverState.run(project(), { dryRun: true }, person);
    assert.deepEqual(await stateOf(project()), { off: [], trusted: false, approved: false });
    assert.match((await sandbox.cli(["migrate", "--moved"], { cwd: folder })).stdout, /Carried 2 switches.*\nLeft/);
    await carryOverState.run(project(), { from: sandbox.folder }, { surface: "cli", confirm: async () => false });
    assert.deepEqual(await stateOf(project()), { ...WHOLE, trusted: false, approved: false });
    await carryOverState.run(project(), { from: sandbox.folder }, person);
    assert.deepEqual([await stateOf(project()), await isOffered(project())], [WHOLE, false]);
  });

  for (const place of ["../next", ".worktrees/next"]) {
    it(`gets a copy in a git worktree at ${place}, and the main worktree keeps its own`, async () => {
      const sandbox = await setUp();
      sandbox.write({ [`${place}/.git`]: `gitdir: ${sandbox.path(".git/worktrees/next")}\n` });
      for (const name of [".agents", "skilldeck.json"])
        cpSync(sandbox.path(name), sandbox.path(`${place}/${name}`), { recursive: true });
      const project = () => new Project(sandbox.host, sandbox.path(place));
      assert.ok(await isOffered(project()));
      await carryOverState.run(project(), {}, person);
      assert.deepEqual([await stateOf(project()), await stateOf(sandbox.project())], [WHOLE, WHOLE]);
      assert.ok(!(await isOffered(project())));
    });
  }

  for (const isUsedFirst of [false, true]) {
    it(`gets its baseline, runs and examples${isUsedFirst ? ", beside those made since the rename" : ""}`, async () => {
      const sandbox = evalsSandbox();
      const alphaIn = (folder) => ({ realPath: join(folder, ".agents/skills/alpha") });
      const test = async (project) => (await runEvals.run(project, { skills: ["alpha"] }, person)).runs[0];
      await test(sandbox.project());
      await setBaseline.run(sandbox.project(), { skill: "alpha" }, person);
      await addExamples(sandbox.host, alphaIn(sandbox.folder), "confirmed", ["older"]);
      sandbox.describeAs("Helps.");
      const folder = join(sandbox.root, "renamed");
      renameSync(sandbox.folder, folder);
      const project = () => new Project(sandbox.host, folder);
      if (isUsedFirst) {
        await test(project());
        await addExamples(sandbox.host, alphaIn(folder), "confirmed", ["newer"]);
      }
      const { tested, examples } = await carryOverState.run(project(), {}, person);
      const { realPath } = alphaIn(folder);
      assert.deepEqual([tested, examples, await isOffered(project())], [[realPath], [realPath], false]);
      const history = new History(sandbox.host, alphaIn(folder));
      const { suite, workspace } = history.latest();
      assert.deepEqual([suite, workspace.startsWith(history.folder)], [join(realPath, "evals"), true]);
      assert.ok(existsSync(join(history.snapshot, "SKILL.md")));
      const texts = examplesFile(sandbox.host)
        .read()
        .skills[realPath].requests.map(({ text }) => text);
      assert.deepEqual(texts, isUsedFirst ? ["older", "newer"] : ["older"]);
      assert.equal((await test(project())).verdict, "REGRESSION");
    });
  }

  it("is recognised by a trusted config, which another project's config does not pass for", async () => {
    const sandbox = createSandbox({ ...FILES, "../unrelated/skilldeck.json": "{}" });
    await trustProject.run(sandbox.project(), {}, person);
    renameSync(sandbox.folder, sandbox.path("../renamed"));
    const offers = ["../renamed", "../unrelated"].map((name) =>
      isOffered(new Project(sandbox.host, sandbox.path(name))),
    );
    assert.deepEqual(await Promise.all(offers), [true, false]);
  });

  it("is recognised by its folder alone, and restores a skill into the new folder", async () => {
    const sandbox = createSandbox(FILES);
    await switchOff(sandbox.project(), "stars");
    await removeSkills.run(sandbox.project(), { names: ["moon"] }, person);
    const folder = join(sandbox.root, "renamed");
    renameSync(sandbox.folder, folder);
    sandbox.write({ "../unrelated/.git/HEAD": "" });
    assert.ok(!(await isOffered(new Project(sandbox.host, sandbox.path("../unrelated")))));
    await carryOverState.run(new Project(sandbox.host, folder), {}, person);
    await restoreSkills.run(new Project(sandbox.host, folder), { names: ["moon"] }, person);
    assert.deepEqual([existsSync(join(folder, ".agents/skills/moon")), existsSync(sandbox.folder)], [true, false]);
  });
});

describe("the switch of a skill that is deleted", () => {
  it("goes to the trash and comes back with the skill", async () => {
    const sandbox = createSandbox(FILES);
    await switchOff(sandbox.project(), "moon");
    await removeSkills.run(sandbox.project(), { names: ["moon"] }, person);
    sandbox.write(skill("moon", "Another skill."));
    assert.deepEqual(await offIn(sandbox.project()), []);
    rmSync(sandbox.path(".agents/skills/moon"), { recursive: true });
    await restoreSkills.run(sandbox.project(), { names: ["moon"] }, person);
    assert.deepEqual(await offIn(sandbox.project()), ["moon"]);
  });

  it("does not hold for a new skill, even if the old one was deleted by hand", async () => {
    const sandbox = createSandbox(FILES);
    await switchOff(sandbox.project(), "moon");
    rmSync(sandbox.path(".agents/skills/moon"), { recursive: true });
    await createSkill.run(sandbox.project(), { name: "moon" }, person);
    assert.deepEqual(await offIn(sandbox.project()), []);
  });
});

describe("the fix that renames a skill's folder", () => {
  it("takes the clients' links and switches along", async () => {
    const sandbox = createSandbox({
      ".agents/skills/Tides/SKILL.md": skillText("tides", "Prints tide tables."),
      ".claude/settings.json": { json: { skillOverrides: { Tides: "name-only" } } },
      ".claude/skills/Tides": { link: "../../.agents/skills/Tides" },
      "~/.codex/config.toml": "# mine\n",
    });
    const request = { names: ["tides"], clients: ["codex"], enabled: false, everywhere: true };
    await switchInClients.run(sandbox.project(), request, person);
    await fixSkills.run(sandbox.project(), {}, person);
    const folder = sandbox.path(".agents/skills/tides");
    assert.deepEqual(readdirSync(sandbox.path(".claude/skills")), ["tides"]);
    assert.equal(realpathSync(sandbox.path(".claude/skills/tides")), folder);
    const entries = readSettings(sandbox.path("~/.codex/config.toml")).skills.config.map((entry) => ({ ...entry }));
    assert.deepEqual(entries, [{ path: join(folder, "SKILL.md"), enabled: false }]);
    assert.equal(readSettings(sandbox.path(".claude/settings.json")).skillOverrides.tides, "name-only");
  });
});

describe("the state folder", () => {
  const modeOf = (sandbox) => statSync(sandbox.path("~/.skilldeck")).mode & 0o777;

  it("is private from the first command on", async () => {
    for (const args of [
      ["compose", "tide tables"],
      ["remove", "moon"],
      ["show", "moon"],
    ]) {
      const sandbox = createSandbox(FILES);
      await sandbox.cli(args);
      assert.equal(modeOf(sandbox), 0o700, args[0]);
    }
  });

  it("becomes private if an earlier release made it", () => {
    const sandbox = createSandbox({ "~/.skilldeck/payload/old.json": "{}" });
    chmodSync(sandbox.path("~/.skilldeck"), 0o755);
    sandbox.project();
    assert.equal(modeOf(sandbox), 0o700);
  });
});
