import assert from "node:assert/strict";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dialectOf } from "../../src/core/hooks/dialects/all";
import { assertHarbourRecords, createHarbour, homeFiles, loadsOf, prepare, PROMPT, script } from "../support/hooks";
import { checkout, skill } from "../support/sandbox";
import { AGENTS, converse } from "./agents";

const RECORD = join(checkout, "test", "fixtures", "recorded-hooks.json");

/** Settings as a user has them, with a layout that a careless edit would lose. */
const SETTINGS = {
  "claude-code": { "~/.claude/settings.json": '{\n\t"hooks": {"Stop": []},\n\t"theme":"dark"\n}' },
  codex: { "~/.codex/config.toml": '# Mine.\napproval_policy   = "never"\n' },
  copilot: { "~/.copilot/mcp-config.json": '{ "mcpServers": {} }\n' },
  gemini: {
    "~/.gemini/settings.json": '// Mine.\r\n{"security": {"auth": {"selectedType": "gemini-api-key"}}}\r\n',
  },
  opencode: { "~/.config/opencode/opencode.jsonc": '{"$schema": "https://opencode.ai/config.json"} // Mine.\n' },
  cline: { "~/.cline/data/settings/cline_mcp_settings.json": '{"mcpServers":{}}' },
};

/** Puts a program in the launcher's place that logs each event, and then passes it to the real one. */
function tapEvents(sandbox, log) {
  const [launcher, real] = ["skilldeck.cjs", "real.cjs"].map((name) => sandbox.path(`~/.skilldeck/server/${name}`));
  renameSync(launcher, real);
  writeFileSync(
    launcher,
    `if (process.argv[2] !== "hook") return require(${JSON.stringify(real)});
    const fs = require("node:fs");
    const input = fs.readFileSync(0, "utf8");
    fs.appendFileSync(${JSON.stringify(log)}, JSON.stringify(JSON.parse(input)) + "\\n");
    const args = [${JSON.stringify(real)}, ...process.argv.slice(2)];
    require("node:child_process").spawnSync(process.execPath, args, { input, stdio: ["pipe", 1, 2] });`,
  );
}

function record(client, sandbox, log) {
  const recorded = existsSync(RECORD) ? JSON.parse(readFileSync(RECORD, "utf8")) : {};
  const slug = sandbox.root.replace(/\W/g, "-");
  const lines = readFileSync(log, "utf8").replaceAll(sandbox.root, "<root>").replaceAll(slug, "root");
  recorded[client] = lines.trim().split("\n").map(JSON.parse);
  writeFileSync(RECORD, `${JSON.stringify(recorded, null, 1)}\n`);
}

const conversations = Object.entries(AGENTS).map(([client, { shell, load }]) => ({
  name: `hooks ${client}`,
  async run() {
    const sandbox = await createHarbour(SETTINGS[client]);
    const before = homeFiles(sandbox);
    assert.equal((await sandbox.cli(["connect", "--client", client, "--yes"])).code, 0);
    await prepare(sandbox, client);
    const log = join(sandbox.root, "events.jsonl");
    tapEvents(sandbox, log);

    // The checkout is out of the client's sight, as a removed extension would be.
    const commands = [script("flares"), script("knots"), script("tides"), script("tides", "fail"), "echo ahoy"];
    const requests = await converse(client, sandbox, PROMPT, [load("tides"), ...commands.map(shell)]);
    const [first, last] = [requests[0], requests.at(-1)].map((request) => JSON.stringify(request));
    if (process.argv.includes("--record")) record(client, sandbox, log);
    const offer = first.slice(first.indexOf("[Skilldeck]")).slice(0, 2000);
    assert.match(offer, /Skills: charts.*\[Skilldeck\] Before you start.*- tides: \W+Prints the tide table/);
    const ran = ["flares", "knots", "tides", "fail"].filter((name) => existsSync(sandbox.path(`${name}.ran`)));
    assert.deepEqual(ran, ["tides", "fail"]);
    assert.match(last, /tools approve knots/, "The model is not told how to get a script approved.");
    assert.equal(/lacks a package.*tides__fail/.test(last), dialectOf(client).remark !== undefined);
    assertHarbourRecords(sandbox, client);
    const [status] = (await sandbox.cli(["connect", "--status", "--client", client, "--json"])).json.clients;
    assert.equal(status.state, "firing");

    assert.equal((await sandbox.cli(["disconnect", "--yes"])).code, 0);
    const after = homeFiles(sandbox);
    for (const path of Object.keys(SETTINGS[client])) assert.equal(after[path.slice(2)], before[path.slice(2)]);
    // A client's own logs, transcripts and backups may mention the hook, and are not ours to change.
    const traces = Object.keys(after).filter(
      (path) => after[path]?.includes("skilldeck.cjs") && !/log|debug|\.jsonl$|\.claude\/backups\//.test(path),
    );
    assert.deepEqual(traces, []);
    return "offered, refused, ran, recorded, counted and disconnected";
  },
}));

async function connectedHarbour(client) {
  const sandbox = await createHarbour();
  await sandbox.cli(["connect", "--client", client, "--yes"]);
  await prepare(sandbox, client);
  return sandbox;
}

/** For each client: the turns that follow a first prompt, the last of which is the first prompt after compaction. */
const COMPACTING = {
  "claude-code": [
    ["/compact", "--continue"],
    [PROMPT, "--continue"],
  ],
  codex: [["-c", "model_auto_compact_token_limit=1", "resume", "--last", PROMPT]],
  copilot: [
    ["/compact", "--continue"],
    [PROMPT, "--continue"],
  ],
};

const compactions = Object.entries(COMPACTING).map(([client, turns]) => ({
  name: `hooks after compaction, ${client}`,
  async run() {
    const sandbox = await connectedHarbour(client);
    await converse(client, sandbox, PROMPT, []);
    // Only a new introduction can name a skill that was not there for the first one.
    sandbox.write(skill("buoys", "Lays buoys.", { root: "~/more-skills" }));
    await prepare(sandbox, client);
    let requests = [];
    for (const turn of turns) requests = await converse(client, sandbox, turn, []);
    assert.match(JSON.stringify(requests.at(-1)), /Skills: buoys, charts.*- tides: \W+Prints the tide table/);
    return "named and described again";
  },
}));

/** The others do not load a typed skill when they run without a terminal. */
const TYPING = {
  "claude-code": "/tides for Dover",
  codex: "$tides for Dover",
  opencode: ["--command", "tides", "Dover"],
};

const typedLoads = Object.entries(TYPING).map(([client, prompt]) => ({
  name: `hooks on a typed skill, ${client}`,
  async run() {
    const sandbox = await connectedHarbour(client);
    const [request] = await converse(client, sandbox, prompt, []);
    assert.match(JSON.stringify(request), /Do the work and report back/);
    assert.deepEqual(loadsOf(sandbox), ["tides"]);
    return "loaded and counted";
  },
}));

const lostSkilldeck = {
  name: "hooks without Skilldeck, copilot",
  async run() {
    const sandbox = await connectedHarbour("copilot");
    renameSync(sandbox.path("~/.skilldeck"), sandbox.path("~/elsewhere"));
    await converse("copilot", sandbox, PROMPT, [AGENTS.copilot.shell("touch plain.ran")]);
    assert.ok(existsSync(sandbox.path("plain.ran")), "Copilot denied an ordinary command.");
    return "commands still run";
  },
};

/** Whether the real clients call the hooks that `connect` registers, and do as they answer. */
export const HOOKS = [...conversations, ...compactions, ...typedLoads, lostSkilldeck];
