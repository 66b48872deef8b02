import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { startEditor } from "../support/editor";
import { scriptModel } from "../support/editor-scripted-model";
import { eventually } from "../support/eventually";
import { closeModelServers, failing, modelServer } from "../support/model-server";
import { replayingAgents } from "../support/agents";
import { createSandbox, skill, skillText } from "../support/sandbox";
import { sidebarOf } from "./sidebar-page";

const QUERY = "predict the high and low tides for this harbour";
const SKILL_FILE = ".agents/skills/almanac/SKILL.md";
const DESCRIPTION = "Predicts high and low tides for a harbour. Use when planning a departure.";

describe("skills' tests in the Testing view", () => {
  let sandbox, editor;
  const row = (text) => editor.page.locator(".test-explorer .monaco-list-row", { hasText: text });
  const hasState = (text, state) => row(text).locator(`.codicon-testing-${state}-icon`).waitFor();
  const reportPage = () =>
    editor.page.frameLocator('iframe.webview.ready[src*="extensionId=skilldeck"]').frameLocator("#active-frame");

  async function onAlmanac(command) {
    await editor.runCommand(`Skilldeck: ${command}`);
    await editor.prompt("Search by name");
    await editor.pick("almanac");
  }

  async function runWith(profile) {
    await row("almanac").click({ button: "right" });
    await editor.chooseFromMenu("Execute Using Profile");
    await editor.pick(profile);
  }

  /** Replaces one line of a file in its editor, and leaves it unsaved. */
  async function retype(path, line, text) {
    await editor.openFile(path);
    await editor.runCommand("Go to Line/Column");
    await editor.answer("line", `:${line}`);
    await editor.page.keyboard.press("Shift+End");
    await editor.page.keyboard.insertText(text);
    await editor.page.locator(".tab.active.dirty").waitFor();
  }

  before(async () => {
    const triggers = [
      { query: QUERY, should_trigger: true },
      { query: "how do I tie a bowline knot", should_trigger: false },
    ];
    sandbox = createSandbox({
      ...skill("almanac", DESCRIPTION, { files: { "evals/triggers.json": JSON.stringify(triggers, null, 2) } }),
      ...skill("knots", "Explains how to tie a sailing knot, such as a bowline. Use when asked about ropes."),
    });
    replayingAgents(sandbox, { pattern: "tides", skill: "almanac" });
    // The editor takes its PATH from a login shell, whose system profile resets it.
    sandbox.write({ "~/.profile": `export PATH="${sandbox.env.PATH}"\n` });
    Object.assign(sandbox.env, {
      SKILLDECK_LLM_URL: (await modelServer(failing(401))).url,
      SKILLDECK_LLM_MODEL: "locked",
    });
    const settings = { "workbench.colorTheme": "Default Dark Modern", "files.autoSave": "off" };
    editor = await startEditor(sandbox, { scriptedModel: true, settings });
  });
  afterEach(function () {
    return editor.screenshot(this.currentTest.title);
  });
  after(() => Promise.all([editor?.close(), closeModelServers()]));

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

  it("a weakened description, still unsaved, turns its trigger test red, in place, and the verdict to REGRESSION", async () => {
    await editor.runCommand("Skilldeck: Make the Latest Test Run the Baseline");
    await editor.prompt("Search by name");
    await editor.pick("almanac");
    await editor.notification('The baseline of "almanac" is now 2 of 2 checks passed.');

    await retype(SKILL_FILE, 3, "description: Helps with things. Use when needed.");
    // This button starts the editor's own save of all files, and does not wait for it.
    await row("almanac").hover();
    await row("almanac").getByLabel("Run Test", { exact: true }).click();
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

  it("with a model, it states the number of calls first", async () => {
    const { requests } = scriptModel(sandbox.home, [{ tool: "use_skill", input: { name: "almanac" } }]);
    await runWith("With a model");
    await editor.prompt("Which model?");
    await editor.pick("Scripted");
    assert.match(await editor.answerDialog("Run"), /Make up to 6 calls to scripted/);
    await hasState("bowline", "failed");
    assert.equal(requests().length, 6);
  });

  it("an installed agent has a profile of its own", async () => {
    await runWith("With Codex");
    assert.match(await editor.answerDialog("Run"), /Start up to 6 runs of Codex/);
    await hasState("bowline", "passed");
    await hasState(QUERY, "passed");
  });

  it("an agent that has been removed since is reported, with no question about its runs", async () => {
    for (const name of ["gemini", "gemini.cmd"]) rmSync(join(sandbox.root, "bin", name));
    await runWith("With Gemini CLI");
    await editor.notification("Gemini CLI is not installed");
  });

  it("an endpoint that refuses the key gives a notification with Set API Key", async () => {
    await runWith("With a model");
    await editor.prompt("Which model?");
    await editor.pick("locked");
    await editor.answerDialog("Run");
    await (await editor.notification("wants a key (401)")).getByRole("button", { name: "Set API Key" }).click();
    await editor.prompt("Set API Key");
    await editor.page.keyboard.press("Escape");
  });

  it("the ordinary Run keeps the model's failure, and the report shows each result in the dark theme", async () => {
    await editor.runCommand("Test: Run All Tests");
    await hasState("bowline", "passed");
    await row(/almanac.*FAIL/).waitFor();
    await onAlmanac("Show Test Report");
    const rows = reportPage().locator(".comparison tr");
    for (const text of [/router\s*PASS/, /Codex\s*PASS/, /scripted\s*FAIL/])
      await rows.filter({ hasText: text }).waitFor();
    const background = await reportPage()
      .locator("body")
      .evaluate((body) => getComputedStyle(body).backgroundColor);
    assert.equal(background, "rgb(17, 19, 24)");
  });

  it("Pack takes the unsaved text, and the report then says that it is out of date", async () => {
    await editor.runCommand("View: Close All Editors");
    rmSync(sandbox.path("almanac.skill"));
    await retype(SKILL_FILE, 6, "Mind the spring tides.");
    await onAlmanac("Pack Skill");
    await editor.page.getByRole("button", { name: "OK", exact: true }).click();
    const packed = await eventually(() => unzipSync(readFileSync(sandbox.path("almanac.skill")))["almanac/SKILL.md"]);
    assert.match(Buffer.from(packed).toString(), /Mind the spring tides/);
    await onAlmanac("Show Test Report");
    await reportPage().getByText("This result is out of date").first().waitFor();
  });

  it("the open report follows the next run, and is not opened twice", async () => {
    const outdated = reportPage().getByText("This result is out of date");
    const before = await outdated.count();
    await editor.runCommand("Test: Run All Tests");
    await reportPage()
      .locator(".comparison tr")
      .filter({ hasText: /router/, hasNotText: /out of date/i })
      .waitFor();
    await eventually(async () => assert.equal(await outdated.count(), before - 1));
    await onAlmanac("Show Test Report");
    await editor.activeTab("Tests: almanac");
    assert.equal(await editor.page.locator(".tab", { hasText: "Tests: almanac" }).count(), 1);
  });

  it("a trigger test from Compose goes into the unsaved triggers.json", async () => {
    const file = ".agents/skills/almanac/evals/triggers.json";
    await editor.runCommand("View: Close All Editors");
    await retype(file, 7, '    "query": "how do I tie a reef knot",');
    const sidebar = await sidebarOf(editor);
    await sidebar.showTab("Compose");
    await sidebar.type("when is the low tide in the harbour");
    await sidebar.button("Save as a Trigger Test…").click();
    await editor.prompt("Which skill is the test for?");
    await editor.pick("almanac");
    await editor.prompt("do with this request");
    await editor.pick("It should trigger");
    await editor.notification("Added to the unsaved trigger tests");
    await editor.runCommand("File: Save All Files");
    await eventually(() =>
      assert.deepEqual(
        JSON.parse(readFileSync(sandbox.path(file), "utf8")).map(({ query }) => query),
        [QUERY, "how do I tie a reef knot", "when is the low tide in the harbour"],
      ),
    );
    await editor.runCommand("Testing: Focus on Test Explorer View");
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

  it("a next step's button runs its operation with the step's input", async () => {
    await editor.runCommand("Notifications: Clear All Notifications");
    rmSync(sandbox.path(".agents/skills/knots/evals/evals.json"));
    sandbox.write({
      ".agents/skills/knots/SKILL.md": skillText("knots", "Explains how to tie sailing knots."),
      ".agents/skills/knots/evals/triggers.json": { json: [{ query: "tie a sailing knot", should_trigger: true }] },
    });
    await editor.runCommand("Skilldeck: Make the Latest Test Run the Baseline");
    await editor.prompt("Search by name");
    await editor.pick("knots");
    await (await editor.notification("has not been tested yet")).getByRole("button", { name: "Test a Skill" }).click();
    await editor.notification("knots: PASS");
  });
});
