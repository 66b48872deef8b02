import assert from "node:assert/strict";
import { existsSync, lstatSync, mkdirSync, renameSync } from "node:fs";
import { connectionsFile } from "../../src/core/clients/connections";
import { clientsThatCannotSee, makeVisible } from "../../src/core/clients/visibility";
import { findClient } from "../../src/core/known-clients/choose";
import { Project } from "../../src/core/project/project";
import { addRegistrations, removeRegistrations } from "../../src/operations/clients/registration";
import { switchInClients } from "../../src/operations/clients/switches";
import { fixForClient, whySkill } from "../../src/operations/clients/why";
import { clientsCheck } from "../../src/operations/doctor/client-checks";
import { listSkills, switchSkills } from "../../src/operations/skills/skills";
import { clientSandbox, snapshot } from "../support/clients";
import { person, skill } from "../support/sandbox";

const run = (operation, sandbox, input = {}) => operation.run(sandbox.project(), input, person);
const statuses = async (sandbox, name, clients) =>
  (await run(whySkill, sandbox, { name, clients })).clients.map(({ status }) => status);
const menu = skill("menu", "Plans weekly menus.");
const rooms = skill("rooms", "Books rooms.", { root: "~/.agents/skills" });

async function connected(ids, files) {
  const sandbox = clientSandbox(files);
  await connectionsFile(sandbox.host).update(({ clients }) => {
    for (const id of ids) clients[id] = { since: "2026-01-01T00:00:00.000Z", addedServer: false, madeFolders: [] };
  });
  return sandbox;
}

describe("Skilldeck's own switch, once clients are connected", () => {
  const ids = ["claude-code", "codex", "opencode", "cline"];
  const files = { ...rooms, "~/.claude/skills": { link: "../.agents/skills" }, "~/.codex/config.toml": "# mine\n" };
  const turn = (sandbox, enabled, more = {}) => run(switchSkills, sandbox, { names: ["rooms"], enabled, ...more });

  it("sets their switches too, and takes them back to the byte", async () => {
    const sandbox = await connected(ids, files);
    const before = snapshot(sandbox);
    await turn(sandbox, false, { everywhere: true, dryRun: true });
    assert.deepEqual(snapshot(sandbox), before);
    await turn(sandbox, false, { everywhere: true });
    assert.deepEqual(await statuses(sandbox, "rooms", [...ids, "copilot"]), ["off", "off", "off", "off", "loads"]);
    await turn(sandbox, true, { everywhere: true });
    assert.deepEqual(snapshot(sandbox), before);
  });

  it("never goes beyond this project, and says where that leaves the skill on", async () => {
    const sandbox = await connected([...ids, "cursor"], { ...files, ...menu });
    const inHome = () => Object.entries(snapshot(sandbox)).filter(([path]) => path.startsWith("home"));
    const before = inHome();
    const { clients, next_steps } = await turn(sandbox, false);
    assert.deepEqual(
      clients.map(({ client, outcome }) => `${client} ${outcome}`),
      ["claude-code changed", "codex unsupported", "opencode changed", "cline unsupported", "cursor unsupported"],
    );
    assert.deepEqual(next_steps[0].input, { names: ["rooms"], clients: ["codex"], enabled: false, everywhere: true });
    await turn(sandbox, false, { names: ["menu"] });
    assert.deepEqual(inHome(), before);
  });

  it("takes back a switch in a project that the client does not trust yet", async () => {
    const sandbox = await connected(["copilot", "gemini"], files);
    const before = snapshot(sandbox);
    await turn(sandbox, false);
    assert.match(sandbox.read(".gemini/settings.json"), /rooms/);
    await turn(sandbox, true);
    assert.deepEqual(snapshot(sandbox), before);
  });

  it("is the one that why offers as the way back", async () => {
    const sandbox = await connected(["claude-code"], files);
    await turn(sandbox, false);
    const { clients } = await run(whySkill, sandbox, { name: "rooms", clients: ["claude-code"] });
    assert.equal(clients[0].next_steps[0].operation, "switchSkills");
    await run(fixForClient, sandbox, { name: "rooms", client: "claude-code" });
    const after = await run(whySkill, sandbox, { name: "rooms", clients: ["claude-code"] });
    assert.deepEqual([after.enabled, after.clients[0].status], [true, "loads"]);
  });

  it("makes and removes no link", async () => {
    const sandbox = await connected(["claude-code"], menu);
    await turn(sandbox, true, { names: ["menu"] });
    assert.deepEqual(await statuses(sandbox, "menu", ["claude-code"]), ["not-found"]);
    await makeVisible(sandbox.project(), ["menu"], [findClient("claude-code")]);
    for (const [enabled, status] of [
      [false, "off"],
      [true, "loads"],
    ]) {
      await turn(sandbox, enabled, { names: ["menu"] });
      assert.deepEqual(await statuses(sandbox, "menu", ["claude-code"]), [status]);
    }
  });

  it("is set even if a client's settings are broken", async () => {
    const sandbox = await connected(["claude-code"], { ...files, ".claude/settings.local.json": "{ oops" });
    assert.equal((await turn(sandbox, false)).clients[0].outcome, "failed");
    assert.equal((await run(listSkills, sandbox))[0].enabled, false);
  });
});

describe("making skills visible to a client", () => {
  const installed = { "~/.claude/settings.json": "{}", "~/.codex/config.toml": "", "~/.gemini/settings.json": "{}" };

  it("says which installed clients cannot see them, and links each in its own scope", async () => {
    const sandbox = clientSandbox({ ...menu, ...rooms, ...installed });
    const unseen = async () =>
      (await clientsThatCannotSee(sandbox.project(), ["menu", "rooms"], person)).flatMap(({ client, skills }) =>
        skills.map(({ name, linkable }) => `${client} ${name} ${linkable}`),
      );
    assert.deepEqual(await unseen(), ["claude-code menu true", "claude-code rooms true", "gemini menu false"]);
    const outcomes = await makeVisible(sandbox.project(), ["menu", "rooms"], ["claude-code", "codex"].map(findClient));
    assert.deepEqual(
      outcomes.map(({ changes }) => changes.map(({ path }) => path)),
      [[sandbox.path(".claude/skills/menu"), sandbox.path("~/.claude/skills/rooms")], []],
    );
    assert.deepEqual(await unseen(), ["gemini menu false"]);
  });

  it("makes a global link that holds in another home, and replaces one from another home", async () => {
    const sandbox = clientSandbox({ ...rooms, "~/.claude/skills/rooms": { link: "/elsewhere/.agents/skills/rooms" } });
    await run(switchInClients, sandbox, {
      names: ["rooms"],
      clients: ["claude-code"],
      enabled: true,
      everywhere: true,
    });
    renameSync(sandbox.home, sandbox.path("../other"));
    assert.equal(existsSync(sandbox.path("../other/.claude/skills/rooms/SKILL.md")), process.platform !== "win32");
  });

  it("suggests the client that a mistyped id is nearest to", () => {
    assert.throws(() => findClient("cluade"), /mean "claude-code"/);
    assert.throws(() => findClient("gem"), /mean "gemini"/);
  });

  it("links a whole library, except for what is off, and past a place that is taken", async () => {
    const sandbox = clientSandbox({
      ...menu,
      ...rooms,
      ...skill("art", "Draws."),
      ...skill("maps", "Maps."),
      ".claude/skills/art": "mine",
    });
    await run(switchSkills, sandbox, { names: ["maps"], enabled: false });
    const enableAll = async (everywhere) =>
      (await run(switchInClients, sandbox, { all: true, clients: ["claude-code"], enabled: true, everywhere }))
        .clients[0];
    assert.deepEqual((await enableAll(true)).changes, [{ kind: "link", path: sandbox.path("~/.claude/skills/rooms") }]);
    const { outcome, changes, notes } = await enableAll(false);
    assert.deepEqual([outcome, changes], ["failed", [{ kind: "link", path: sandbox.path(".claude/skills/menu") }]]);
    assert.match(notes[0], /art is something else already/);
  });

  it("is Doctor's advice for a client that finds none and is not connected", async () => {
    const files = { ...rooms, ...installed, ...skill("skilldeck", "Teaches.", { root: "~/.claude/skills" }) };
    const { ok, warning, items, next_steps } = await clientsCheck(clientSandbox(files).project(), person);
    assert.deepEqual([ok, warning, items.length], [true, true, 1]);
    assert.deepEqual(next_steps[0].input, { all: true, clients: ["claude-code"], enabled: true, everywhere: true });
    assert.equal((await clientsCheck((await connected(["claude-code"], files)).project(), person)).warning, undefined);
  });
});

describe("clients' settings in other places", () => {
  it("follows OPENCODE_CONFIG_DIR, which adds to the usual folder and overrides the project", async () => {
    const sandbox = clientSandbox({
      ...skill("menu", "Plans.", { root: "~/work/skills" }),
      ...skill("rooms", "Books.", { root: "~/.config/opencode/skills" }),
      "~/work/opencode.json": '{"permission":{"skill":{"menu":"deny"}}}',
      "opencode.json": '{"permission":{"skill":{"menu":"allow"}}}',
    });
    sandbox.env.OPENCODE_CONFIG_DIR = sandbox.path("~/work");
    assert.deepEqual(
      [await statuses(sandbox, "menu", ["opencode"]), await statuses(sandbox, "rooms", ["opencode"])],
      [["off"], ["loads"]],
    );
    await run(addRegistrations, sandbox, { clients: ["opencode"] });
    assert.ok(JSON.parse(sandbox.read("~/work/opencode.json")).mcp.skilldeck);
    assert.ok(!existsSync(sandbox.path("~/.config/opencode/opencode.json")));
  });

  it("writes through a link whose file does not exist yet, and never removes the link", async () => {
    const sandbox = clientSandbox({ "~/.codex/config.toml": { link: "../dot/config.toml" } });
    const add = () => run(addRegistrations, sandbox, { clients: ["codex"] });
    assert.match(JSON.stringify(await add()), /dot, which does not exist/);
    mkdirSync(sandbox.path("~/dot"));
    await add();
    assert.match(sandbox.read("~/dot/config.toml"), /mcp_servers\.skilldeck/);
    await run(removeRegistrations, sandbox, { clients: ["codex"] });
    assert.ok(lstatSync(sandbox.path("~/.codex/config.toml")).isSymbolicLink());
    assert.equal(sandbox.read("~/dot/config.toml").trim(), "");
  });

  it("does not follow such a link out of a project", async () => {
    const sandbox = clientSandbox({
      ...skill("menu", "Plans.", { root: ".claude/skills" }),
      ".claude/settings.local.json": { link: "../../home/new.json" },
    });
    await assert.rejects(run(switchInClients, sandbox, { names: ["menu"], clients: ["claude-code"], enabled: false }), {
      code: "outside-link",
    });
    assert.ok(!existsSync(sandbox.path("~/new.json")));
  });

  const usual = "~/AppData/Roaming/Claude/claude_desktop_config.json";
  const msix = "~/AppData/Local/Packages/Claude_pzs8sxrjxfjjc";
  const packaged = `${msix}/LocalCache/Roaming/Claude/claude_desktop_config.json`;
  for (const [state, files, expected] of [
    ["is no package", { [usual]: "{}" }, usual],
    ["is a new package", { [`${msix}/LocalCache/x`]: "" }, packaged],
    ["is a package with a file of its own", { [usual]: "{}", [packaged]: "{}" }, packaged],
    ["is a package that still reads the usual file", { [usual]: "{}", [`${msix}/LocalCache/x`]: "" }, usual],
  ]) {
    it(`registers with Claude Desktop on Windows where it ${state}`, async () => {
      const sandbox = clientSandbox(files);
      await addRegistrations.run(
        new Project({ ...sandbox.host, platform: "win32" }, sandbox.folder),
        { clients: ["claude-desktop"] },
        person,
      );
      assert.ok(JSON.parse(sandbox.read(expected)).mcpServers.skilldeck);
    });
  }
});
