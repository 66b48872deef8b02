import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { unzipSync } from "fflate";
import { startEditor } from "../support/editor";
import { scriptModel } from "../support/editor-scripted-model";
import { eventually } from "../support/eventually";
import { createSandbox, skill, skillText } from "../support/sandbox";

const QUERY = "predict the high and low tides for this harbour";
const SKILL_FILE = ".agents/skills/almanac/SKILL.md";
const DESCRIPTION = "Predicts high and low tides for a harbour. Use when planning a departure.";

describe("skills' tests in the Testing view", () => {
  let sandbox, editor;
  const row = (text) => editor.page.locator(".test-explorer .monaco-list-row", { hasText: text });
  const hasState = (text, state) => row(text).locator(`.codicon-testing-${state}-icon`).waitFor();

  before(async () => {
    const triggers = [
      { query: QUERY, should_trigger: true },
      { query: "how do I tie a bowline knot", should_trigger: false },
    ];
    sandbox = createSandbox({
      ...skill("almanac", DESCRIPTION, { files: { "evals/triggers.json": JSON.stringify(triggers, null, 2) } }),
      ...skill("knots", "Explains how to tie a sailing knot, such as a bowline. Use when asked about ropes."),
    });
    editor = await startEditor(sandbox, { scriptedModel: true });
  });
  afterEach(function () {
    return editor.screenshot(this.currentTest.title);
  });
  after(() => editor?.close());

  it("lists a suite, and passes it with no model", async () => {
    await editor.runCommand("Testing: Focus on Test Explorer View");
    await row("almanac").hover();
    await row("almanac").getByLabel("Run Test", { exact: true }).click();
    await hasState("almanac", "passed");
    await row(/almanac.*PASS/)
      .locator(".monaco-tl-twistie")
      .click();
    await hasState(QUERY, "passed");
    await hasState("bowline", "passed");
  });

  it("a weakened description turns its trigger test red, in place, and the verdict to REGRESSION", async () => {
    await editor.runCommand("Skilldeck: Make the Latest Test Run the Baseline");
    await editor.prompt("Search by name");
    await editor.pick("almanac");
    await editor.notification('The baseline of "almanac" is now 2 of 2 checks passed.');

    sandbox.write({ [SKILL_FILE]: skillText("almanac", "Helps with things. Use when needed.") });
    await row(/almanac.*before the last edit/).waitFor();
    await editor.runCommand("Test: Run All Tests");
    await hasState(QUERY, "failed");
    await hasState("bowline", "passed");
    await row(/almanac.*REGRESSION/).waitFor();
    await row(QUERY).click();
    await editor.activeTab("triggers.json");
    await editor.page
      .locator(".monaco-editor")
      .getByText(/REGRESSION:/)
      .first()
      .waitFor();
  });

  it("packing is refused until the repaired skill passes from the gutter", async () => {
    async function pack() {
      await editor.runCommand("Skilldeck: Pack Skill");
      await editor.prompt("Search by name");
      await editor.pick("almanac");
      await editor.page.getByRole("button", { name: "OK", exact: true }).click();
    }
    await pack();
    const refusal = await editor.notification("was not packed, because of a REGRESSION");
    await refusal.getByRole("button", { name: "Make the Latest Test Run the Baseline" }).waitFor();

    sandbox.write({ [SKILL_FILE]: skillText("almanac", DESCRIPTION) });
    await row(/almanac.*before the last edit/).waitFor();
    await editor.page.locator(".testing-run-glyph.codicon-testing-failed-icon").first().click();
    await hasState(QUERY, "passed");
    await pack();
    await editor.notification("into almanac.skill");
    assert.deepEqual(Object.keys(unzipSync(readFileSync(sandbox.path("almanac.skill")))), ["almanac/SKILL.md"]);
  });

  it("with a model, it states the number of calls first, and the report shows the run", async () => {
    const { requests } = scriptModel(sandbox.home, [{ tool: "use_skill", input: { name: "almanac" } }]);
    await row("almanac").click({ button: "right" });
    await editor.chooseFromMenu("Execute Using Profile");
    await editor.pick("With a model");
    await editor.prompt("Which model?");
    await editor.pick("Scripted");
    assert.match(await editor.answerDialog("Run"), /Make up to 6 calls to scripted/);
    await hasState("bowline", "failed");
    assert.equal(requests().length, 6);

    await row("almanac").click({ button: "right" });
    await editor.chooseFromMenu("Show Test Report");
    const page = editor.page
      .frameLocator('iframe.webview.ready[src*="extensionId=skilldeck"]')
      .frameLocator("#active-frame");
    await page.getByText(QUERY).first().waitFor();
  });

  it("New Tests starts a suite, which joins the view with its unfilled cases", async () => {
    await editor.runCommand("Skilldeck: New Tests for a Skill");
    await editor.prompt("Search by name");
    await editor.pick("knots");
    await row(/^knots/)
      .locator(".monaco-tl-twistie")
      .click();
    await row("not filled in").first().waitFor();
  });

  it("a malformed suite is marked by its JSON schema, and says why it cannot run", async () => {
    sandbox.write({ ".agents/skills/knots/evals/triggers.json": '[{ "query": "tie it", "should_trigger": "yes" }]' });
    await row(/triggers\.json:1: .*must be true or false/).waitFor();
    await editor.runCommand("Problems: Focus on Problems View");
    await eventually(async () =>
      assert.match(await editor.page.locator(".markers-panel").innerText(), /Expected "boolean"/),
    );
  });
});
