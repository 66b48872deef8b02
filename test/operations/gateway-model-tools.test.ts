import assert from "node:assert/strict";
import { Workspace } from "../../src/core/project/workspace";
import { listToolsTool, runToolTool } from "../../src/model-tools/scripts";
import { toolsCheck } from "../../src/operations/doctor/tools-check";
import { person, skill } from "../support/sandbox";
import { declaring, ECHO, withScripts } from "../support/scripts";

function serve(demo, folders = [demo.folder]) {
  const workspace = new Workspace(demo.host, folders);
  return async (tool, input) => {
    const { text, isError = false } = await tool.call(workspace, input, { surface: "mcp" });
    return { isError, text, json: JSON.parse(text) };
  };
}

describe("skill_tools_run", () => {
  it("runs an approved tool in the folder that has it, and marks a failure", async () => {
    const header = declaring({ demo__named: { argsSchema: { properties: { n: { type: "integer" } } } } });
    const demo = withScripts(
      { "echo.sh": ECHO, "named.sh": ECHO, "fail.sh": "exit 4" },
      { header, files: { "../first/.git/x": "" } },
    );
    await demo.approve();
    const call = serve(demo, [demo.path("../first"), demo.folder]);
    assert.equal((await call(runToolTool, { name: "demo__echo", args: "'a b'" })).json.stdout, "[a b]\n");
    assert.equal((await call(runToolTool, { name: "demo__named", json_args: { n: 1 } })).json.stdout, "[n=1]\n");
    const failed = await call(runToolTool, { name: "demo__fail" });
    assert.deepEqual([failed.isError, failed.json.status], [true, 4]);
  });

  it("obeys the config's deny whatever the model allows, and names no path", async () => {
    const demo = withScripts(
      { "go.sh": "", "ok.sh": "" },
      { files: { "skilldeck.json": { json: { tools: { deny: ["*go"] } } } } },
    );
    await demo.approve();
    const { isError, json, text } = await serve(demo)(runToolTool, { name: "demo__go", allow: ["*"], deny: [] });
    assert.deepEqual([isError, json.ok, json.code, text.includes(demo.root)], [true, false, "denied", false]);
    assert.equal((await serve(demo)(runToolTool, { name: "demo__ok", deny: ["*"] })).json.code, "denied");
  });
});

describe("skill_tools_list", () => {
  it("shows only what a model may have, with its approval", async () => {
    const files = {
      "skilldeck.json": { json: { tools: { deny: ["*wipe"] }, excludeSkills: ["excluded"] } },
      ...skill("excluded", "No.", { files: { "scripts/a.sh": "" } }),
      ...skill("manual", "Asked for.", { header: "disable-model-invocation: true\n", files: { "scripts/a.sh": "" } }),
    };
    const demo = withScripts({ "go.sh": "# Mails ana@example.org", "wipe.sh": "" }, { files });
    await demo.approve();
    const { json } = await serve(demo)(listToolsTool, { allow: ["*"] });
    assert.deepEqual(
      json.map(({ name, approval, description }) => [name, approval, description]),
      [["demo__go", "approved", "Mails <email-redacted>"]],
    );
    assert.equal((await serve(demo)(listToolsTool, { skill: "manual" })).json[0].name, "manual__a");
  });
});

describe("Doctor's tools check", () => {
  it("names each tool that cannot start", async () => {
    assert.equal((await toolsCheck(withScripts({ "go.sh": "" }).opened, person)).ok, true);
    const { ok, items } = await toolsCheck(withScripts({ "go.sh": "true\r\n" }).opened, person);
    assert.deepEqual(
      [ok, items],
      [false, ["demo__go: scripts/go.sh has Windows line endings (CRLF). Save it with LF."]],
    );
  });
});
