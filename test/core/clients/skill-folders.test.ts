import assert from "node:assert/strict";
import { removeSkills } from "../../../src/operations/skills/manage";
import { listSkills } from "../../../src/operations/skills/skills";
import { whySkill } from "../../../src/operations/clients/why";
import { clientSandbox } from "../../support/clients";
import { person, skill } from "../../support/sandbox";

const names = async (sandbox) => (await listSkills.run(sandbox.project(), {}, person)).map(({ name }) => name);

describe("clients' skill folders", () => {
  for (const [variable, folder, client] of [
    ["CLAUDE_CONFIG_DIR", "skills", "claude-code"],
    ["CODEX_HOME", "skills", "codex"],
    ["COPILOT_HOME", "skills", "copilot"],
    ["COPILOT_SKILLS_DIRS", ".", "copilot"],
    ["GEMINI_CLI_HOME", ".agents/skills", "gemini"],
    ["XDG_CONFIG_HOME", "opencode/skills", "opencode"],
    ["CLINE_DIR", "skills", "cline"],
  ]) {
    it(`follow ${variable}`, async () => {
      const sandbox = clientSandbox(skill("moved", "Lives elsewhere.", { root: `~/elsewhere/${folder}` }));
      assert.deepEqual(await names(sandbox), []);
      sandbox.env[variable] = sandbox.path("~/elsewhere");
      assert.equal(
        (await whySkill.run(sandbox.project(), { name: "moved", clients: [client] }, person)).clients[0].loads,
        true,
      );
    });
  }

  it("include those of the smaller clients", async () => {
    const files = { ...skill("a", "A.", { root: "~/.kiro/skills" }), ...skill("b", "B.", { root: ".roo/skills" }) };
    assert.deepEqual(await names(clientSandbox(files)), ["a", "b"]);
  });
});

describe("plugins' skills", () => {
  function withPlugins(more = {}) {
    const sandbox = clientSandbox({
      ...skill("of-claude", "A.", { root: "~/.claude/plugins/cache/shop/kit/2/skills" }),
      ...skill("old-version", "B.", { root: "~/.claude/plugins/cache/shop/kit/1/skills" }),
      ...skill("for-another", "C.", { root: "~/.claude/plugins/cache/shop/far/1/skills" }),
      ...skill("of-codex", "D.", { root: "~/.codex/plugins/cache/shop/box/local/skills" }),
    });
    const at = (path) => sandbox.path(`~/.claude/plugins/cache/shop/${path}`);
    const plugins = {
      "kit@shop": [{ installPath: at("kit/2") }],
      "far@shop": [{ installPath: at("far/1"), projectPath: "/another" }],
    };
    sandbox.write({ "~/.claude/plugins/installed_plugins.json": { json: { version: 2, plugins } }, ...more });
    return sandbox;
  }

  it("are listed with their plugin, and cannot be removed", async () => {
    const project = withPlugins().project();
    const listed = (await listSkills.run(project, {}, person)).map(({ name, plugin }) => `${name} ${plugin}`);
    assert.deepEqual(listed, ["of-claude kit@shop", "of-codex box@shop"]);
    await assert.rejects(removeSkills.run(project, { names: ["of-claude"] }, person), { code: "read-only" });
  });

  it("load only while their plugin is on, and under its name", async () => {
    const ask = async (sandbox) =>
      (await whySkill.run(sandbox.project(), { name: "of-claude", clients: ["claude-code"] }, person)).clients[0];
    assert.equal((await ask(withPlugins())).fix, "claude plugin enable kit@shop");
    const on = withPlugins({ "~/.claude/settings.json": { json: { enabledPlugins: { "kit@shop": true } } } });
    assert.match((await ask(on)).reason, /as "kit:of-claude"/);
  });

  it("are not hidden by another client's broken list", async () => {
    assert.deepEqual(await names(withPlugins({ "~/.claude/plugins/installed_plugins.json": "{ oops" })), ["of-codex"]);
  });
});
