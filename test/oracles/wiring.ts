import assert from "node:assert/strict";
import { createSandbox, skill } from "../support/sandbox";
import { talk } from "./agents";
import { loadedSkills, runClient } from "./real-clients";

/** Gemini CLI and OpenCode start the server to list it. The others only read their file. */
const MCP_LISTS = {
  gemini: [["mcp", "list"], /skilldeck: .*Connected/],
  opencode: [["mcp", "list"], /skilldeck.*connected/],
  "claude-code": [["mcp", "list"], /skilldeck: .*skilldeck\.cjs mcp/],
  codex: [["mcp", "list", "--json"], /skilldeck\.cjs/],
  copilot: [["mcp", "list"], /skilldeck/],
  cline: [["config", "mcp", "--json"], /skilldeck/],
};

const registrations = Object.entries(MCP_LISTS).map(([client, [args, expected]]) => ({
  name: `mcp ${client}`,
  async run() {
    const sandbox = createSandbox(skill("notes", "Takes notes."), { GEMINI_CLI_TRUST_WORKSPACE: "true" });
    assert.equal((await sandbox.cli(["mcp", "add", "--clients", client])).code, 0);
    // The checkout is out of the client's sight, as a removed extension would be.
    const { stdout, stderr } = await runClient(client, sandbox, args);
    assert.match(stdout + stderr, expected);
    return "registered";
  },
}));

const transcripts = ["copilot", "opencode"].map((client) => ({
  name: `trace ${client}`,
  async run() {
    const sandbox = createSandbox({ ...skill("used", "Is used."), ...skill("unused", "Is only listed.") });
    await talk(client, sandbox, "used");
    assert.deepEqual((await sandbox.cli(["trace", "--json"])).json.skills, [["used", 1]]);
    return "one use";
  },
}));

const typedInClaude = {
  name: "trace claude-code",
  async run() {
    const root = ".claude/skills";
    const sandbox = createSandbox({
      ...skill("used", "Is used.", { root }),
      ...skill("unused", "Is only listed.", { root }),
    });
    await runClient("claude-code", sandbox, ["-p", "/used"]);
    assert.deepEqual((await sandbox.cli(["trace", "--json"])).json.skills, [["used", 1]]);
    return "one use";
  },
};

const plugins = [
  ["claude-code", "install"],
  ["codex", "add"],
].map(([client, install]) => ({
  name: `plugins ${client}`,
  async run() {
    const entries = [{ name: "part", source: "./", strict: false, skills: ["./skills/wanted"] }];
    const sandbox = createSandbox({
      "market/.claude-plugin/marketplace.json": { json: { name: "shop", owner: { name: "test" }, plugins: entries } },
      ...skill("wanted", "In the plugin.", { root: "market/skills" }),
      ...skill("sibling", "Only in the marketplace.", { root: "market/skills" }),
      "~/.codex/config.toml": "",
    });
    await runClient(client, sandbox, ["plugin", "marketplace", "add", "./market"]);
    await runClient(client, sandbox, ["plugin", install, "part@shop"]);
    const names = async () =>
      (await loadedSkills[client](sandbox)).map(({ name }) => name).filter((name) => name.includes(":"));
    assert.deepEqual(await names(), ["part:wanted"]);
    const listed = (await sandbox.cli(["list", "--json"])).json.map(({ name, plugin }) => [name, plugin]);
    assert.deepEqual(listed, [["wanted", "part@shop"]]);
    assert.equal((await sandbox.cli(["why", "wanted", "--client", client, "--json"])).json.clients[0].loads, true);
    const { code } = await sandbox.cli(["disable", "wanted", "--client", client, "--global"]);
    assert.deepEqual(await names(), code === 0 ? [] : ["part:wanted"]);
    return "listed";
  },
}));

/** Whether the real clients take what Skilldeck registers, and Skilldeck what they write. */
export const WIRING = [...registrations, ...transcripts, typedInClaude, ...plugins];
