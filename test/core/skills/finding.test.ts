import assert from "node:assert/strict";
import { mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../../../src/core/project/project";
import { trustFile } from "../../../src/core/config/trust";
import { Workspace } from "../../../src/core/project/workspace";
import { eventually } from "../../support/eventually";
import { createSandbox, skill, skillText } from "../../support/sandbox";

const found = async (project) => (await project.library()).skills.map(({ name, scope }) => `${scope}:${name}`).sort();
const notices = async (project) => (await project.library()).notices.map(({ code }) => code);

describe("finding skills", () => {
  it("covers every client's folder, at both levels", async () => {
    const user =
      "Documents/.agents .agents .copilot .claude .codex .gemini .config/opencode .cline .cursor .codeium/windsurf".split(
        " ",
      );
    const local = ".agents .github .claude .codex .gemini .opencode .clinerules .cline .cursor .windsurf".split(" ");
    const sandbox = createSandbox();
    user.forEach((folder, n) => sandbox.write(skill(`u${n}`, "x", { root: `~/${folder}/skills` })));
    local.forEach((folder, n) => sandbox.write(skill(`p${n}`, "x", { root: `${folder}/skills` })));
    assert.deepEqual(await found(sandbox.project()), [
      ...user.map((_, n) => `global:u${n}`),
      ...local.map((_, n) => `workspace:p${n}`),
    ]);
  });

  it("lets the global skill win a clash, unless the user's own config says otherwise", async () => {
    const sandbox = createSandbox({ ...skill("pdf", "Ours."), ...skill("pdf", "Mine.", { root: "~/.claude/skills" }) });
    const winner = async () => (await sandbox.project().library()).available.map(({ description }) => description);
    sandbox.write({ "skilldeck.json": { json: { precedence: "workspace" } } });
    assert.deepEqual(await winner(), ["Mine."]);
    sandbox.write({ "~/.skilldeck/config.json": { json: { precedence: "workspace" } } });
    assert.deepEqual(await winner(), ["Ours."]);
  });

  it("works from a subfolder, and takes the repository's skills too", async () => {
    const sandbox = createSandbox({
      ".git/HEAD": "",
      "app/src/x": "",
      ...skill("top", "x"),
      ...skill("near", "x", { root: "app/.agents/skills" }),
    });
    const project = new Project(sandbox.host, sandbox.path("app/src"));
    assert.deepEqual(
      [project.folder, await found(project)],
      [sandbox.path("app"), ["workspace:near", "workspace:top"]],
    );
  });

  it("skips eval workspaces, and reports a SKILL.md that has no folder", async () => {
    const project = createSandbox({
      ...skill("google-workspace", "x"),
      ".agents/skills/SKILL.md": skillText("loose", "x"),
      ".agents/skills/pdf-workspace/iteration-1/eval-0/outputs/SKILL.md": skillText("made", "x"),
      ".agents/skills/pdf-workspace/skill-snapshot/SKILL.md": skillText("pdf", "x"),
    }).project();
    assert.deepEqual(
      [await found(project), await notices(project)],
      [["workspace:google-workspace"], ["loose-skill-file"]],
    );
  });

  it("reads a link that leaves the project only while it leads where it was trusted to", async () => {
    const sandbox = createSandbox({
      ...skill("far", "x", { root: "../one" }),
      ...skill("far", "x", { root: "../two" }),
    });
    const link = ".agents/skills/far";
    sandbox.write({ [link]: { link: sandbox.path("../one/far") } });
    assert.deepEqual([await found(sandbox.project()), await notices(sandbox.project())], [[], ["outside-link"]]);
    await trustFile(sandbox.host).update(({ links }) => (links[sandbox.path(link)] = sandbox.path("../one/far")));
    assert.deepEqual(await found(sandbox.project()), ["workspace:far"]);
    assert.deepEqual(await found(sandbox.project({ restricted: true })), []);
    rmSync(sandbox.path(link));
    sandbox.write({ [link]: { link: sandbox.path("../two/far") } });
    assert.deepEqual(await found(sandbox.project()), []);
  });

  it("does not read a SKILL.md that links outside, or to an .env file", async () => {
    const project = createSandbox({
      "~/notes.md": "private",
      ".env": "KEY=1",
      ".agents/skills/a/SKILL.md": { link: "../../../../home/notes.md" },
      ".agents/skills/b/SKILL.md": { link: "../../../.env" },
    }).project();
    assert.deepEqual([await found(project), await notices(project)], [[], ["outside-link", "outside-link"]]);
  });

  it("adds a config's folders inside the project, and outside ones only when a person names them", async () => {
    const sandbox = createSandbox({
      ...skill("in", "x", { root: "kit" }),
      ...skill("out", "x", { root: "../shelf" }),
      "skilldeck.json": { json: { dirs: "kit, ../shelf" } },
    });
    assert.deepEqual(await found(sandbox.project()), ["workspace:in"]);
    assert.deepEqual(await found(sandbox.project({ dirs: [sandbox.path("../shelf/out")] })), ["workspace:out"]);
  });

  it("serves each folder of a multi-root window its own skills", async () => {
    const sandbox = createSandbox({
      ...skill("invoices", "Adds up invoices."),
      ...skill("tides", "Prints tide tables.", { root: "../other/.agents/skills" }),
    });
    const workspace = new Workspace(sandbox.host, [sandbox.folder, sandbox.path("../other")]);
    assert.equal((await workspace.projectWith("tides")).name, "other");
    assert.equal((await workspace.projectFor("print the tide table")).name, "other");
    assert.equal((await workspace.projectFor("add up these invoices")).name, "project");
  });
});

for (const watch of [false, true]) {
  describe(`a project that ${watch ? "watches" : "checks"} the disk`, () => {
    it("is current after every kind of change", async () => {
      const sandbox = createSandbox();
      const project = sandbox.project({ watch });
      const shows = async (...expected) => {
        const current = async () =>
          (await project.library()).available.map(({ name, description }) => `${name} ${description}`).sort();
        // Linux reports a change before the next call; other systems may take a moment.
        for (
          let tries = 0;
          process.platform !== "linux" && tries < 100 && `${await current()}` !== `${expected}`;
          tries++
        ) {
          await new Promise((resolve) => setTimeout(resolve, 50));
        }
        assert.deepEqual(await current(), expected);
      };
      const deep = { root: ".agents/skills/x/y" };
      await shows();
      sandbox.write(skill("a", "one", deep));
      await shows("a one");
      sandbox.write(skill("a", "two", deep));
      await shows("a two");
      renameSync(sandbox.path(".agents/skills/x"), sandbox.path("moved"));
      await shows();
      sandbox.write({ ".agents/skills/a": { link: "../../moved/y/a" } });
      await shows("a two");
      sandbox.write(skill("a", "six", { root: "moved/y" }));
      await shows("a six");
      rmSync(sandbox.path(".agents"), { recursive: true });
      sandbox.write(skill("b", "new"));
      await shows("b new");
      sandbox.write(skill("b", "old"));
      await shows("b old");
      renameSync(sandbox.path(".agents"), sandbox.path("gone"));
      await shows();
      mkdirSync(sandbox.path("~/.claude/skills/c"), { recursive: true });
      await shows();
      sandbox.write(skill("c", "late", { root: "~/.claude/skills" }));
      await shows("c late");
      await sandbox.cli(["disable", "c"]);
      await shows();
      sandbox.write({ ...skill("d", "kit", { root: "kit" }), "skilldeck.json": { json: { dirs: [join("kit")] } } });
      await shows("d kit");
      project.dispose();
    });
  });
}

describe("a watching project", () => {
  it("keeps its library while nothing changes, and tells listeners when something does", async () => {
    const sandbox = createSandbox(skill("a", "one"));
    const project = sandbox.project({ watch: true });
    await project.library();
    const settled = await project.library();
    sandbox.write({ "unrelated.txt": "x" });
    assert.equal(await project.library(), settled);
    const keepAlive = setInterval(() => undefined, 1000);
    await new Promise((resolve) => {
      project.onChange(resolve);
      sandbox.write(skill("a", "two"));
    }).finally(() => clearInterval(keepAlive));
    assert.equal((await project.library()).get("a").description, "two");
    project.dispose();
  });

  it("notices a plugin that is installed meanwhile", async () => {
    const sandbox = createSandbox({ "~/.claude/settings.json": "{}" });
    const project = sandbox.project({ watch: true });
    await project.library();
    const folder = "~/.claude/plugins/cache/m/kit/1.0.0";
    const plugins = { "kit@m": [{ installPath: sandbox.path(folder) }] };
    sandbox.write({
      ...skill("a", "one", { root: `${folder}/skills` }),
      "~/.claude/plugins/installed_plugins.json": { json: { plugins } },
    });
    await eventually(async () => assert.equal((await project.library()).find("kit:a").description, "one"));
    project.dispose();
  });
});
