import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { usageCounts } from "../../src/core/usage/store";
import { placedIn } from "../support/samples";
import { checkout, createSandbox, skill } from "../support/sandbox";

const SAMPLES = join(checkout, "test", "fixtures", "formats", "0.1.0", "library");

/** The project for which the samples were written, with the samples as its home. */
function restored() {
  const sandbox = createSandbox({
    ...skill("alpha", "Does alpha work."),
    ...skill("beta", "Does beta work."),
    ...skill("gamma", "Does gamma work."),
    ".claude/skills/gamma": { link: "../../.agents/skills/gamma" },
  });
  const home = join(SAMPLES, "home");
  for (const entry of readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())) {
    const file = join(entry.parentPath, entry.name);
    sandbox.write({ [`~/${relative(home, file)}`]: placedIn(sandbox, file) });
  }
  return sandbox;
}

describe("the library's files from 0.1.0", () => {
  it("keep switches, sets and usage", async () => {
    const { project, host } = restored();
    const { available, sets } = await project().library();
    assert.deepEqual(
      available.map(({ name }) => name),
      ["gamma"],
    );
    assert.deepEqual(sets.get("pair").members, ["beta", "gamma"]);
    assert.deepEqual(
      [...usageCounts(host).loads.values()],
      [{ name: "gamma", uses: 1, last: "2026-12-01T10:00:00.000Z" }],
    );
  });

  it("bring a skill back from the trash, with its entry in the lock file", async () => {
    const { cli, path } = restored();
    assert.equal((await cli(["restore", "delta"])).code, 0);
    assert.match(readFileSync(path(".agents/skills/delta/SKILL.md"), "utf8"), /Does delta work/);
    assert.equal(
      readFileSync(path("skills-lock.json"), "utf8"),
      readFileSync(join(SAMPLES, "skills-lock.json"), "utf8"),
    );
  });

  it("install what the lock file names", async () => {
    const { cli, path } = createSandbox({
      "skills-lock.json": readFileSync(join(SAMPLES, "skills-lock.json")),
      "../source/delta/SKILL.md": readFileSync(
        join(SAMPLES, "home/.skilldeck/trash/2026-12-25T15-55-04-229Z-fk0aYs/skill/delta/SKILL.md"),
      ),
    });
    assert.equal((await cli(["add", "--yes"])).code, 0);
    assert.ok(existsSync(path(".agents/skills/delta/SKILL.md")));
  });

  it("take back a fit and a link in other clients", async () => {
    const { cli, path } = restored();
    assert.equal((await cli(["budget", "--undo", "--yes"])).code, 0);
    assert.equal(readFileSync(path("~/.codex/config.toml"), "utf8").trim(), "# mine\nmodel_context_window = 2000");
    assert.equal((await cli(["disable", "gamma", "--client", "claude-code", "--yes"])).code, 0);
    assert.equal(existsSync(path(".claude/skills/gamma")), false);
  });

  it("refuse a file from a later release, and leave it as it is", async () => {
    const later = '{ "version": 2, "switches": [] }';
    const { cli, path } = createSandbox({ ...skill("alpha", "Does alpha work."), "~/.skilldeck/toggles.json": later });
    const { code, stderr } = await cli(["disable", "alpha"]);
    assert.deepEqual([code, readFileSync(path("~/.skilldeck/toggles.json"), "utf8")], [2, later]);
    assert.match(stderr, /newer Skilldeck/);
  });
});
