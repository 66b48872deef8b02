import assert from "node:assert/strict";
import * as vscode from "vscode";
import { CHAT_TOOLS, MCP_TOOLS } from "../../src/model-tools/offered";
import { eventually } from "../support/eventually";
import { skill } from "../support/sandbox";
import { callTool, toolNames, write } from "./window";

const PREFIX = "mcp_skilldeck_";

const servedTools = () => toolNames().flatMap((name) => (name.startsWith(PREFIX) ? name.slice(PREFIX.length) : []));
const setEnabled = (enabled) => vscode.workspace.getConfiguration("skilldeck").update("enabled", enabled, true);

async function startServer() {
  await eventually(async () => {
    await vscode.commands.executeCommand("workbench.mcp.startServer", "skilldeck.skilldeck/Skilldeck");
    assert.ok(servedTools().includes("doctor"), `The tools: ${toolNames()}`);
  });
}

describe("the MCP server that VS Code starts", () => {
  before(startServer);

  it("offers every tool that the chat does not have already", () => {
    const expected = MCP_TOOLS.filter((tool) => !CHAT_TOOLS.includes(tool)).map(({ name }) => name);
    assert.deepEqual(servedTools().sort(), expected.sort());
  });

  it("serves the window's folder, not its own working directory", async () => {
    write(skill("Badly_Named", "Has a name that the spec rejects."));
    await eventually(async () => {
      const { checks } = JSON.parse(await callTool(`${PREFIX}doctor`, {}));
      assert.match(checks.find(({ check }) => check === "spec").items.join("\n"), /Badly_Named/);
    });
  });
});

describe("the master switch", () => {
  after(() => setEnabled(undefined));

  it("takes the commands, the tools and the server away, and brings them back, with no reload", async () => {
    write(skill("soundings", "Reads depths from a nautical chart."));
    const { commands } = vscode.extensions.getExtension("skilldeck.skilldeck").packageJSON.contributes;
    const declared = commands.map(({ command }) => command).sort();
    const registered = async () => (await vscode.commands.getCommands()).filter((id) => declared.includes(id)).sort();

    await setEnabled(false);
    await eventually(async () => assert.deepEqual(await registered(), []));
    await eventually(() => assert.deepEqual(servedTools(), []));
    await assert.rejects(callTool("use_skill", { name: "soundings" }));

    await setEnabled(true);
    await eventually(async () => assert.deepEqual(await registered(), declared));
    await eventually(async () => assert.match(await callTool("use_skill", { name: "soundings" }), /Do the work/));
    await startServer();
  });
});
