import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { startEditor } from "../support/editor";
import { startPackageIndex } from "../support/package-index";
import { createSandbox, skill, skillText } from "../support/sandbox";

const ROOT = ".agents/skills";

describe("the Doctor view and Problems", () => {
  let sandbox, editor, index;
  const row = (text) => editor.page.locator(".part.sidebar .monaco-list-row", { hasText: text }).first();
  const says = (text) => editor.page.locator(".part.sidebar .message", { hasText: text }).waitFor();

  before(async () => {
    sandbox = createSandbox({
      [`${ROOT}/mute/SKILL.md`]: "---\nname: mute\n---\nBody\n",
      [`${ROOT}/tides/SKILL.md`]: skillText("tides", "Predicts tides: high and low.").replaceAll('"', ""),
      ...skill("knots", "Ties knots."),
      [`~/${ROOT}/charts/SKILL.md`]: skillText("charts", "Reads charts: soundings.").replaceAll('"', ""),
    });
    index = await startPackageIndex();
    sandbox.env.npm_config_registry = index.url;
    editor = await startEditor(sandbox);
  });
  afterEach(function () {
    return editor.screenshot(this.currentTest.title);
  });
  after(() => Promise.all([editor?.close(), index?.close()]));

  it("Problems counts the skills that the Skills tab counts, with no file open", async () => {
    await editor.page.locator('[id="status.problems"]', { hasText: /^\s*2\s+0\s+1/ }).waitFor();
    await (await editor.openSidebar()).getByText("3 with problems").waitFor();
  });

  it("a finding opens its file, and the view follows the correction", async () => {
    await editor.runCommand("Skilldeck: Doctor");
    await says("1 check failed");
    assert.match(await row("Skill files").getAttribute("aria-label"), /^Failed: Skill files\. 3 skills have a broken/);
    await row("The header has no description").click();
    await editor.page.locator(".view-line", { hasText: "name: mute" }).waitFor();
    sandbox.write({ [`${ROOT}/mute/SKILL.md`]: skillText("mute", "Keeps quiet.") });
    await editor.page.getByRole("treeitem", { name: /^Failed: Skill files\. 2 skills/ }).waitFor();
  });

  it("a next step makes the fix, and the finding goes", async () => {
    // The pointer still rests on a row, whose tooltip covers the rows below it.
    await editor.page.mouse.click(900, 600);
    await row("Show Skills with Problems").click();
    await editor.sidebar.getByText("2 of 4 skills").waitFor();
    await editor.page.mouse.click(900, 600);
    await row("Fix Skills' Problems").click();
    await editor.answerDialog("Fix");
    await says("All checks passed");
    await row("Skill files").waitFor({ state: "hidden" });
    assert.match(readFileSync(sandbox.path(`${ROOT}/tides/SKILL.md`), "utf8"), /"Predicts tides: high and low."/);
    await editor.page.locator('[id="status.problems"]', { hasText: /^\s*0\s+0/ }).waitFor();
  });

  it("a finding's own button installs the packages that a skill lacks", async () => {
    sandbox.write(skill("pad", "Pads text.", { files: { "scripts/pad.js": 'const pad = require("tiny-js");\n' } }));
    await row("1 script lacks tiny-js").hover();
    await row("1 script lacks tiny-js").getByRole("button", { name: "Fix…" }).click();
    await editor.answer("Set Up pad", "tiny-js");
    await editor.answerDialog("Install");
    await editor.notification('"pad" is set up.');
    await row("1 script lacks tiny-js").waitFor({ state: "hidden" });
  });

  it("links the skills for a client that finds none, and says so in a sentence", async () => {
    sandbox.write({ "~/.claude/settings.json": "{}" });
    await editor.runCommand("Skilldeck: Doctor");
    await row("Link the Global Skills").click();
    await editor.notification("Changed the skills of Claude Code.");
    assert.ok(existsSync(sandbox.path("~/.claude/skills/charts/SKILL.md")));
    await editor.runCommand("Notifications: Clear All Notifications");
  });

  it("closes, and gives its room back", async () => {
    await row("checks passed").hover();
    await editor.page.getByRole("button", { name: "Close Doctor" }).click();
    await row("checks passed").waitFor({ state: "hidden" });
  });
});
