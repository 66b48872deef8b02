import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { Project } from "../../../src/core/project/project";
import { createSkill, initProject, removeSkills, restoreSkills } from "../../../src/operations/skills/manage";
import { createForge, MENU, menuText } from "../../support/forge";
import { placedIn } from "../../support/samples";
import { checkout, cliPath, createSandbox, person, skill, temporaryFolder } from "../../support/sandbox";

/** Loaded into the command, which then kills itself just before it would write or rename to a matching path. */
const KILLER = `
const fs = require("node:fs");
for (const [name, position] of [["renameSync", 1], ["rename", 1], ["writeFileSync", 0]]) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (new RegExp(process.env.KILL_AT).test(String(args[position]).replaceAll("\\\\", "/"))) process.kill(process.pid, "SIGKILL");
    return real(...args);
  };
}`;

const anyCommand = (sandbox) => initProject.run(sandbox.project(), { dryRun: true }, person);

describe("an update that is killed", () => {
  for (const [when, path, isFinished] of [
    ["while it stages the files", "new-0/SKILL.md$", false],
    ["between its renames", "agents/skills/menu$", true],
    ["before the lock file is written", "skills-lock.json$", true],
    ["before the old copy is in the trash", "trash/.*/menu$", true],
  ]) {
    it(`${when} is ${isFinished ? "finished" : "undone"} by the next command`, async () => {
      const forge = createForge(MENU);
      await forge.add("acme/kit");
      forge.write({ "../killer.cjs": KILLER, ".agents/skills/menu/.env": "KEY=1" });
      const newer = forge.publish({ "skills/menu/SKILL.md": menuText("New.") });
      const env = {
        NODE_OPTIONS: `--require ${JSON.stringify(forge.path("../killer.cjs"))}`,
        KILL_AT: path,
        TMPDIR: forge.root,
      };
      await forge.cli(["update", "--yes"], { env });
      assert.ok(forge.list().some((name) => name.startsWith(".installing-")));

      await anyCommand(forge);
      assert.deepEqual(
        [forge.list(), forge.list("menu"), readdirSync(forge.path("~/.skilldeck/installing"))],
        [["menu"], [".env", "SKILL.md"], []],
      );
      assert.deepEqual(
        [forge.read(), forge.lock().skills.menu.commit],
        isFinished ? [menuText("New."), newer] : [menuText(), forge.first],
      );
      if (isFinished) await forge.undo({ names: ["menu"] });
      assert.equal(forge.read(), menuText());
    });
  }
});

describe("Ctrl-C", () => {
  it("ends an install whose server never answers git, and leaves no download behind", async () => {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const [{ folder, env }, TMPDIR] = [createSandbox(), temporaryFolder()];
    const source = `http://127.0.0.1:${server.address().port}/kit.git`;
    const child = spawn(process.execPath, [cliPath, "add", source, "--yes"], { cwd: folder, env: { ...env, TMPDIR } });
    const [connection] = await once(server, "connection");
    child.kill("SIGINT");
    const [code] = await once(child, "exit");
    connection.destroy();
    server.close();
    assert.notEqual(code, 0);
    assert.deepEqual([readdirSync(TMPDIR), readdirSync(folder)], [[], []]);
  });
});

describe("an intent as 0.2.0 stores it", () => {
  function interrupted(pid) {
    const sandbox = createSandbox({ ".agents/skills/.installing-a/new-0/SKILL.md": menuText() });
    const intent = JSON.parse(placedIn(sandbox, join(checkout, "test/fixtures/formats/0.2.0/install/intent.json")));
    sandbox.write({ "~/.skilldeck/installing/a.json": { json: { ...intent, pid } } });
    return sandbox;
  }

  it("is finished", async () => {
    const sandbox = interrupted(process.pid);
    await anyCommand(sandbox);
    assert.equal(readFileSync(sandbox.path(".agents/skills/menu/SKILL.md"), "utf8"), menuText());
    assert.equal(JSON.parse(readFileSync(sandbox.path("skills-lock.json"), "utf8")).skills.menu.source, "acme/kit");
  });

  it("is left to its process while that runs", async () => {
    const sandbox = interrupted(process.ppid);
    await anyCommand(sandbox);
    assert.deepEqual(readdirSync(sandbox.path(".agents/skills")), [".installing-a"]);
  });
});

describe("creating and restoring a skill", () => {
  it("refuses a name that Windows keeps for a device", async () => {
    const sandbox = createSandbox();
    for (const name of ["con", "nul", "com1"])
      await assert.rejects(createSkill.run(sandbox.project(), { name }, person), /Windows/);
    assert.equal((await createSkill.run(sandbox.project(), { name: "con-tools" }, person)).name, "con-tools");
  });

  it("takes the copy of this project from the trash, and never another project's", async () => {
    const sandbox = createSandbox({
      ...skill("notes", "First."),
      ...skill("notes", "Second.", { root: "../other/.agents/skills" }),
    });
    const names = { names: ["notes"] };
    await removeSkills.run(sandbox.project(), names, person);
    await removeSkills.run(new Project(sandbox.host, sandbox.path("../other")), names, person);
    await restoreSkills.run(sandbox.project(), names, person);
    assert.match(readFileSync(sandbox.path(".agents/skills/notes/SKILL.md"), "utf8"), /First/);
    await assert.rejects(restoreSkills.run(sandbox.project(), names, person), /from this project.*other/);
    assert.equal(existsSync(sandbox.path("../other/.agents/skills/notes")), false);
  });
});
