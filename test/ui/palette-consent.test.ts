import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { startEditor } from "../support/editor";
import { scriptModel } from "../support/editor-scripted-model";
import { eventually } from "../support/eventually";
import { createSandbox, skill } from "../support/sandbox";

const SCRIPT = 'require("node:fs").writeFileSync("stamped.txt", process.argv[2]);\nconsole.log("stamped");\n';

describe("a model's scripts, in a window that starts in Restricted Mode", () => {
  let sandbox, editor;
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

  before(async () => {
    sandbox = createSandbox({
      ...skill("log-book", "Stamps the ship's log with the time.", { files: { "scripts/stamp.js": SCRIPT } }),
      "skilldeck.json": { json: { tools: { env: ["SHIP_NAME"] } } },
    });
    editor = await startEditor(sandbox, { trusted: false, scriptedModel: true });
  });
  afterEach(function () {
    return editor.screenshot(this.currentTest.title);
  });
  after(() => editor?.close());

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
      await editor.dialog.waitFor();
      await editor.screenshot("consent");
      assert.match(await editor.answerDialog("Cancel"), /\+\/\/ altered/);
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
});
