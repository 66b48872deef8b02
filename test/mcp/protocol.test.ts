import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { ElicitRequestSchema, ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { lastingPath } from "../../src/core/clients/registration";
import { readSettings } from "../../src/core/settings/file";
import { MCP_TOOLS } from "../../src/model-tools/offered";
import { OLDER_TOOLS } from "../../src/model-tools/older";
import { inputSchemaOf } from "../../src/model-tools/tool";
import { addRegistrations } from "../../src/operations/clients/registration";
import { connectMcp } from "../support/mcp";
import { createSandbox, person, skill } from "../support/sandbox";

const TIDES = skill("tides", "Prints tide tables.", { body: "Ask the harbour.", files: { "scripts/run.js": "" } });

describe("the MCP server", () => {
  it("refuses a message of 11 MB by its id, and goes on", async () => {
    const params = { name: "find_skills", arguments: { id: 99, request: "x".repeat(11 * 1024 * 1024) } };
    const input = [
      { jsonrpc: "2.0", id: 1, method: "tools/call", params },
      { method: "tools/call", params, jsonrpc: "2.0", id: "last" },
      { jsonrpc: "2.0", id: 3, method: "tools/list" },
    ].map((message) => `${JSON.stringify(message)}\n`);
    const { code, stdout } = await createSandbox(TIDES).cli(["mcp"], { input: input.join("") });
    const answers = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    assert.deepEqual([code, answers.map(({ id }) => id)], [0, [1, "last", 3]]);
    assert.match(answers[1].error.message, /larger than 10,485,760 bytes/);
    assert.ok(answers[2].result.tools.length > 0);
  });

  it("asks for roots wherever it starts, and stays where it is if there are none", async () => {
    const sandbox = createSandbox({ ...TIDES, "../plugin/.git/HEAD": "" });
    for (const [cwd, roots] of [
      [sandbox.path("../plugin"), [{ uri: pathToFileURL(sandbox.folder).href }]],
      [sandbox.folder, [{ uri: pathToFileURL(sandbox.root).href }]],
      [sandbox.folder, []],
    ]) {
      const prepare = (client) => client.setRequestHandler(ListRootsRequestSchema, () => ({ roots }));
      const { client, call } = await connectMcp(sandbox, { cwd, capabilities: { roots: {} }, prepare });
      assert.match((await call("use_skill", { name: "tides" }).finally(() => client.close())).text, /Ask the harbour/);
    }
  });

  it("sends progress while it waits for the user's answer", async () => {
    let heard;
    const waiting = new Promise((resolve) => (heard = resolve));
    const { client } = await connectMcp(createSandbox(TIDES), {
      capabilities: { elicitation: { form: {} } },
      prepare: (one) => one.setRequestHandler(ElicitRequestSchema, () => waiting.then(() => ({ action: "decline" }))),
    });
    const counts = [];
    const onprogress = ({ progress, message }) => {
      counts.push(progress);
      if (message === "Waiting for the user's answer") heard();
    };
    const request = { name: "skill_tools_run", arguments: { name: "tides__run" } };
    await client.callTool(request, undefined, { onprogress }).finally(() => client.close());
    assert.deepEqual([counts[0], counts.at(-1)], [1, counts.length]);
  });

  it("has no schema with exclusiveMinimum", () => {
    for (const tool of [...MCP_TOOLS, ...OLDER_TOOLS])
      assert.doesNotMatch(JSON.stringify(inputSchemaOf(tool)), /exclusiveM/, tool.name);
  });
});

describe("the MCP server's entry", () => {
  it("has Codex pass on the variables of trusted configs, beside those that the user listed", async () => {
    const sandbox = createSandbox({
      "~/.skilldeck/config.json": { json: { tools: { env: ["TIDE_KEY"] } } },
      "skilldeck.json": { json: { tools: { env: ["UNTRUSTED"] } } },
    });
    const add = async () => {
      await addRegistrations.run(sandbox.project(), { clients: ["codex"] }, person);
      return readSettings(sandbox.path("~/.codex/config.toml")).mcp_servers.skilldeck.env_vars;
    };
    assert.deepEqual(await add(), ["TIDE_KEY"]);
    sandbox.write({ "~/.skilldeck/config.json": { json: { tools: { env: ["MOON_KEY"] } } } });
    assert.deepEqual(await add(), ["TIDE_KEY", "MOON_KEY"]);
  });

  it("names Homebrew's Node by the link that an upgrade keeps", () => {
    const { path } = createSandbox({
      "Cellar/node@22/22.1.0_1/bin/node": "",
      "opt/node@22": { link: "../Cellar/node@22/22.1.0_1" },
    });
    assert.equal(lastingPath(path("Cellar/node@22/22.1.0_1/bin/node")), path("opt/node@22/bin/node"));
    assert.equal(lastingPath(path("Cellar/unlinked/1/bin/node")), path("Cellar/unlinked/1/bin/node"));
  });
});
