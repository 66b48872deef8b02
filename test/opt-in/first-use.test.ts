import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { startEditor } from "../support/editor";
import { eventually } from "../support/eventually";
import { connectMcp } from "../support/mcp";
import { checkout, createSandbox } from "../support/sandbox";
import { chooseTheme, resizeSidebar, sidebarOf, THEMES } from "../ui/sidebar-page";

const TOOL = "pdf__check_fillable_fields";
const TASKS = {
  "fill in this PDF form": "pdf",
  "add tracked changes to the Word contract": "docx",
  "turn these notes into a slide deck": "pptx",
  "add a totals column to budget.xlsx": "xlsx",
  "build an MCP server for our ticket API": "mcp-builder",
  "make an animated GIF for Slack": "slack-gif-creator",
  "test my local web app with Playwright": "webapp-testing",
  "write this week's status report for leadership": "internal-comms",
  "generative art with flow fields": "algorithmic-art",
  "create a new skill and run evals on it": "skill-creator",
};

// One story, in order. It needs PUBLIC_SKILLS, a clone of anthropics/skills, and a python3 that has pypdf.
describe("a first use, with an empty home and a public collection", function () {
  this.timeout(240_000);
  let sandbox, editor, sidebar, mcp;
  const runAsModel = () => mcp.call("skill_tools_run", { name: TOOL, args: "blank.pdf" });

  before(async () => {
    assert.ok(process.env.PUBLIC_SKILLS, "Set PUBLIC_SKILLS to a clone of anthropics/skills.");
    const code =
      "import pypdf, sys; w = pypdf.PdfWriter(); w.add_blank_page(9, 9); w.write(sys.argv[1]); print(sys.executable)";
    sandbox = createSandbox({ "~/.claude/settings.json": "{}" });
    sandbox.env.SKILLDECK_PYTHON = String(execFileSync("python3", ["-c", code, sandbox.path("blank.pdf")])).trim();
    [editor, mcp] = await Promise.all([startEditor(sandbox), connectMcp(sandbox)]);
    sidebar = await sidebarOf(editor);
    await editor.screenshot("first-use-empty");
  });
  afterEach(function () {
    return editor.screenshot(`first-use-${this.currentTest.title}`);
  });
  after(() => Promise.all([editor?.close(), mcp?.client.close()]));

  it("installs the collection", async () => {
    await editor.runCommand("Skilldeck: Install Skill");
    await editor.prompt("From where?");
    await editor.pick("A git repository");
    await editor.answer("A git URL", pathToFileURL(process.env.PUBLIC_SKILLS).href);
    await editor.prompt("Where should it go?");
    await editor.pick("Workspace");
    await editor.prompt("Which skills?");
    await editor.page.getByRole("checkbox", { name: "Toggle all" }).click();
    await editor.page.getByRole("button", { name: "OK", exact: true }).click();
    const review = await editor.panel("review");
    await editor.screenshot("first-use-question");
    await editor.answerPanel("review", await review.getByRole("button", { name: /^Install/ }).innerText());
    await editor.notification(/Installed \d+ skills/);
  });

  it("says why Claude Code does not load a skill, and fixes it", async () => {
    await sidebar.type("pdf");
    const client = (await sidebar.open("pdf")).locator(".client", { hasText: "Claude Code" });
    await client.getByRole("button", { name: "Fix" }).click();
    await client.getByRole("img", { name: "loads" }).waitFor();
    await sidebar.type("");
  });

  it("composes for ten tasks", async () => {
    await sidebar.showTab("Compose");
    for (const [task, expected] of Object.entries(TASKS)) {
      await sidebar.type(task);
      await eventually(async () =>
        assert.deepEqual(await sidebar.panel.locator(".steps p").allTextContents(), [expected]),
      );
    }
  });

  it("runs an approved script over MCP, and shows it in the ledger", async () => {
    await sidebar.showTab("Audit");
    await sidebar.type("check_fillable");
    await sidebar.open(TOOL);
    await sidebar.button("Approve…").click();
    await editor.answerDialog("Approve");
    await sidebar.row(TOOL).getByRole("img", { name: "Approved", exact: true }).waitFor();
    assert.match((await runAsModel()).text, /does not have fillable form fields/);
    await sidebar.showTab("Ledger");
    await sidebar.shows("MCP · ok");
  });

  it("refuses it after one byte changes, and shows the diff", async () => {
    appendFileSync(sandbox.path(".agents/skills/pdf/scripts/check_fillable_fields.py"), "#");
    assert.equal((await runAsModel()).isError, true);
    await sidebar.showTab("Audit");
    await sidebar.row(TOOL).getByTitle("Show the change").click();
    await editor.activeTab("approved ↔ now");
    await sidebar.type("");
  });

  for (const theme of Object.keys(THEMES)) {
    it(`gives axe-core nothing serious on any tab in ${theme}`, async () => {
      await chooseTheme(editor, sidebar, theme);
      for (const width of [250, 500]) {
        await resizeSidebar(editor, width);
        for (const tab of ["Skills", "Compose", "Audit", "Ledger"]) {
          await sidebar.showTab(tab);
          await sidebar.assertAccessible();
          const path = join(checkout, "out", "screenshots", `tab-${THEMES[theme]}-${width}-${tab}.png`);
          await editor.page.locator(".part.sidebar").screenshot({ path });
        }
      }
    });
  }
});
