import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { TEMPLATE_NAMES } from "../../src/core/skills/templates";
import { createSkill, initProject, removeSkills, restoreSkills } from "../../src/operations/skills/manage";
import { listSkills, switchSkills } from "../../src/operations/skills/skills";
import { Project } from "../../src/core/project/project";
import { createSandbox, person, skill } from "../support/sandbox";

describe("creating a skill", () => {
  it("gives one with no problem, from every template and any valid name", async () => {
    const project = createSandbox().project();
    for (const template of TEMPLATE_NAMES)
      await createSkill.run(project, { name: template, template, description: 'Use when: "x" #1' }, person);
    for (const name of ["2048", "résumé", "null"]) await createSkill.run(project, { name, scope: "global" }, person);
    const skills = await listSkills.run(project, {}, person);
    assert.deepEqual([skills.length, skills.flatMap(({ problems }) => problems)], [6, []]);
    assert.equal(skills.find(({ name }) => name === "script").description, 'Use when: "x" #1');
  });

  it("refuses a name that is not a plain one, and writes nothing", async () => {
    const sandbox = createSandbox();
    for (const name of ["../up", "a/b", "a\\b", "..", "", "My Skill", "-a", "x".repeat(65)]) {
      await assert.rejects(createSkill.run(sandbox.project(), { name }, person), { code: "invalid-name" });
    }
    assert.deepEqual(readdirSync(sandbox.folder), []);
  });

  it("never overwrites, and does not write through a link that leaves the project", async () => {
    const taken = createSandbox({ ".agents/skills/a/notes.txt": "mine" });
    await assert.rejects(createSkill.run(taken.project(), { name: "a" }, person), { code: "exists" });
    const linked = createSandbox({ "../outside/keep": "", ".agents": { link: "../outside" } });
    await assert.rejects(createSkill.run(linked.project(), { name: "a" }, person), { code: "outside-link" });
    await assert.rejects(initProject.run(linked.project(), {}, person), { code: "outside-link" });
    assert.deepEqual(readdirSync(linked.path("../outside")), ["keep"]);
  });
});

describe("removing a skill", () => {
  it("takes its links too, and restoring brings all of it back", async () => {
    const sandbox = createSandbox({
      ...skill("a", "x", { files: { "data.txt": "kept" } }),
      ".claude/skills/a": { link: "../../.agents/skills/a" },
    });
    await removeSkills.run(sandbox.project(), { names: ["a"] }, person);
    assert.deepEqual(
      [readdirSync(sandbox.path(".agents/skills")), readdirSync(sandbox.path(".claude/skills"))],
      [[], []],
    );
    await restoreSkills.run(sandbox.project(), { names: ["a"] }, person);
    assert.equal(readFileSync(sandbox.path(".claude/skills/a/data.txt"), "utf8"), "kept");
  });

  it("that is a link leaves the folder that it led to", async () => {
    const sandbox = createSandbox({
      ...skill("a", "x", { root: "library" }),
      ".agents/skills/a": { link: "../../library/a" },
    });
    await removeSkills.run(sandbox.project(), { names: ["a"] }, person);
    assert.deepEqual(
      [await listSkills.run(sandbox.project(), {}, person), existsSync(sandbox.path("library/a/SKILL.md"))],
      [[], true],
    );
  });

  it("removes nothing when the person declines or one name is unknown", async () => {
    const project = createSandbox(skill("a", "x")).project();
    await assert.rejects(removeSkills.run(project, { names: ["a"] }, { ...person, confirm: async () => false }), {
      code: "declined",
    });
    await assert.rejects(removeSkills.run(project, { names: ["a", "b"] }, person), { code: "unknown-skill" });
    assert.equal((await listSkills.run(project, {}, person)).length, 1);
  });

  it("says what else has that name, and suggests removing a copy but not a different skill", async () => {
    const sandbox = createSandbox({
      ...skill("a", "x", { root: "~/.agents/skills" }),
      ...skill("a", "x", { root: "~/.claude/skills" }),
      ...skill("a", "the project's own"),
    });
    const [copy, own] = [sandbox.path("~/.claude/skills/a"), sandbox.path(".agents/skills/a")];
    const { remaining, next_steps } = await removeSkills.run(sandbox.project(), { names: ["a"] }, person);
    assert.deepEqual([remaining.map(({ path }) => path), next_steps[0].input], [[copy, own], { names: [copy] }]);
    const second = await removeSkills.run(sandbox.project(), next_steps[0].input, person);
    assert.deepEqual([second.remaining, second.next_steps], [[{ name: "a", path: own }], []]);
  });

  it("can be undone although another skill's record in the trash is damaged", async () => {
    const sandbox = createSandbox({ ...skill("a", "x"), "~/.skilldeck/trash/2099-01-01/removed.json": "{" });
    await removeSkills.run(sandbox.project(), { names: ["a"] }, person);
    await restoreSkills.run(sandbox.project(), { names: ["a"] }, person);
    assert.ok(existsSync(sandbox.path(".agents/skills/a/SKILL.md")));
  });

  it("is not undone over a newer skill of that name", async () => {
    const sandbox = createSandbox(skill("a", "old"));
    await removeSkills.run(sandbox.project(), { names: ["a"] }, person);
    sandbox.write(skill("a", "new"));
    await assert.rejects(restoreSkills.run(sandbox.project(), { names: ["a"] }, person), { code: "exists" });
  });
});

describe("a switch", () => {
  it("holds in one project, or everywhere", async () => {
    const sandbox = createSandbox({ ...skill("a", "x", { root: "~/.agents/skills" }), "../other/x": "" });
    const projects = [sandbox.project(), new Project(sandbox.host, sandbox.path("../other"))];
    const after = async (change) => {
      await switchSkills.run(projects[0], { names: ["a"], ...change }, person);
      return Promise.all(projects.map(async (project) => (await project.library()).offers("a")));
    };
    assert.deepEqual(await after({ enabled: false }), [false, true]);
    assert.deepEqual(await after({ enabled: true, everywhere: true }), [true, true]);
    assert.deepEqual(await after({ enabled: false, everywhere: true }), [false, false]);
    assert.deepEqual(await after({ enabled: true }), [true, false]);
    assert.deepEqual(await after({ enabled: false, everywhere: true }), [false, false]);
  });
});
