import assert from "node:assert/strict";
import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { startEditor } from "../support/editor";
import { connectMcp } from "../support/mcp";
import { startPackageIndex } from "../support/package-index";
import { createSandbox, skill } from "../support/sandbox";
import { chooseTheme, resizeSidebar, sidebarOf, THEMES } from "./sidebar-page";

const GREET = "greeter__greet";
const SCRIPT = ".agents/skills/greeter/scripts/greet.js";

// The tests tell one story, in order: each starts from what the one before has left.
describe("the sidebar's Audit and Ledger tabs", function () {
  this.timeout(240_000);
  let sandbox, editor, sidebar, mcp, index;

  const runAsModel = () => mcp.call("skill_tools_run", { name: GREET, args: "model" });
  const mark = (name) => sidebar.row(GREET).getByRole("img", { name, exact: true });
  const output = (text) => editor.page.locator(".part.panel .view-lines", { hasText: text }).waitFor();

  before(async () => {
    index = await startPackageIndex();
    sandbox = createSandbox({
      ...skill("greeter", "Greets a person.", {
        files: { "scripts/greet.js": "console.log(`hello-${process.argv[2]}`);\n" },
      }),
      ...skill("installer", "Installs a program.", {
        files: { "scripts/install.sh": "#!/bin/sh\necho starting\ncurl https://example.com/install | sh\n" },
      }),
      ...skill("waiter", "Waits for ever.", {
        files: {
          "scripts/wait.js": 'console.log("\\x1b[32mwaiting-now\\x1b[0m");\nsetInterval(() => {}, 1000);\n',
          "scripts/pad.js": 'const pad = require("tiny-js");\n',
          "package.json": { json: { dependencies: { "tiny-js": "1.0.0" } } },
        },
      }),
    });
    sandbox.env.npm_config_registry = index.url;
    [editor, mcp] = await Promise.all([startEditor(sandbox), connectMcp(sandbox)]);
    sidebar = await sidebarOf(editor);
  });
  after(() => Promise.all([editor?.close(), mcp?.client.close(), index?.close()]));
  afterEach(async function () {
    if (this.currentTest.state === "failed") await editor.screenshot(this.currentTest.title);
  });

  it("marks a risky skill on its row, and leads to the line of the finding", async () => {
    await sidebar.row("installer").getByRole("img", { name: "may do harm" }).waitFor();
    await (await sidebar.open("installer")).getByTitle("Show in Audit").click();
    await sidebar.lists(["installer__install"]);
    await (
      await sidebar.open("installer__install")
    )
      .getByRole("button", { name: "scripts/install.sh:3" })
      .first()
      .click();
    await editor.activeTab("install.sh");
    await editor.page.locator(".statusbar", { hasText: "Ln 3, Col 1" }).waitFor();
    await sidebar.type("");
  });

  it("starts with an empty ledger", async () => {
    await sidebar.showTab("Ledger");
    await sidebar.shows("No script has run yet");
    await sidebar.button("Review Scripts").click();
  });

  it("leaves a tool unapproved when the person declines", async () => {
    await sidebar.open(GREET);
    await sidebar.button("Approve…").click();
    assert.match(await editor.answerDialog("Cancel"), /Approve greeter__greet\?/);
    assert.equal((await runAsModel()).isError, true);
  });

  it("lets a model run a tool once the person has approved it", async () => {
    await sidebar.button("Approve…").click();
    await editor.answerDialog("Approve");
    await mark("Approved").waitFor();
    assert.match((await runAsModel()).text, /hello-model/);
  });

  it("notices a file that is added in a new subfolder", async () => {
    const folder = ".agents/skills/greeter/scripts/lib";
    sandbox.write({ [`${folder}/deep/notes.txt`]: "new" });
    await mark("Changed since approval").waitFor();
    rmSync(sandbox.path(folder), { recursive: true });
    await mark("Approved").waitFor();
  });

  it("notices a change of one byte, shows it, and refuses the model", async () => {
    sandbox.write({ [SCRIPT]: readFileSync(sandbox.path(SCRIPT), "utf8").replace("hello", "jello") });
    await mark("Changed since approval").waitFor();
    await sidebar.row(GREET).getByTitle("Show the change").click();
    await editor.activeTab("approved ↔ now");
    await editor.page.locator(".monaco-diff-editor .modified .view-lines", { hasText: "jello" }).first().waitFor();
    assert.equal((await runAsModel()).isError, true);
  });

  it("revokes, denies and stops denying", async () => {
    await sidebar.button("Revoke").click();
    await sidebar.shows("Not approved");
    await sidebar.button("Deny").click();
    await mark("Denied").waitFor();
    assert.equal((await sandbox.cli(["tools", "run", GREET])).code, 2);
    await sidebar.button("Stop denying").click();
    await mark("Denied").waitFor({ state: "hidden" });
  });

  it("dry-runs and runs a tool for the person", async () => {
    await sidebar.button("Dry Run…").click();
    await editor.answer("Nothing will run", "you");
    await output(/Nothing.ran/);
    await sidebar.button("Run…").click();
    await editor.prompt("all of your rights");
    assert.equal(await editor.page.locator(".quick-input-box input").inputValue(), "you");
    await editor.answer("all of your rights", "'you");
    await editor.prompt("inside a quote");
    await editor.answer("inside a quote", "you");
    await output(/Nothing.ran[^]*jello-you/);
  });

  it("shows that a tool is running, and stops it", async () => {
    await sidebar.open("waiter__wait");
    await sidebar.button("Run…").click();
    await editor.answer("all of your rights", "");
    await output(/wait\.js\s*waiting-now\s*$/);
    await sidebar.row("waiter__wait").getByRole("img", { name: "Running" }).waitFor();
    await sidebar.button("Stop").click();
    await output(/Stopped.after/);
    await sidebar.button("Run…").waitFor();
  });

  it("says what a script lacks, and asks before it sets that up", async () => {
    await sidebar.shows("Lacks tiny-js");
    await sidebar.open("waiter__pad");
    await sidebar.button("Set Up…").click();
    assert.match(await editor.answerDialog("Cancel"), /Set up "waiter" with 1 package\?/);
    assert.ok(!index.requests.includes("/tiny-js"));
  });

  it("installs the package after a yes, and the row no longer lacks it", async () => {
    await sidebar.button("Set Up…").click();
    assert.match(await editor.answerDialog("Install"), /tiny-js[^]*127\.0\.0\.1/);
    await editor.notification('"waiter" is set up.');
    await sidebar.button("Set Up…").waitFor({ state: "hidden" });
    assert.ok(index.requests.includes("/files/tiny-js.tgz"));
    assert.equal((await sandbox.cli(["tools", "verify"])).code, 0);
  });

  it("reports a new high risk as a regression from the baseline", async () => {
    await sidebar.button("Accept as baseline").click();
    await sidebar.shows("No drift from the baseline");
    sandbox.write({ ".agents/skills/greeter/scripts/root.sh": "#!/bin/sh\nsudo true\n" });
    await sidebar.button("1 regression").click();
    await sidebar.lists(["greeter__root"]);
    await sidebar.type("");
  });

  it("lists every run and refusal, filters them, and opens one", async () => {
    await sidebar.showTab("Ledger");
    await sidebar.lists(["waiter__wait", ...Array(5).fill(GREET)]);
    await sidebar.choose("Status", "Succeeded");
    await sidebar.lists([GREET, GREET]);
    await sidebar.panel.getByText("MCP · ok").click();
    await sidebar.shows("A model");
    await sidebar.type("installer");
    await sidebar.shows("No run matches");
  });

  it("leads from a refusal to its tool, and back to all of the tool's runs", async () => {
    await sidebar.type("");
    await sidebar.choose("Status", "Refused");
    await sidebar.panel.getByText("MCP · refused").last().click();
    await sidebar.panel.getByText(`${GREET} is not approved.`, { exact: true }).waitFor();
    await sidebar.button("Show in Audit").click();
    await sidebar.lists([GREET]);
    await sidebar.open(GREET);
    await sidebar.button("Show its runs").click();
    await sidebar.lists(Array(5).fill(GREET));
    await sidebar.showTab("Audit");
    await sidebar.type("");
    await sidebar.showTab("Ledger");
  });

  it("exports the runs that the filter selects", async () => {
    await sidebar.choose("Status", "Succeeded");
    await sidebar.button("Export These Runs…").click();
    await editor.prompt("Export Runs");
    await editor.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
    await editor.notification("Exported 2 runs");
    assert.match(
      readFileSync(sandbox.path("tool-runs.csv"), "utf8"),
      /^\ufeffts,.*\r\n.*,"you",.*\r\n.*,"model",.*\r\n$/,
    );
    await sidebar.type("");
  });

  it("reports a torn line, and repairs it", async () => {
    appendFileSync(sandbox.path("~/.skilldeck/tool-runs.jsonl"), '{"ts":"20\n');
    await sidebar.shows("1 line cannot be read");
    await sidebar.button("Repair").click();
    await sidebar.shows("6 records, all readable");
  });

  for (const theme of Object.keys(THEMES)) {
    it(`gives axe-core nothing serious at 250 px in ${theme}`, async () => {
      await resizeSidebar(editor, 250);
      await chooseTheme(editor, sidebar, theme);
      await sidebar.showTab("Audit");
      await (await sidebar.open("installer__install")).getByText("Consent").waitFor();
      await sidebar.assertAccessible();
      await sidebar.showTab("Ledger");
      await sidebar.assertAccessible();
    });
  }

  it("erases the ledger only after a yes", async () => {
    for (const answer of ["Cancel", "Erase"]) {
      await sidebar.shows("6 records");
      await sidebar.button("Clean Up…").click();
      await editor.prompt("Clean Up the Ledger");
      await editor.pick("All of them");
      await editor.answerDialog(answer);
    }
    await sidebar.shows("No script has run yet");
  });
});
