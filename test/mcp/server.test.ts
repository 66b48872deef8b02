import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { ListRootsRequestSchema, ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { connectMcp } from "../support/mcp";
import { createSandbox, skill } from "../support/sandbox";

const library = {
  ...skill("tide-table", "Prints high and low tides.", {
    body: "Ask the harbour master.",
    files: { "references/ports.md": "Brest", ".env": "K=1" },
  }),
  ...skill("launch", "Launches the boat.", { body: "Untie it.", header: "disable-model-invocation: true\n" }),
};

describe("the MCP server", () => {
  let sandbox, client, call;
  before(async () => {
    sandbox = createSandbox(library);
    ({ client, call } = await connectMcp(sandbox));
  });
  after(() => client.close());

  it("shows the catalog up front, without skills that must be named", async () => {
    const { description } = (await client.listTools()).tools.find(({ name }) => name === "use_skill");
    assert.match(description, /- tide-table: Prints high and low tides\./);
    assert.doesNotMatch(
      description + (await call("use_skill")).text + (await call("use_skill", { name: "lunch" })).text,
      /launch/,
    );
    assert.doesNotMatch((await call("use_skill", { request: "launch the boat" })).text, /Untie/);
    assert.match((await call("use_skill", { request: "/launch the boat" })).text, /Untie/);
  });

  it("loads instructions by name or request, and then one file", async () => {
    for (const input of [{ name: "tide-table" }, { request: "when is low tide?" }]) {
      assert.match(
        (await call("use_skill", input)).text,
        /Ask the harbour master\.[^]*- references\/ports\.md\n<\/skill>/,
      );
    }
    assert.deepEqual(await call("read_skill_file", { name: "tide-table", path: "references/ports.md" }), {
      text: "Brest",
      isError: false,
    });
  });

  it("composes from `request` or `idea`, and runs Doctor without naming this machine's folders", async () => {
    for (const key of ["request", "idea"]) {
      assert.deepEqual(JSON.parse((await call("compose", { [key]: "low tides" })).text).execution.order, [
        "tide-table",
      ]);
    }
    const { text } = await call("doctor");
    assert.ok(JSON.parse(text).checks.some(({ check }) => check === "spec") && !text.includes(sandbox.root));
  });

  it("marks each failure, and says what to do", async () => {
    for (const [tool, input, message] of [
      ["use_skill", { name: "tide-tabel" }, /nearest: tide-table/],
      ["use_skill", { name: 7 }, /^"name" must be text/],
      ["compose", {}, /describe the task/i],
      ["read_skill_file", { name: "tide-table", path: "../launch/SKILL.md" }, /leaves the folder/],
      ["read_skill_file", { name: "tide-table", path: ".env" }, /never served/],
      ["approve", {}, /no tool "approve"/],
    ]) {
      const { text, isError } = await call(tool, input);
      assert.ok(isError, text);
      assert.match(text, message);
    }
  });

  it("announces a new skill, and refuses one that the person has turned off", async () => {
    await client.listTools();
    await new Promise((resolve) => {
      client.setNotificationHandler(ToolListChangedNotificationSchema, resolve);
      sandbox.write(skill("knots", "Ties knots."));
    });
    assert.equal((await call("use_skill", { name: "knots" })).isError, false);
    await sandbox.cli(["disable", "knots"]);
    for (const tool of ["use_skill", "read_skill_file"])
      assert.match((await call(tool, { name: "knots", path: "SKILL.md" })).text, /is disabled/);
  });
});

describe("the MCP server's projects", () => {
  it("come from --root, or from the client when it starts in the home folder", async () => {
    const sandbox = createSandbox(library);
    const roots = [{ uri: pathToFileURL(sandbox.folder).href }];
    for (const options of [
      { args: ["--root", sandbox.home, "--root", sandbox.folder] },
      {
        capabilities: { roots: {} },
        prepare: (client) => client.setRequestHandler(ListRootsRequestSchema, () => ({ roots })),
      },
    ]) {
      const { client, call } = await connectMcp(sandbox, { cwd: sandbox.home, ...options });
      assert.match(
        (await call("use_skill", { name: "tide-table" }).finally(() => client.close())).text,
        /harbour master/,
      );
    }
  });
});

describe("the MCP server's process", () => {
  it("answers what it was sent, and ends with its input", async () => {
    const clientInfo = { name: "test", version: "1" };
    const input = [
      { id: 1, method: "initialize", params: { protocolVersion: "2024-11-05", capabilities: {}, clientInfo } },
      { id: 2, method: "tools/call", params: { name: "doctor", arguments: {} } },
      { id: 3, method: "tools/list" },
    ].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const { code, stdout } = await createSandbox(library).cli(["mcp", "--without", "compose"], {
      input: input.join(""),
    });
    const answers = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .sort((left, right) => left.id - right.id);
    assert.deepEqual([code, answers.map(({ id }) => id), answers[1].result.isError], [0, [1, 2, 3], undefined]);
    assert.ok(!answers[2].result.tools.some(({ name }) => name === "compose"));
  });
});

describe("the MCP server with --all-tools", () => {
  it("answers to each of parasite-skill's other names, adds no folder, writes no page and names no path", async () => {
    const sandbox = createSandbox({
      ...library,
      ...skill("stranger", "Prints tides.", { root: "../outside" }),
      ".agents/skills/tide-table/scripts/a.py": "print(1)",
    });
    const { client, call } = await connectMcp(sandbox, { args: ["--all-tools"] });
    try {
      for (const [name, input, expected] of [
        ["scan", {}, /"total":2/],
        ["validate", {}, /"issues":\[\]/],
        ["route", { idea: "low tides" }, /"scores":\[\["tide-table"/],
        ["plan", { request: "low tides" }, /1\. tide-table/],
        ["sets", { apply: "docs" }, /"members":\[\]/],
        ["refs", { per_skill: true }, /tide-table/],
        ["wikis", {}, /Skills/],
        ["graph", { format: "dot" }, /digraph[^]*tide-table/],
        ["export", { public: false }, /"public":true/],
        ["list_installs", {}, /"copies":\[\]/],
        ["skill_tools_docs", {}, /tide-table__a/],
        ["skill_tools_ledger", { stats: true }, /"total"/],
      ]) {
        const { text, isError } = await call(name, { ...input, dirs: sandbox.path("../outside") });
        assert.match(text, expected, name);
        assert.ok(!isError && !text.includes(sandbox.root) && !text.includes("stranger"), `${name}: ${text}`);
      }
      assert.equal((await call("llm", { request: "low tides" })).isError, true);
      assert.deepEqual(
        readdirSync(sandbox.path("~/.skilldeck")).filter((name) => /refs|wikis|ecosystem|plan|tools\.md/i.test(name)),
        [],
      );
    } finally {
      await client.close();
    }
  });
});
