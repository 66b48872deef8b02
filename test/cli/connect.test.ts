import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { connectedClients, connectionsFile } from "../../src/core/clients/connections";
import { DIALECTS } from "../../src/core/hooks/dialects/all";
import { Project } from "../../src/core/project/project";
import { connectClients, reviewScripts } from "../../src/operations/clients/connect";
import { renewRegistrations } from "../../src/operations/clients/registration";
import { listApprovals } from "../../src/operations/scripts/approvals";
import { createHarbour, homeFiles, script } from "../support/hooks";
import { checkout, person } from "../support/sandbox";

const EVERY = DIALECTS.map(({ id }) => id).join(",");
const THEIRS = { matcher: "Bash", hooks: [{ type: "command", command: "my-own-check" }] };
const SETTINGS = {
  "~/.claude/settings.json": `\ufeff{\r\n\t"hooks": {"PreToolUse": [${JSON.stringify(THEIRS)}]}\r\n}`,
  "~/.codex/config.toml": '# Mine.\nmodel   = "big"\n',
  "~/.gemini/settings.json": '// Mine.\n{"theme": "dark",}\n',
  "~/.cursor/hooks.json": '{"version":1}',
};

const jsonAt = (sandbox, path) => JSON.parse(readFileSync(sandbox.path(path), "utf8").replace("\ufeff", ""));
const connect = (sandbox, client, ...more) => sandbox.cli(["connect", "--client", client, "--yes", ...more]);
const stateOf = async (sandbox, client) =>
  (await sandbox.cli(["connect", "--status", "--client", client, "--json"])).json.clients[0];
const approved = async (sandbox) =>
  (await listApprovals.run(sandbox.project(), {}, person))
    .filter(({ approvedAt }) => approvedAt)
    .map(({ name }) => name);

/** Runs the registered hook through the shell, as a client does, for a command that starts a denied script. */
function fire(sandbox, file) {
  const [{ command }] = jsonAt(sandbox, file).hooks.PreToolUse.at(-1).hooks;
  const event = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: script("flares") } };
  const shell = process.platform === "win32" ? "powershell" : true;
  const options = { shell, cwd: sandbox.folder, env: { PATH: sandbox.env.PATH, HOME: sandbox.home } };
  return spawnSync(command, { ...options, input: JSON.stringify(event), encoding: "utf8" });
}

describe("connect", () => {
  it("shows what will change, and changes nothing without consent", async () => {
    const sandbox = await createHarbour(SETTINGS);
    const before = homeFiles(sandbox);
    const { code, stderr } = await sandbox.cli(["connect"]);
    assert.equal(code, 2);
    assert.match(stderr, /Gemini CLI: add the MCP server and the hooks \(~.\.gemini.settings\.json\)[^]*not approved/);
    assert.match((await sandbox.cli(["connect", "--dry-run"])).stdout, /Codex: would be connected/);
    assert.deepEqual([homeFiles(sandbox), connectedClients(sandbox.host)], [before, []]);
  });

  it("connects every client once, approves no script, and is undone byte for byte", async () => {
    const sandbox = await createHarbour(SETTINGS);
    const before = homeFiles(sandbox);
    const { code, json } = await connect(sandbox, EVERY, "--json");
    assert.deepEqual([code, json.unapproved, await approved(sandbox)], [0, 1, ["tides__fail", "tides__run"]]);
    assert.deepEqual(jsonAt(sandbox, "~/.claude/settings.json").hooks.PreToolUse[0], THEIRS);
    const connected = homeFiles(sandbox);
    const again = (await connect(sandbox, EVERY, "--json")).json.clients;
    assert.ok(again.every(({ outcome }) => outcome === "unchanged"));
    assert.deepEqual(homeFiles(sandbox), connected);
    assert.equal((await sandbox.cli(["disconnect", "--yes"])).code, 0);
    assert.deepEqual([homeFiles(sandbox), connectedClients(sandbox.host)], [before, []]);
  });

  it("keeps a server that was registered before, and what the user has added since", async () => {
    const sandbox = await createHarbour();
    await sandbox.cli(["mcp", "add", "--clients", "claude-code"]);
    await connect(sandbox, "claude-code,cursor");
    const settings = jsonAt(sandbox, "~/.claude/settings.json");
    settings.hooks.PreToolUse[0].hooks.push(...THEIRS.hooks);
    sandbox.write({ "~/.claude/settings.json": { json: { ...settings, theme: "dark" } } });
    await sandbox.cli(["disconnect", "--yes"]);
    const { hooks, theme } = jsonAt(sandbox, "~/.claude/settings.json");
    assert.deepEqual([Object.keys(hooks), hooks.PreToolUse[0].hooks, theme], [["PreToolUse"], THEIRS.hooks, "dark"]);
    assert.ok(jsonAt(sandbox, "~/.claude.json").mcpServers.skilldeck);
    assert.ok(!existsSync(sandbox.path("~/.cursor")));
  });

  it("names only VS Code when it alone was connected, although its hooks are in Copilot CLI's folder", async () => {
    const sandbox = await createHarbour();
    await connect(sandbox, "vscode");
    const { json } = await sandbox.cli(["disconnect", "--yes", "--json"]);
    assert.deepEqual(
      json.clients.map(({ client }) => client),
      ["vscode"],
    );
    assert.ok(!existsSync(sandbox.path("~/.copilot/hooks/skilldeck.json")));
  });

  it("keeps the file that Copilot CLI and VS Code share until both are disconnected", async () => {
    const sandbox = await createHarbour();
    await connect(sandbox, "copilot,vscode");
    await sandbox.cli(["disconnect", "--client", "copilot", "--yes"]);
    assert.equal((await stateOf(sandbox, "vscode")).state, "waiting");
    await sandbox.cli(["disconnect", "--client", "vscode", "--yes"]);
    assert.ok(!existsSync(sandbox.path("~/.copilot/hooks/skilldeck.json")));
  });

  it("leaves a client whose file does not parse or is not its own untouched, and connects the others", async () => {
    const broken = { "~/.claude/settings.json": '{\n"hooks": ', "~/.cline/plugins/skilldeck.js": "// Mine.\n" };
    const sandbox = await createHarbour(broken);
    const { code, stdout } = await connect(sandbox, "claude-code,cline,gemini");
    assert.equal(code, 1);
    assert.match(stdout, /settings\.json:2: not valid JSON[^]*did not write[^]*Gemini CLI: connected/);
    assert.ok(!existsSync(sandbox.path("~/.claude.json")));
    assert.deepEqual(
      connectedClients(sandbox.host).map(({ id }) => id),
      ["gemini"],
    );
  });

  it("approves the existing scripts in one review, which only a person can answer", async () => {
    const sandbox = await createHarbour();
    assert.notEqual((await sandbox.cli(["connect", "--review"])).code, 0);
    const questions = [];
    await reviewScripts.run(
      sandbox.project(),
      {},
      { surface: "cli", confirm: async (asked) => questions.push(asked) > 0 },
    );
    assert.deepEqual(
      questions.map(({ title, inPerson }) => [title, inPerson]),
      [["Approve 1 script of 1 installed skill?", true]],
    );
    assert.deepEqual(await approved(sandbox), ["knots__run", "tides__fail", "tides__run"]);
  });

  it("can choose recording only", async () => {
    const sandbox = await createHarbour();
    assert.equal((await connect(sandbox, "codex", "--record-only", "--json")).json.scripts, "record");
    const { hooks, tools } = jsonAt(sandbox, "~/.skilldeck/config.json");
    assert.deepEqual([hooks, tools], [{ scripts: "record" }, { deny: ["flares__*"] }]);
  });

  it("says whether hooks fire, and what is left to do", async () => {
    const sandbox = await createHarbour();
    assert.equal((await stateOf(sandbox, "codex")).state, "not-connected");
    await connect(sandbox, "codex,claude-code");
    const doctor = async () =>
      (await sandbox.cli(["doctor", "--json"])).json.checks.find(({ check }) => check === "hooks");
    assert.match((await doctor()).items.join(), /Codex skips a hook until you trust it/);
    assert.match(fire(sandbox, "~/.codex/hooks.json").stdout, /"deny"/);
    assert.match((await doctor()).detail, /hooks run in Codex\. No hook has been called yet by Claude Code/);
    const settings = jsonAt(sandbox, "~/.claude/settings.json");
    sandbox.write({ "~/.claude/settings.json": { json: { ...settings, disableAllHooks: true } } });
    assert.match((await stateOf(sandbox, "claude-code")).todo[0], /disableAllHooks/);
    rmSync(sandbox.path("~/.codex/hooks.json"));
    assert.equal((await stateOf(sandbox, "codex")).state, "broken");
  });

  it("works from a state folder with odd characters in its name", async () => {
    const sandbox = await createHarbour({ "skilldeck.json": { json: { tools: { deny: ["flares__*"] } } } });
    const env = { SKILLDECK_HOME: sandbox.path("~/it's $HOME `é`") };
    await sandbox.cli(["connect", "--client", "codex", "--yes"], { env });
    assert.match(fire(sandbox, "~/.codex/hooks.json").stdout, /"deny"/);
    await sandbox.cli(["disconnect", "--yes"], { env });
    assert.ok(!existsSync(sandbox.path("~/.codex")));
  });

  it("survives the extension's removal, and never fails a command once all of Skilldeck is gone", async () => {
    const sandbox = await createHarbour();
    const installFolder = join(sandbox.root, "skilldeck-0.2.0");
    for (const part of ["dist", "skill"])
      cpSync(join(checkout, part), join(installFolder, part), {
        recursive: true,
        filter: (path) => !path.endsWith(".cache"),
      });
    await connectClients.run(
      new Project({ ...sandbox.host, installFolder }, sandbox.folder),
      { clients: ["copilot"] },
      person,
    );
    rmSync(installFolder, { recursive: true });
    assert.match(fire(sandbox, "~/.copilot/hooks/skilldeck.json").stdout, /"deny"/);
    rmSync(sandbox.path("~/.skilldeck"), { recursive: true });
    const { status, stdout } = fire(sandbox, "~/.copilot/hooks/skilldeck.json");
    assert.deepEqual([status, stdout], [0, ""]);
    await sandbox.cli(["disconnect", "--yes"]);
    assert.ok(!existsSync(sandbox.path("~/.copilot/hooks/skilldeck.json")));
  });

  it("renews hooks whose program an update has moved, when the editor starts", async () => {
    const sandbox = await createHarbour();
    await connect(sandbox, "codex");
    const text = readFileSync(sandbox.path("~/.codex/hooks.json"), "utf8");
    const gone = join(sandbox.root, "old-node");
    sandbox.write({ "~/.codex/hooks.json": text.replaceAll(process.execPath, gone) });
    await connectionsFile(sandbox.host).update(({ clients }) => (clients.codex.program = gone));
    assert.match((await stateOf(sandbox, "codex")).todo[0], /old-node, which is gone/);
    await renewRegistrations.run(sandbox.project(), {}, person);
    assert.equal(readFileSync(sandbox.path("~/.codex/hooks.json"), "utf8"), text);
  });
});
