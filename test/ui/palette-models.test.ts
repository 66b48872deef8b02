import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { startEditor } from "../support/editor";
import { scriptModel } from "../support/editor-scripted-model";
import { eventually } from "../support/eventually";
import { createSandbox, skill } from "../support/sandbox";

const SCRIPT = 'require("node:fs").writeFileSync("stamped.txt", process.argv[2]);\nconsole.log("stamped");\n';

describe("models and scripts, in a window that starts in Restricted Mode", () => {
  let server, sandbox, editor;
  const hasRun = () => existsSync(sandbox.path("stamped.txt"));

  /** Calls skill_tools_run as another extension would, does `meanwhile`, and returns what that extension got. */
  async function callFromChat(meanwhile) {
    rmSync(sandbox.path("stamped.txt"), { force: true });
    const { results } = scriptModel(sandbox.home, [
      { tool: "skill_tools_run", input: { name: "log-book__stamp", args: "noon" } },
    ]);
    await editor.runCommand("Scripted: Call a Tool");
    await meanwhile?.();
    return eventually(() => results()[0] ?? assert.fail("The tool has not answered."));
  }

  async function ask(model) {
    await editor.runCommand("Skilldeck: Ask with Skills");
    await editor.answer("Describe the task", "stamp the ship's log with the time");
    await editor.prompt("Which model?");
    await editor.pick(model);
  }

  const answerHas = (text) => editor.page.locator(".editor-instance .view-line", { hasText: text }).waitFor();

  before(async () => {
    server = createServer((request, response) => {
      response.setHeader("content-type", "text/event-stream");
      const content = `Sent ${request.headers.authorization?.length} characters of authorization.`;
      response.end(`data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\ndata: [DONE]\n\n`);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const settings = {
      "skilldeck.llm.endpoint": `http://127.0.0.1:${server.address().port}/v1`,
      "skilldeck.llm.model": "local",
    };
    sandbox = createSandbox({
      ...skill("log-book", "Stamps the ship's log with the time.", { files: { "scripts/stamp.js": SCRIPT } }),
      ...skill("knots", "Explains how to tie sailing knots.", { body: "Begin with a bowline." }),
      "skilldeck.json": {
        json: { tools: { env: ["SHIP_NAME"] }, agents: { mate: { desc: "Keeps the log.", skills: ["log-book"] } } },
      },
    });
    editor = await startEditor(sandbox, { trusted: false, scriptedModel: true, settings });
  });
  afterEach(function () {
    return editor.screenshot(this.currentTest.title);
  });
  after(() => Promise.all([editor?.close(), server.close()]));

  it("nothing runs in Restricted Mode, and nobody is asked", async () => {
    assert.match(await callFromChat(), /^failed: .*Restricted Mode/);
    assert.ok(!hasRun());
  });

  it("once the workspace is trusted, the person is asked, and Cancel runs nothing", async () => {
    await editor.runCommand("Workspaces: Manage Workspace Trust");
    await editor.page
      .locator(".workspace-trust-editor")
      .getByRole("button", { name: /^Trust\b(?! Parent)/ })
      .first()
      .click();
    await editor.page.locator(".statusbar-item", { hasText: "Restricted Mode" }).waitFor({ state: "hidden" });
    await editor.page.keyboard.press("Escape");
    const result = await callFromChat(async () => {
      assert.match(await editor.answerDialog("Cancel"), /Approve log-book__stamp\?[^]*with: noon/);
    });
    assert.match(result, /^failed: .*not approved/);
    assert.ok(!hasRun());
  });

  it("an approved script runs, and runs again with no question", async () => {
    assert.match(await callFromChat(() => editor.answerDialog("Approve and Run")), /"stdout":"stamped/);
    assert.equal(readFileSync(sandbox.path("stamped.txt"), "utf8"), "noon");
    assert.match(await callFromChat(), /"stdout":"stamped/);
  });

  it("after a change to the script the person is asked again, and sees the change", async () => {
    sandbox.write({ ".agents/skills/log-book/scripts/stamp.js": `${SCRIPT}// altered\n` });
    const result = await callFromChat(async () => {
      const question = await editor.panel("question");
      await editor.screenshot("consent");
      await question.getByRole("button", { name: "scripts/stamp.js" }).click();
      await editor.page.locator(".monaco-diff-editor").getByText("altered").waitFor();
      await editor.runCommand("View: Close Editor");
      assert.match(await editor.answerPanel("question", "Cancel"), /scripts\/stamp\.js\s+changed/);
    });
    assert.match(result, /has changed since it was approved/);
    assert.ok(!hasRun());
  });

  it("the ledger has each of those calls, as the chat's", async () => {
    const records = readFileSync(sandbox.path("~/.skilldeck/tool-runs.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    assert.deepEqual(
      records.map(({ caller, outcome }) => `${caller} ${outcome}`),
      ["chat refused", "chat refused", "chat ok", "chat ok", "chat refused"],
    );
  });

  it("Trust shows what the project's config would be able to do, and binds it", async () => {
    const isTrusted = () => sandbox.project().config().layers[0].trusted;
    await editor.runCommand("Skilldeck: Trust Project Config");
    assert.match(await editor.answerDialog("Trust"), /skilldeck\.json will apply in full[^]*SHIP_NAME/);
    await eventually(() => assert.ok(isTrusted()));
    await editor.runCommand("Skilldeck: Stop Trusting Project");
    await eventually(() => assert.ok(!isTrusted()));
  });

  it("Ask with Skills runs the tool loop on one of VS Code's models, through the gateway", async () => {
    const { requests } = scriptModel(sandbox.home, [
      { tool: "use_skill", input: { name: "knots" } },
      { tool: "log-book__stamp", input: { args: "dusk" } },
      { text: "The log is stamped." },
    ]);
    await ask("Scripted");
    await editor.answerDialog("Approve and Run");
    await answerHas("The log is stamped.");
    await answerHas("Skills: log-book. 2 tool calls.");
    const { messages, tools } = requests().at(-1);
    assert.deepEqual(tools, ["use_skill", "read_skill_file", "log-book__stamp"]);
    assert.match(messages.join("\n"), /calls use_skill[^]*Begin with a bowline[^]*calls log-book__stamp[^]*stamped/);
    assert.equal(readFileSync(sandbox.path("stamped.txt"), "utf8"), "dusk");
  });

  it("a model that fails is named, and one that stalls can be cancelled", async () => {
    scriptModel(sandbox.home, [{ error: "quota used up" }]);
    await ask("Scripted");
    await editor.notification(/Scripted gave no answer: .*quota used up/);
    const { requests } = scriptModel(sandbox.home, [{ stall: true }]);
    await ask("Scripted");
    await eventually(() => assert.equal(requests().length, 1));
    const progress = await editor.notification("Asking scripted");
    await progress.getByRole("button", { name: "Cancel" }).click();
    await progress.waitFor({ state: "hidden" });
  });

  it("an endpoint gets the key from secret storage", async () => {
    await editor.runCommand("Skilldeck: Set API Key");
    await editor.answer("The key of", "0123456789");
    await editor.notification("secret storage");
    await ask("local");
    await answerHas(`Sent ${"Bearer 0123456789".length} characters`);
    assert.doesNotMatch(readFileSync(editor.settingsFile, "utf8"), /0123456789/);
  });

  it("example requests are written only after the number of calls is stated", async () => {
    const { requests } = scriptModel(sandbox.home, [
      { text: '["my rope keeps slipping"]' },
      { text: '["note the hour"]' },
    ]);
    await editor.runCommand("Skilldeck: Write Example Requests");
    await editor.prompt("Which model?");
    await editor.pick("Scripted");
    await editor.dialog.waitFor();
    assert.equal(requests().length, 0);
    assert.match(await editor.answerDialog("Write"), /2 calls/);
    await editor.notification("Wrote example requests for 2 skills.");
    assert.match((await sandbox.cli(["examples", "list"])).stdout, /my rope keeps slipping/);
  });

  it("a profile with no model reports its plan, and says that nothing ran", async () => {
    rmSync(sandbox.path("stamped.txt"));
    await editor.runCommand("Skilldeck: Run a Profile");
    await editor.prompt("Which profile?");
    await editor.pick("mate");
    await editor.answer("Describe the task", "stamp the ship's log");
    await editor.prompt("Which model?");
    await editor.pick("No model");
    await editor.notification("mate: Nothing ran.");
    await editor.report.getByRole("heading", { name: "Plan", exact: true }).waitFor();
    assert.ok(!hasRun());
  });
});
