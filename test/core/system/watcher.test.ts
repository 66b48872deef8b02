import assert from "node:assert/strict";
import { EventEmitter } from "node:events";
import fs from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { mock } from "node:test";
import { Project } from "../../../src/core/project/project";
import { createSandbox, skill, skillText } from "../../support/sandbox";

/** A watching project on `platform`, where `fs.watch` reports only what the test says. */
function watchedOn(platform, files) {
  const sandbox = createSandbox(files);
  const open = new Set();
  mock.method(fs, "watch", (folder, { recursive }, listener) => {
    fs.statSync(folder);
    const handle = Object.assign(new EventEmitter(), { folder, recursive, listener, close: () => open.delete(handle) });
    open.add(handle);
    return handle;
  });
  const project = new Project({ ...sandbox.host, platform }, sandbox.folder, { watch: true });
  return {
    sandbox,
    project,
    under: (top) => [...open].filter(({ folder }) => folder === top || folder.startsWith(top + sep)),
    shown: async () => (await project.library()).available.map(({ name, description }) => `${name} ${description}`),
    report(kind, path) {
      for (const { folder, recursive, listener } of [...open]) {
        if (recursive ? path.startsWith(folder + sep) : dirname(path) === folder)
          listener(kind, relative(folder, path));
      }
    },
  };
}

for (const platform of ["win32", "darwin"]) {
  describe(`watching on ${platform}`, () => {
    afterEach(() => mock.restoreAll());
    const global = (name, description) => skill(name, description, { root: "~/.agents/skills" });

    it("takes one recursive watch for the project and one for a global skills folder", async () => {
      const files = { ...skill("a", "one"), ...skill("b", "one"), ...global("c", "one"), ...global("d", "one") };
      const { sandbox, shown, under } = watchedOn(platform, files);
      assert.equal((await shown()).length, 4);
      for (const top of [sandbox.folder, join(sandbox.home, ".agents", "skills")]) {
        assert.deepEqual(
          under(top).map(({ folder, recursive }) => [folder, recursive]),
          [[top, true]],
        );
      }
    });

    it("follows an edit, a new skill and a removal, and ignores the project's other files", async () => {
      const { sandbox, project, shown, report } = watchedOn(platform, skill("a", "one"));
      const skills = join(sandbox.folder, ".agents", "skills");
      const first = await project.library();
      report("rename", join(sandbox.folder, "node_modules", "x", "SKILL.md"));
      report("change", join(sandbox.folder, "notes.txt"));
      assert.equal(await project.library(), first);
      sandbox.write(skill("a", "second"));
      report("change", join(skills, "a", "SKILL.md"));
      assert.deepEqual(await shown(), ["a second"]);
      sandbox.write(skill("b", "new"));
      report("rename", join(skills, "b"));
      assert.deepEqual(await shown(), ["a second", "b new"]);
      fs.rmSync(dirname(skills), { recursive: true });
      report("rename", dirname(skills));
      assert.deepEqual(await shown(), []);
    });

    it("gives a linked skill a watch of its own, which a recursive one would not follow", async () => {
      const { sandbox, shown, report } = watchedOn(platform, { "~/store/a/SKILL.md": skillText("a", "one") });
      fs.mkdirSync(join(sandbox.home, ".agents", "skills"), { recursive: true });
      fs.symlinkSync(join(sandbox.home, "store", "a"), join(sandbox.home, ".agents", "skills", "a"), "junction");
      assert.deepEqual(await shown(), ["a one"]);
      sandbox.write({ "~/store/a/SKILL.md": skillText("a", "second") });
      report("change", join(sandbox.home, "store", "a", "SKILL.md"));
      assert.deepEqual(await shown(), ["a second"]);
    });

    it("closes the watch of a deleted folder at its first event, and watches the folder again when it is back", async () => {
      const { sandbox, shown, under, report } = watchedOn(platform, global("a", "one"));
      const root = join(sandbox.home, ".agents", "skills");
      await shown();
      fs.rmSync(root, { recursive: true });
      under(root)[0].listener("rename", `\\\\?\\${root}`);
      assert.deepEqual(under(root), []);
      assert.deepEqual(await shown(), []);
      sandbox.write(global("a", "back"));
      report("rename", root);
      assert.deepEqual(await shown(), ["a back"]);
      assert.equal(under(root).length, 1);
    });

    it("reads everything again when the system has lost events", async () => {
      const { sandbox, shown, under } = watchedOn(platform, skill("a", "one"));
      await shown();
      sandbox.write(skill("a", "second"));
      under(sandbox.folder)[0].listener("change", null);
      assert.deepEqual(await shown(), ["a second"]);
    });
  });
}

describe("stand-ins for other systems", () => {
  afterEach(() => mock.restoreAll());

  it("waits for a change that macOS reports 50 ms late", async () => {
    const { sandbox, shown, report } = watchedOn("darwin", skill("a", "one"));
    await shown();
    sandbox.write(skill("a", "second"));
    setTimeout(() => report("change", join(sandbox.folder, ".agents", "skills", "a", "SKILL.md")), 50);
    assert.deepEqual(await shown(), ["a second"]);
  });

  it("reports a lower-case skill.md on a file system that ignores case", async () => {
    const sandbox = createSandbox({ ...skill("a", "one"), ".agents/skills/b/skill.md": skillText("b", "two") });
    const { lstatSync } = fs;
    mock.method(fs, "lstatSync", (path, options) => {
      const isSame = (name) => name.toLowerCase() === basename(path).toLowerCase();
      const name = /skill\.md$/i.test(path) ? fs.readdirSync(dirname(path)).find(isSame) : undefined;
      return lstatSync(name ? join(dirname(path), name) : path, options);
    });
    const { skills } = await sandbox.project().library();
    assert.deepEqual(
      skills.map(({ file, problems }) => [basename(file), problems.map(({ code }) => code)]),
      [
        ["SKILL.md", []],
        ["skill.md", ["file-name-case"]],
      ],
    );
  });
});
