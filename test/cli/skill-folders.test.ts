import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { createSandbox, skill } from "../support/sandbox";

describe("a folder in place of a skill's name", () => {
  it("lets validate check and fix skills that are not installed", async () => {
    const { cli, path } = createSandbox({
      ...skill("good", "Prints tide tables.", { root: "skills" }),
      "skills/bad/SKILL.md": "---\nname: bad\ndescription: Use when: asked.\n---\nSteps.",
    });
    assert.match((await cli(["validate"])).stdout, /^No skill is installed\./);
    const all = await cli(["validate", "skills", "--json"]);
    assert.deepEqual([all.code, all.json.total, all.json.issues.map(([name]) => name)], [1, 2, ["bad"]]);
    assert.equal((await cli(["validate", "good"], { cwd: path("skills") })).code, 0);
    const fixed = await cli(["validate", "skills/bad", "--fix", "--json"]);
    assert.deepEqual([fixed.code, fixed.json.fixed.map(({ code }) => code)], [0, ["unquoted-colon"]]);
  });

  it("picks out a shadowed skill", async () => {
    const { cli, path } = createSandbox({
      ...skill("a", "Mine.", { root: "~/.agents/skills" }),
      ...skill("a", "Ours."),
    });
    assert.equal((await cli(["show", ".agents/skills/a/", "--json"])).json.description, "Ours.");
    await cli(["remove", ".agents/skills/a"]);
    assert.deepEqual([existsSync(path(".agents/skills/a")), existsSync(path("~/.agents/skills/a"))], [false, true]);
  });
});
