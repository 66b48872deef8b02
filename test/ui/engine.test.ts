import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { startEditor } from "../support/editor";
import { eventually } from "../support/eventually";
import { createSandbox, skill } from "../support/sandbox";
import { installProbe } from "./probe";
import { sidebarOf } from "./sidebar-page";

const WAIT = "console.log(`waiting-${process.argv[2]}`);\nsetInterval(() => {}, 1000);\n";

/** A second extension in the same extension host. It can end the newest worker thread, and switch Skilldeck off. */
const PROBE = `let newest;
process.on("worker", (worker) => (newest = worker));
const { commands, workspace } = require("vscode");
exports.activate = () => {
  commands.registerCommand("probe.crash", () => newest.terminate());
  commands.registerCommand("probe.off", () => workspace.getConfiguration("skilldeck").update("enabled", false, true));
};`;

describe("the engine, in a real editor", () => {
  let sandbox, editor, sidebar;

  async function startScript(word) {
    sidebar = await sidebarOf(editor);
    await sidebar.showTab("Audit");
    await sidebar.open("waiter__wait");
    await sidebar.button("Run…").click();
    await editor.answer("all of your rights", word);
    await editor.page.locator(".part.panel .view-lines", { hasText: `waiting-${word}` }).waitFor();
  }

  const isRecorded = (word) =>
    eventually(() => {
      const lines = readFileSync(sandbox.path("~/.skilldeck/tool-runs.jsonl"), "utf8").trim().split("\n");
      const { args, outcome } = JSON.parse(lines.at(-1));
      assert.deepEqual([args, outcome], [word, "interrupted"]);
    });

  before(async () => {
    sandbox = createSandbox({
      ...skill("waiter", "Waits for ever.", { files: { "scripts/wait.js": WAIT } }),
      "~/.skilldeck/config.json": { json: { tools: { timeoutMs: 300_000 } } },
    });
    installProbe(sandbox.root, PROBE, ["crash", "off"]);
    editor = await startEditor(sandbox);
  });
  after(() => editor?.close());
  afterEach(async function () {
    if (this.currentTest.state === "failed") await editor.screenshot(this.currentTest.title);
  });

  it("reports the call that a crash cut short, and the view follows the disk again", async () => {
    await startScript("crash");
    await editor.runCommand("Probe: crash");
    await editor.notification("engine crashed before this was finished");
    await eventually(() => sidebar.showTab("Skills"));
    sandbox.write(skill("knots", "Explains how to tie sailing knots."));
    await sidebar.lists(["knots", "waiter"]);
  });

  it("ends and records a running script when the window is reloaded", async () => {
    await startScript("reload");
    await Promise.all([editor.page.waitForEvent("load"), editor.runCommand("Developer: Reload Window")]);
    await isRecorded("reload");
  });

  it("ends and records a running script when Skilldeck is switched off", async () => {
    await startScript("off");
    await editor.runCommand("Probe: off");
    await isRecorded("off");
  });
});
