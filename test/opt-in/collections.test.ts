/** Compares `add` with `npx skills` on real collections. COLLECTIONS names a folder that holds a git clone of each. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { gitTreeId } from "../../src/core/install/content";
import { readInstalled } from "../../src/core/install/installed";
import { addSkills } from "../../src/operations/install/install";
import { npxSkills } from "../oracles/npx-skills";
import { createSandbox, person } from "../support/sandbox";

const { COLLECTIONS } = process.env;
assert.ok(COLLECTIONS, "Set COLLECTIONS to a folder of clones.");

const lockOf = (sandbox) => JSON.parse(readFileSync(sandbox.path("skills-lock.json"), "utf8")).skills;
const bytesIn = (sandbox) => {
  const root = sandbox.path(".agents/skills");
  return readdirSync(root).map((name) => `${name} ${gitTreeId(readInstalled(join(root, name), sandbox.home).content)}`);
};

describe("a public collection", function () {
  this.timeout(0);
  for (const name of readdirSync(COLLECTIONS)) {
    it(`${name} gives every skill that npx skills does, and the same bytes to a second machine`, async () => {
      const [first, second, peer] = [createSandbox(), createSandbox(), createSandbox()];
      // npx skills can see only its own sandbox.
      const clone = peer.path("../source.git");
      const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "safe.directory=*"];
      const git = (...args) => String(execFileSync("git", [...identity, ...args], { cwd: first.root, env: first.env }));
      git("clone", "-q", "--shared", resolve(COLLECTIONS, name), clone);
      // Submodules are on the network, which a test does not use.
      first.write({
        "~/.gitconfig": `[url "${pathToFileURL(first.path("../none/"))}"]\ninsteadOf = https://\ninsteadOf = git@\n`,
      });
      second.write({ "~/.gitconfig": readFileSync(first.path("~/.gitconfig")) });

      const source = pathToFileURL(clone).href;
      const { skipped } = await addSkills.run(first.project(), { source }, person);
      await npxSkills(peer, "add", clone, "--skill", "*", "-y", "-a", "codex");
      const [ours, theirs] = [lockOf(first), lockOf(peer)];
      const differing = Object.keys(theirs).filter((key) => ours[key]?.computedHash !== theirs[key].computedHash);
      console.log(
        `      ${Object.keys(ours).length} skills, npx skills ${Object.keys(theirs).length}; other hash: ${differing}`,
      );
      assert.deepEqual([skipped, Object.keys(theirs).filter((key) => !ours[key])], [[], []]);

      for (const { skillPath } of Object.values(ours)) appendFileSync(join(clone, skillPath), "\nA later change.\n");
      git("-C", clone, "commit", "-qam", "Move on");
      second.write({ "skills-lock.json": readFileSync(first.path("skills-lock.json")) });
      assert.deepEqual((await addSkills.run(second.project(), { frozen: true }, person)).skipped, []);
      assert.deepEqual([bytesIn(second), lockOf(second)], [bytesIn(first), ours]);
      for (const { root } of [first, second, peer]) rmSync(root, { recursive: true });
    });
  }
});
