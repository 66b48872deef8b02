import assert from "node:assert/strict";
import { ClientStanding } from "../../src/core/clients/standing";
import { findClient } from "../../src/core/known-clients/choose";
import { installOwnSkill } from "../../src/operations/clients/own-skill";
import { switchInClients } from "../../src/operations/clients/switches";
import { fixForClient, whySkill } from "../../src/operations/clients/why";
import { listSkills, showSkill, switchSkills } from "../../src/operations/skills/skills";
import { clientSandbox } from "../support/clients";
import { eventually } from "../support/eventually";
import { person, skill, skillText } from "../support/sandbox";

const run = (operation, sandbox, input = {}) => operation.run(sandbox.project(), input, person);
const verdict = async (sandbox, name, client) => (await run(whySkill, sandbox, { name, clients: [client] })).clients[0];
const offered = async (project) => (await project.library()).offered.map(({ name }) => name);
const menu = (root, more = {}) => skill("menu", "Plans weekly menus.", { root, ...more });

describe("one skill with a copy for each client", () => {
  const copies = { ...menu(".agents/skills"), ...menu(".claude/skills") };

  it("is one skill, which every client loads from its own copy", async () => {
    const sandbox = clientSandbox(copies);
    assert.match((await verdict(sandbox, "menu", "claude-code")).reason, /loads it from \.claude.skills/);
    for (const client of ["claude-code", "codex", "copilot", "opencode", "cline", "cursor"])
      assert.equal((await verdict(sandbox, "menu", client)).status, "loads", client);
    assert.match((await sandbox.cli(["list"])).stdout, /^menu\tworkspace\ton, 2 copies\t[^\n]*\n$/);
    assert.doesNotMatch((await sandbox.cli(["validate"])).stdout, /same name|differs/);
    const project = sandbox.project();
    assert.deepEqual(new ClientStanding(findClient("claude-code"), project).lacking(await project.library()), []);
  });

  it("is switched off in every client, and in every copy that a client lists", async () => {
    const sandbox = clientSandbox({
      ...copies,
      ...menu(".codex/skills"),
      "~/.claude/settings.json": "{}",
      "~/.codex/config.toml": "",
    });
    await run(switchInClients, sandbox, { names: ["menu"], clients: ["all"], enabled: false });
    for (const client of ["claude-code", "codex"]) assert.equal((await verdict(sandbox, "menu", client)).status, "off");
    assert.equal(sandbox.read("~/.codex/config.toml").match(/enabled = false/g).length, 2);
    await run(switchSkills, sandbox, { names: ["menu"], enabled: false });
    assert.deepEqual(
      (await run(listSkills, sandbox)).map(({ enabled }) => enabled),
      [false, false, false],
    );
  });

  it("says in which files the copies differ, whatever their line ends", async () => {
    const sandbox = clientSandbox({
      ...menu(".agents/skills", { files: { "a.md": "one\n", "b.md": "old\n" } }),
      ...menu(".claude/skills", { files: { "a.md": "one\r\n", "b.md": "new\n", "c.md": "" } }),
    });
    assert.deepEqual((await run(showSkill, sandbox, { name: "menu" })).copies[0].files, ["b.md", "c.md"]);
    assert.deepEqual((await verdict(sandbox, "menu", "claude-code")).copy.differs_in, ["b.md", "c.md"]);
    assert.equal((await verdict(sandbox, "menu", "opencode")).loads, null);
    assert.match((await sandbox.cli(["validate"])).stdout, /differs in b\.md, c\.md/);
  });

  it("repairs the copy that the client skips", async () => {
    const broken = `\ufeff${skillText("menu", "Plans weekly menus.")}`;
    const sandbox = clientSandbox({ ...menu(".github/skills"), ".codex/skills/menu/SKILL.md": broken });
    assert.equal((await verdict(sandbox, "menu", "codex")).status, "skipped");
    await run(fixForClient, sandbox, { name: "menu", client: "codex" });
    assert.equal((await verdict(sandbox, "menu", "codex")).status, "loads");
  });

  it("keeps a project's skill apart from a global one, yet answers for the one that a client finds", async () => {
    const sandbox = clientSandbox({ ...menu("~/.agents/skills"), ...menu(".claude/skills", { body: "Another way." }) });
    assert.deepEqual(
      (await run(listSkills, sandbox)).map(({ shadowed, isCopy }) => [shadowed, isCopy]),
      [
        [false, undefined],
        [true, undefined],
      ],
    );
    const { loads, copy } = await verdict(sandbox, "menu", "claude-code");
    assert.deepEqual([loads, copy.differs_in], [true, ["SKILL.md"]]);
  });

  it("holds for Skilldeck's own skill in every scope", async () => {
    const sandbox = clientSandbox();
    for (const scope of ["global", "workspace"]) await run(installOwnSkill, sandbox, { every: true, scope });
    assert.equal((await run(listSkills, sandbox)).filter(({ isCopy }) => !isCopy).length, 1);
    assert.doesNotMatch((await sandbox.cli(["validate"])).stdout, /same name|differs/);
    const { clients } = await run(whySkill, sandbox, {
      name: "skilldeck",
      clients: ["opencode", "vscode", "copilot", "claude-code"],
    });
    assert.deepEqual(
      clients.map(({ status }) => status),
      ["loads", "loads", "loads", "loads"],
    );
  });
});

describe("plugins' skills", () => {
  const DESCRIPTIONS = { chat: "Connects the Discord chat bot.", mail: "Configures the IMAP mailbox." };
  const files = { "scripts/go.py": 'if __name__ == "__main__":\n    print(1)\n' };

  function withPlugins(enabledPlugins, more = {}) {
    const sandbox = clientSandbox({ "~/.claude/settings.json": { json: { enabledPlugins } }, ...more });
    const plugins = {};
    for (const id of Object.keys(enabledPlugins)) {
      const [name, marketplace] = id.split("@");
      const folder = `~/.claude/plugins/cache/${marketplace}/${name}/1.0.0`;
      sandbox.write(skill("setup", DESCRIPTIONS[name], { root: `${folder}/skills`, files }));
      plugins[id] = [{ installPath: sandbox.path(folder) }];
    }
    sandbox.write({ "~/.claude/plugins/installed_plugins.json": { json: { version: 2, plugins } } });
    return sandbox;
  }
  const routed = async (sandbox, request) =>
    (await (await sandbox.project().library()).route(request)).matches[0].skill.description;

  it("are all served under plugin:skill when they share a name", async () => {
    const sandbox = withPlugins({ "chat@m": true, "mail@m": true });
    assert.deepEqual(await offered(sandbox.project()), ["chat:setup", "mail:setup"]);
    for (const request of ["configure the IMAP mailbox", "/mail:setup"])
      assert.equal(await routed(sandbox, request), DESCRIPTIONS.mail);
    assert.equal((await run(showSkill, sandbox, { name: "mail:setup" })).description, DESCRIPTIONS.mail);
    assert.equal((await verdict(sandbox, "mail:setup", "claude-code")).status, "loads");
    await assert.rejects(run(showSkill, sandbox, { name: "setup" }), { message: /chat:setup, mail:setup/ });
    assert.doesNotMatch((await sandbox.cli(["validate"])).stdout, /same name/);
  });

  it("go by both names while the plain one is unique", async () => {
    const sandbox = withPlugins({ "chat@m": false, "mail@m": true });
    assert.deepEqual(await offered(sandbox.project()), ["setup"]);
    for (const name of ["setup", "mail:setup"]) {
      assert.equal((await run(showSkill, sandbox, { name })).description, DESCRIPTIONS.mail);
      assert.equal(await routed(sandbox, `/${name}`), DESCRIPTIONS.mail);
    }
  });

  it("stay apart when two marketplaces have a plugin of one name", async () => {
    assert.deepEqual(await offered(withPlugins({ "mail@m": true, "mail@n": true }).project()), [
      "mail:setup",
      "mail@n:setup",
    ]);
  });

  it("are not served while their plugin is off, and never hide the project's skill", async () => {
    const sandbox = withPlugins(
      { "chat@m": false },
      skill("setup", "Sets this project up.", { root: ".claude/skills" }),
    );
    assert.equal(await routed(sandbox, "/setup"), "Sets this project up.");
    assert.equal((await verdict(sandbox, "setup", "claude-code")).status, "loads");
    assert.match(
      (await run(switchSkills, sandbox, { names: ["chat:setup"], enabled: true })).notes[0],
      /claude plugin enable chat@m/,
    );
    const project = sandbox.project({ watch: true });
    try {
      assert.deepEqual(await offered(project), ["setup"]);
      sandbox.write({ ".claude/settings.local.json": { json: { enabledPlugins: { "chat@m": true } } } });
      await eventually(async () => assert.deepEqual(await offered(project), ["chat:setup", "setup"]));
    } finally {
      project.dispose();
    }
  });

  it("follow Codex's switch for a plugin", async () => {
    const sandbox = clientSandbox(menu("~/.codex/plugins/cache/m/kit/1/skills"));
    assert.deepEqual(await offered(sandbox.project()), ["menu"]);
    sandbox.write({ "~/.codex/config.toml": '[plugins."kit@m"]\nenabled = false\n' });
    assert.deepEqual(await offered(sandbox.project()), []);
  });

  it("keep the tool names, denials and exclusions that were written for the plain name", async () => {
    const sandbox = withPlugins({ "chat@m": true, "mail@m": true });
    const names = (text) => [...new Set(text.match(/\w+__go/g))].sort();
    assert.deepEqual(names((await sandbox.cli(["tools", "list"])).stdout), ["mail_setup__go", "setup__go"]);
    sandbox.write({ "skilldeck.json": { json: { tools: { deny: ["setup__go"] } } } });
    for (const tool of ["setup__go", "mail_setup__go"])
      assert.match((await sandbox.cli(["tools", "run", tool, "--yes"])).stderr, /denied by "setup__go"/);
    sandbox.write({ "skilldeck.json": { json: { excludeSkills: ["setup"] } } });
    assert.deepEqual(await offered(sandbox.project()), []);
  });
});
