import assert from "node:assert/strict";
import { accessSync } from "node:fs";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { eventually } from "../support/eventually";
import { connectMcp } from "../support/mcp";
import { withScripts } from "../support/scripts";

describe("skill_tools_run over MCP", () => {
  let client;
  afterEach(() => client.close());

  it("asks the person through the client, and runs only on a yes", async () => {
    const demo = withScripts({ "count.sh": 'wc -l < "$1"' }, { files: { "data.txt": "a\nb\n" } });
    const answers = [
      { action: "decline" },
      { action: "accept", content: { approve: false } },
      { action: "accept", content: { approve: true } },
    ];
    const connection = await connectMcp(demo, {
      capabilities: { elicitation: { form: {} } },
      prepare: (asking) => asking.setRequestHandler(ElicitRequestSchema, () => answers.shift()),
    });
    ({ client } = connection);
    const outcomes = [];
    for (let turn = 0; turn < 4; turn++) {
      const { text, isError } = await connection.call("skill_tools_run", { name: "demo__count", args: "data.txt" });
      outcomes.push(isError ? JSON.parse(text).code : JSON.parse(text).stdout.trim());
    }
    assert.deepEqual(outcomes, ["not-approved", "not-approved", "2", "2"]);
  });

  it("asks nothing that is too long for a dialog, and refuses instead", async () => {
    const demo = withScripts({ "go.sh": "echo 1" });
    await demo.approve();
    const lines = Array.from({ length: 1000 }, (_, n) => `echo this is line ${n}`);
    demo.write({ ".agents/skills/demo/scripts/go.sh": lines.join("\n") });
    const connection = await connectMcp(demo, {
      capabilities: { elicitation: { form: {} } },
      prepare: (asking) =>
        asking.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { approve: true } })),
    });
    ({ client } = connection);
    const { text } = await connection.call("skill_tools_run", { name: "demo__go" });
    assert.equal(JSON.parse(text).code, "approval-changed");
  });

  it("follows an approval, an edit and a deny that come while it is running", async () => {
    const demo = withScripts({ "go.sh": "echo 1" });
    const connection = await connectMcp(demo);
    ({ client } = connection);
    const outcome = async () =>
      JSON.parse((await connection.call("skill_tools_run", { name: "demo__go" })).text).code ?? "ran";
    assert.equal(await outcome(), "not-approved");
    await demo.approve();
    assert.equal(await outcome(), "ran");
    demo.write({ ".agents/skills/demo/scripts/go.sh": "echo 2" });
    assert.equal(await outcome(), "approval-changed");
    demo.write({ "skilldeck.json": { json: { tools: { deny: ["*"] } } } });
    assert.equal(await outcome(), "denied");
  });

  it("stops the script when the client cancels the call", async () => {
    const demo = withScripts({ "go.sh": "touch started; sleep 600" });
    await demo.approve();
    ({ client } = await connectMcp(demo));
    const cancel = new AbortController();
    const call = client.callTool({ name: "skill_tools_run", arguments: { name: "demo__go" } }, undefined, {
      signal: cancel.signal,
    });
    await eventually(() => accessSync(demo.path("started")));
    cancel.abort();
    await assert.rejects(call);
    await eventually(() => assert.equal(demo.ledger()[0].outcome, "interrupted"));
  });
});
