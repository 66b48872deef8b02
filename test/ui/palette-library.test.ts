import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { startEditor } from "../support/editor";
import { eventually } from "../support/eventually";
import { createSandbox, skill } from "../support/sandbox";

const CODEX_CONFIG = "# mine\n[skills]\nmax_context_tokens = 700\n\n[features]\nomit_skill_descriptions = false\n";
const TIDES = ".agents/skills/tide-tables/SKILL.md";
const USE = {
  type: "assistant",
  timestamp: "2026-03-04T10:00:00Z",
  message: { content: [{ type: "tool_use", id: "1", name: "Skill", input: { skill: "knots" } }] },
};

describe("the palette's commands for a whole library", () => {
  let sandbox, editor;
  const read = (path) => readFileSync(sandbox.path(path), "utf8");
  const git = (cwd, ...args) => execFileSync("git", args, { cwd, env: sandbox.env, encoding: "utf8", stdio: "pipe" });

  function publish(files) {
    sandbox.write(files);
    for (const args of [["init"], ["add", "--all"], ["commit", "--message=Publish"]])
      git(sandbox.path("~/source"), ...args);
  }

  async function check(label) {
    await editor.rows.filter({ hasText: label }).first().getByRole("checkbox").click();
    await editor.page.getByRole("button", { name: "OK", exact: true }).click();
  }

  async function updateWorkspace() {
    await editor.runCommand("Notifications: Clear All Notifications");
    await editor.runCommand("Skilldeck: Update Installed Skills");
    await editor.prompt("Which skills?");
    await editor.pick("Workspace");
  }

  async function readReport(heading) {
    await editor.report.getByRole("heading", { name: heading }).waitFor();
    const text = await editor.report.locator("body").innerText();
    await editor.screenshot(heading);
    await editor.runCommand("View: Close All Editors");
    return text;
  }

  before(async () => {
    sandbox = createSandbox({
      ...skill("knots", "Explains how to tie sailing knots.", { root: "~/.agents/skills" }),
      ...skill("sextant", "Reduces a sight to a position line. ".repeat(28), { root: "~/.agents/skills" }),
      ...skill("weather", "Reads a synoptic chart for the wind. ".repeat(27), { root: "~/.agents/skills" }),
      "~/.gitconfig": "[user]\nname = Test\nemail = test@example.com\n",
      "~/.codex/config.toml": CODEX_CONFIG,
      "~/.claude/projects/boat/session.jsonl": `${JSON.stringify(USE)}\n`,
      "~/.agents/skills/.parasite-skill/sets.custom.json": { json: { deck: { desc: "On deck", members: ["knots"] } } },
    });
    editor = await startEditor(sandbox);
  });
  afterEach(function () {
    return editor.screenshot(this.currentTest.title);
  });
  after(() => editor?.close());

  it("Install shows what it would write, and writes only the chosen skill", async () => {
    publish({
      ...skill("tide-tables", "Predicts tides.", { root: "~/source/skills" }),
      ...skill("galley", "Plans meals.", { root: "~/source/skills" }),
    });
    await editor.runCommand("Skilldeck: Install Skill");
    await editor.prompt("From where?");
    await editor.pick("A git repository");
    await editor.answer("A git URL", pathToFileURL(sandbox.path("~/source")).href);
    await editor.prompt("Where should it go?");
    await editor.pick("Workspace");
    await editor.prompt("Which skills?");
    await check("tide-tables");
    await editor.panel("review");
    assert.ok(!existsSync(sandbox.path(".agents/skills/tide-tables")));
    assert.match(await editor.answerPanel("review", "Install"), /tide-tables[^]*tokens/);
    await editor.notification('Installed "tide-tables".');
    assert.deepEqual(Object.keys(JSON.parse(read("skills-lock.json")).skills), ["tide-tables"]);
  });

  it("Update shows the commits, and each change in the diff editor, before it writes", async () => {
    const body = Array.from({ length: 60 }, (_, step) => `Step ${step}.`).join("\n");
    publish(skill("tide-tables", "Predicts tides.", { root: "~/source/skills", body }));
    await updateWorkspace();
    const review = await editor.panel("review");
    await review.getByText("Publish").waitFor();
    await editor.screenshot("review of an update");
    await review.getByRole("button", { name: "SKILL.md" }).click();
    await editor.activeTab("SKILL.md (modified)");
    await editor.page.locator(".monaco-diff-editor").getByText("Step 3.").waitFor();
    await editor.screenshot("diff of an update");
    await editor.runCommand("View: Close Editor");
    assert.doesNotMatch(read(TIDES), /Step/);
    await editor.answerPanel("review", "Update");
    await editor.notification('Updated "tide-tables".');
    assert.match(read(TIDES), /Step 59/);
  });

  it("Undo a Skill's Update asks, and puts back the earlier text and lock entry", async () => {
    const lockedCommit = () => JSON.parse(read("skills-lock.json")).skills["tide-tables"].commit;
    const updated = lockedCommit();
    await editor.runCommand("Skilldeck: Undo a Skill's Update");
    await editor.prompt("Search by name");
    await editor.pick("tide-tables");
    await (await editor.panel("review")).getByRole("button", { name: "SKILL.md" }).waitFor();
    await editor.screenshot("review of an undo");
    assert.equal(lockedCommit(), updated);
    assert.match(await editor.answerPanel("review", "Go Back"), /previous version of tide-tables\?/);
    await editor.notification('Put back "tide-tables".');
    assert.doesNotMatch(read(TIDES), /Step/);
    assert.equal(lockedCommit(), git(sandbox.path("~/source"), "rev-parse", "HEAD~").trim());
  });

  it("an update that conflicts with an edit changes nothing, and shows both sides", async () => {
    sandbox.write({ [TIDES]: read(TIDES).replace("Do the work", "Ask the harbour master") });
    const edited = read(TIDES);
    await updateWorkspace();
    const toast = await editor.notification("Your edits conflict");
    await toast.getByRole("button", { name: "Show Conflicts" }).click();
    await editor.page.locator(".view-lines", { hasText: /Ask.the.harbour.master[^]*Step.0/ }).waitFor();
    assert.equal(read(TIDES), edited);
    await editor.screenshot("conflicts as text");
    await editor.runCommand("View: Close All Editors");
  });

  it("beside a skill that can be updated, the review shows the conflict and cannot choose it", async () => {
    const edited = read(TIDES);
    const source = pathToFileURL(sandbox.path("~/source")).href;
    assert.equal((await sandbox.cli(["add", source, "--skill", "galley", "--yes"])).code, 0);
    publish(skill("galley", "Plans meals.", { root: "~/source/skills", body: "Soup first." }));
    await updateWorkspace();
    const review = await editor.panel("review");
    await review.locator(".entry", { hasText: "Conflicts with your edits" }).click();
    assert.match(await review.getByRole("figure", { name: "Yours" }).innerText(), /Ask the harbour master/);
    assert.match(await review.getByRole("figure", { name: "The new version" }).innerText(), /Step 59/);
    assert.equal(await review.getByRole("checkbox", { name: "tide-tables" }).count(), 0);
    await editor.screenshot("review of a conflict");
    await editor.answerPanel("review", "Update (1)");
    const toast = await editor.notification('Updated "galley".');
    assert.equal(read(TIDES), edited);

    await toast.getByRole("button", { name: "Discard My Edits" }).click();
    await editor.answerPanel("review", "Update");
    await eventually(() => assert.match(read(TIDES), /Step 59/));
  });

  it("Fix lists the safe fixes, and applies them", async () => {
    sandbox.write({
      ".agents/skills/log/SKILL.md": "---\nname: log\ndescription: Keeps the log: courses\n---\nBody\n",
    });
    await editor.runCommand("Skilldeck: Fix Skills");
    assert.match(await editor.answerDialog("Fix"), /log: .*[Qq]uot/);
    await eventually(() => assert.match(read(".agents/skills/log/SKILL.md"), /"Keeps the log: courses"/));
  });

  it("usage is counted from the transcripts", async () => {
    await editor.runCommand("Skilldeck: Count Skill Usage");
    assert.match(await readReport("Skill usage"), /knots\s+1\s+2026-03-04/);
  });

  it("the budget names what is cut, a fit switches it off, and undo restores the client's file", async () => {
    await editor.runCommand("Skilldeck: Show the Catalog Budget");
    assert.match(await readReport("Catalog budget"), /Codex.*700 tokens\s+over[^]*sextant\s+part of its description/);
    await editor.runCommand("Skilldeck: Fit a Catalog Budget");
    await editor.prompt("Which client?");
    await editor.pick("Codex");
    await editor.prompt("Uncheck any to keep it");
    await editor.page.getByRole("button", { name: "OK", exact: true }).click();
    await editor.answerDialog("Move");
    await editor.notification(/Moved .* out of the catalog of Codex/);
    assert.match(read("~/.codex/config.toml"), /enabled = false/);
    await editor.runCommand("Skilldeck: Undo Budget Fits");
    await eventually(() => assert.equal(read("~/.codex/config.toml"), CODEX_CONFIG));
  });

  it("a checked client gets a server that works outside the extension's folder, and an unchecked one loses it", async () => {
    const toggle = async () => {
      await editor.runCommand("Skilldeck: Register the MCP Server");
      await editor.prompt("Check a client");
      await editor.screenshot("clients");
      await check(/^Claude Code~/);
    };
    await toggle();
    await editor.notification("Claude Code: added.");
    const { command, args, env } = JSON.parse(read("~/.claude.json")).mcpServers.skilldeck;
    assert.ok(args[0].startsWith(sandbox.path("~/.skilldeck")));
    const listed = execFileSync(command, [args[0], "list", "--json"], {
      cwd: sandbox.folder,
      env: { ...sandbox.env, ...env },
    });
    assert.ok(JSON.parse(listed).some(({ name }) => name === "tide-tables"));
    await toggle();
    await editor.notification("Claude Code: removed.");
  });

  it("Skilldeck's own skill is installed from the package, and uninstalled", async () => {
    const isInstalled = () => existsSync(sandbox.path("~/.claude/skills/skilldeck/SKILL.md"));
    await editor.runCommand("Skilldeck: Teach Other Clients");
    await editor.prompt("is not installed");
    await editor.pick("Install");
    await editor.answerDialog("Install");
    await eventually(() => assert.ok(isInstalled()));
    await editor.runCommand("Skilldeck: Teach Other Clients");
    await editor.prompt("is in 2 folders");
    await editor.pick("Uninstall");
    await eventually(() => assert.ok(!isInstalled()));
  });

  it("Back Up asks for a repository, lists the files, and pushes them", async () => {
    const remote = join(sandbox.root, "backup.git");
    git(sandbox.root, "init", "--bare", remote);
    await editor.runCommand("Skilldeck: Back Up Global Skills");
    await editor.answer("The address of", remote);
    assert.match(await editor.answerDialog("Push"), /knots/);
    await editor.notification("Backed up 3 files.");
    assert.match(git(remote, "log", "--all", "--name-only"), /knots\/SKILL\.md/);
  });

  it("Pull lists every file that it would delete, and closing the page deletes none", async () => {
    const other = join(sandbox.root, "other");
    git(sandbox.root, "clone", "--branch=main", join(sandbox.root, "backup.git"), other);
    git(other, "rm", "-r", "weather");
    for (let number = 0; number < 45; number++) writeFileSync(join(other, "knots", `knot-${number}.md`), "A knot.");
    for (const args of [["add", "--all"], ["commit", "--message=Tidy"], ["push"]]) git(other, ...args);
    const pull = async () => {
      await editor.runCommand("Skilldeck: Back Up Global Skills");
      await editor.prompt("backup.git");
      await editor.pick("Pull");
      return editor.panel("question");
    };
    assert.equal(await (await pull()).getByRole("listitem").count(), 46);
    await editor.screenshot("review of a pull");
    await editor.runCommand("View: Close All Editors");
    await pull();
    assert.ok(existsSync(sandbox.path("~/.agents/skills/weather/SKILL.md")));
    assert.match(await editor.answerPanel("question", "Pull and Delete"), /weather\/SKILL\.md\s+deleted/);
    await editor.notification("45 files added, 1 file deleted");
    assert.ok(!existsSync(sandbox.path("~/.agents/skills/weather")));
  });

  it("parasite-skill's data is imported after a question", async () => {
    await editor.runCommand("Skilldeck: Import from parasite-skill");
    assert.match(await editor.answerDialog("Import"), /1 set/);
    await editor.notification("Imported");
    assert.deepEqual((await sandbox.project().library()).sets.get("deck").members, ["knots"]);
  });

  it("the wiki opens, and an inventory for sharing has no path of this machine", async () => {
    await editor.runCommand("Skilldeck: Open the Wiki");
    await editor.report.getByRole("link").first().waitFor();
    await editor.activeTab("Home.md");
    await editor.runCommand("View: Close All Editors");
    await editor.runCommand("Skilldeck: Export the Inventory");
    await editor.prompt("Who is it for?");
    await editor.pick("For sharing");
    await editor.report.getByText("tide-tables").first().waitFor();
    assert.ok(!(await editor.report.locator("body").innerText()).includes(sandbox.root));
  });
});
