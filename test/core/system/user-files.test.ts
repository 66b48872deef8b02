import assert from "node:assert/strict";
import { appendFileSync, chmodSync, readdirSync, readFileSync, statSync } from "node:fs";
import { editUserFile, writeUserFile } from "../../../src/core/project/user-files";
import { exportInventory } from "../../../src/operations/reports/export";
import { writeRefs, writeToolsPage, writeWiki } from "../../../src/operations/reports/reports";
import { createSandbox, person, skill } from "../../support/sandbox";
import { snapshot } from "../../support/snapshot";

const TIDES = skill("tides", "Prints tide tables.", { files: { "scripts/run.py": "print(1)" } });
const read = (sandbox, name) => readFileSync(sandbox.path(name), "utf8");

describe("writing a file of the user's", () => {
  for (const [kind, links] of Object.entries({
    "a file outside": { "docs/out.xml": { link: "../../home/out.xml" } },
    "a folder outside": { docs: { link: "../home" } },
    "a file outside that is not there yet": { "docs/out.xml": { link: "../../home/new.xml" } },
    "a global skill": { "docs/out.xml": { link: "../../home/.agents/skills/tides/SKILL.md" } },
    "git's own files": { "docs/out.xml": { link: "../.git/config" } },
  })) {
    it(`is refused through a project's link to ${kind}`, async () => {
      const global = skill("tides", "Prints tide tables.", { root: "~/.agents/skills" });
      const sandbox = createSandbox({ ...global, "~/out.xml": "mine", ".git/config": "mine", ...links });
      const before = snapshot(sandbox.root);
      await assert.rejects(writeUserFile(sandbox.project(), sandbox.path("docs/out.xml"), "x"), {
        code: "outside-link",
      });
      assert.deepEqual(snapshot(sandbox.root), before);
    });
  }

  it("goes through a link inside the project, keeps the mode, and reaches an outside path that is named", async () => {
    const sandbox = createSandbox({ "real.sh": "old", "link.sh": { link: "real.sh" } });
    chmodSync(sandbox.path("real.sh"), 0o750);
    for (const name of ["link.sh", "~/named.txt"]) await writeUserFile(sandbox.project(), sandbox.path(name), "new");
    assert.deepEqual(snapshot(sandbox.folder), { "link.sh": "→ real.sh", "real.sh": "new" });
    assert.deepEqual([statSync(sandbox.path("real.sh")).mode & 0o777, read(sandbox, "~/named.txt")], [0o750, "new"]);
  });

  it("gives up, and loses nothing, if another program never stops writing", async () => {
    const sandbox = createSandbox({ "log.txt": "" });
    const change = () => (appendFileSync(sandbox.path("log.txt"), "."), Buffer.from("ours"));
    const edit = editUserFile(sandbox.project(), sandbox.path("log.txt"), change, { fsync: false });
    await assert.rejects(edit, { code: "busy-file" });
    assert.deepEqual(snapshot(sandbox.folder), { "log.txt": ".".repeat(50) });
  });
});

describe("a report in the user's folder", () => {
  const write = (sandbox, operation, dryRun = false) => {
    const out = sandbox.path(operation === writeToolsPage ? "docs/TOOLS.md" : "docs");
    return operation.run(sandbox.project(), { out, dryRun }, person);
  };

  for (const [operation, name] of [
    [writeRefs, "index.md"],
    [writeWiki, "Home.md"],
    [writeWiki, "graph.mmd"],
    [exportInventory, "ecosystem.json"],
    [writeToolsPage, "TOOLS.md"],
  ]) {
    it(`never replaces the user's own ${name}, or follows it out of the project`, async () => {
      for (const [content, code] of [
        ["flowchart LR\n  mine --> yours\n", "exists"],
        [{ link: "../../home/outside" }, "outside-link"],
      ]) {
        const sandbox = createSandbox({ ...TIDES, "~/outside": "", [`docs/${name}`]: content });
        const before = snapshot(sandbox.folder);
        for (const dryRun of [true, false]) await assert.rejects(write(sandbox, operation, dryRun), { code });
        assert.deepEqual([snapshot(sandbox.folder), read(sandbox, "~/outside")], [before, ""]);
      }
    });
  }

  it("replaces every report that it generated, with or without a checksum, until a page is edited", async () => {
    const sandbox = createSandbox({ ".git/HEAD": "" });
    for (const added of [{}, TIDES, skill("moon", "Shows the moon's phase.")]) {
      sandbox.write(added);
      for (const operation of [writeRefs, writeWiki, exportInventory, writeToolsPage]) await write(sandbox, operation);
    }
    for (const name of ["index.md", "graph.dot", "graph.mmd", "graph.json", "ECOSYSTEM.md", "ecosystem.json"])
      assert.match(read(sandbox, `docs/${name}`), /moon/);
    assert.ok(readdirSync(sandbox.path("docs")).every((name) => !/\.\d+$/.test(name)));
    appendFileSync(sandbox.path("docs/index.md"), "My note.\n");
    await assert.rejects(write(sandbox, writeRefs), /index\.md is not as Skilldeck generated it/);
  });
});
