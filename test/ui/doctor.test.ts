import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { startEditor } from "../support/editor";
import { createSandbox, skill, skillText } from "../support/sandbox";

const ROOT = ".agents/skills";

describe("the Doctor view and Problems", () => {
  let sandbox, editor;
  const row = (text) => editor.page.locator(".part.sidebar .monaco-list-row", { hasText: text }).first();
  const says = (text) => editor.page.locator(".part.sidebar .message", { hasText: text }).waitFor();

  before(async () => {
    sandbox = createSandbox({
      [`${ROOT}/mute/SKILL.md`]: "---\nname: mute\n---\nBody\n",
      [`${ROOT}/tides/SKILL.md`]: skillText("tides", "Predicts tides: high and low.").replaceAll('"', ""),
      ...skill("knots", "Ties knots."),
      [`~/${ROOT}/charts/SKILL.md`]: skillText("charts", "Reads charts: soundings.").replaceAll('"', ""),
    });
    editor = await startEditor(sandbox);
  });
  afterEach(function () {
    return editor.screenshot(this.currentTest.title);
  });
  after(() => editor?.close());

  it("Problems counts the skills that the Skills tab counts, with no file open", async () => {
    await editor.page.locator('[id="status.problems"]', { hasText: /^\s*2\s+0\s+1/ }).waitFor();
    await (await editor.openSidebar()).getByText("3 with problems").waitFor();
  });

  it("a finding opens its file, and the view follows the correction", async () => {
    await editor.runCommand("Skilldeck: Doctor");
    await says("1 check failed");
    assert.match(await row("Skill files").getAttribute("aria-label"), /^Failed: Skill files\. 1 skill cannot be used/);
    await row("The header has no description").click();
    await editor.page.locator(".view-line", { hasText: "name: mute" }).waitFor();
    sandbox.write({ [`${ROOT}/mute/SKILL.md`]: skillText("mute", "Keeps quiet.") });
    await says("All checks passed");
    await editor.page.getByRole("treeitem", { name: /^Warning: Skill files/ }).waitFor();
  });

  it("a next step makes the fix, and the finding goes", async () => {
    // The pointer still rests on a row, whose tooltip covers the rows below it.
    await editor.page.mouse.click(900, 600);
    await row("Fix Skills' Problems").click();
    await editor.answerDialog("Fix");
    await row("Skill files").waitFor({ state: "hidden" });
    assert.match(readFileSync(sandbox.path(`${ROOT}/tides/SKILL.md`), "utf8"), /"Predicts tides: high and low."/);
    await editor.page.locator('[id="status.problems"]', { hasText: /^\s*0\s+0/ }).waitFor();
  });

  it("closes, and gives its room back", async () => {
    await row("checks passed").hover();
    await editor.page.getByRole("button", { name: "Close Doctor" }).click();
    await row("checks passed").waitFor({ state: "hidden" });
  });
});
