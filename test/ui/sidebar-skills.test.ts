import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { startEditor } from "../support/editor";
import { eventually } from "../support/eventually";
import { createSandbox, skill } from "../support/sandbox";
import { serveModel, tinyModel } from "../support/tiny-model";
import { chooseTheme, resizeSidebar, sidebarOf, THEMES } from "./sidebar-page";

const MARKUP = `<img src=x onerror="document.title='ran'"> $(zap) **bold**`;
const WORKSPACE = ["broken", "markup", "pdf-forms", "release-notes"];
const ALL = [...WORKSPACE, "pdf-forms", "translate"];

const filler = (topic) => `## ${topic}\n\n${`Keep the ${topic.toLowerCase()} short and plain. `.repeat(40)}\n`;

describe("the sidebar's Skills and Compose tabs", function () {
  this.timeout(240_000);
  let sandbox, editor, sidebar, hub;

  const switchedOff = async () =>
    (await sandbox.project().library()).skills.filter(({ enabled }) => !enabled).map(({ name }) => name);
  const expectOff = (names) => eventually(async () => assert.deepEqual(await switchedOff(), names));

  before(async () => {
    const tiny = tinyModel();
    hub = await serveModel(tiny);
    sandbox = createSandbox(
      {
        "~/.skilldeck/semantic/model.json": { json: { version: 1, model: tiny.model } },
        ...skill("release-notes", "Drafts release notes and a changelog from merged pull requests.", {
          body: ["Audience", "Changelog", "Tone", "Credits"].map(filler).join("\n"),
          files: { "references/versioning.md": "# Versioning\n\nUse semantic versions.\n" },
        }),
        ...skill("pdf-forms", "Fills in PDF forms for this project."),
        ...skill("markup", MARKUP, { body: MARKUP }),
        ".agents/skills/broken/SKILL.md": "---\nname: broken\n---\n\nNo description.\n",
        ...skill("pdf-forms", "Fills in PDF forms.", { root: "~/.agents/skills" }),
        ...skill("translate", "Translates a résumé into French.", { root: "~/.agents/skills" }),
      },
      { HF_ENDPOINT: hub.url },
    );
    editor = await startEditor(sandbox, { settings: { "workbench.colorTheme": "Light Modern" } });
    sidebar = await sidebarOf(editor);
  });
  after(() => Promise.all([editor?.close(), hub?.close()]));
  afterEach(async function () {
    if (this.currentTest.state === "failed") await editor.screenshot(this.currentTest.title);
  });

  describe("Skills", () => {
    beforeEach(async () => {
      await sidebar.showTab("Skills");
      await sidebar.type("");
    });

    it("lists workspace and global skills, with problems and shadowing", async () => {
      await sidebar.lists(ALL);
      await sidebar.row("broken").getByRole("img", { name: "1 error" }).waitFor();
      await sidebar.row("pdf-forms").first().getByText("Shadowed by a global skill").waitFor();
    });

    it("shows a skill's markup as text", async () => {
      assert.equal(await sidebar.row("markup").locator(".subtitle").textContent(), MARKUP);
      assert.equal(await sidebar.view.locator("img").count(), 0);
    });

    it("searches names, descriptions and states, whatever the accents", async () => {
      await sidebar.type("RESUME");
      await sidebar.lists(["translate"]);
      await sidebar.type("@shadowed pdf");
      await sidebar.lists(["pdf-forms"]);
      await sidebar.type("zebra");
      await sidebar.shows("No skill matches");
    });

    it("ranks skills for a task that is typed into the search", async () => {
      await sidebar.type("please write the changelog for our release");
      await sidebar.shows("Best for this task");
      await sidebar.lists(["release-notes"]);
    });

    it("switches one skill, and then all that are shown", async () => {
      await sidebar.row("release-notes").getByRole("checkbox").click();
      await expectOff(["release-notes"]);
      const all = sidebar.panel.getByRole("checkbox", { name: "under Workspace" });
      await all.click();
      await expectOff([]);
      await all.click();
      await expectOff(WORKSPACE);
      await all.click();
      await expectOff([]);
    });

    it("follows the disk and the command line", async () => {
      sandbox.write(skill("added", "Was added while the view was open."));
      await sidebar.lists(["added", ...ALL]);
      await sandbox.cli(["disable", "added"]);
      await sidebar.row("added").getByRole("checkbox", { checked: false }).waitFor();
      rmSync(sandbox.path(".agents/skills/added"), { recursive: true });
      await sidebar.lists(ALL);
    });

    it("names the file and line of an unreadable config", async () => {
      sandbox.write({ "skilldeck.json": '{\n  "excludeSkills": 7\n}' });
      await sidebar.button("skilldeck.json:2").click();
      await editor.activeTab("skilldeck.json");
      rmSync(sandbox.path("skilldeck.json"));
      await sidebar.button("skilldeck.json:2").waitFor({ state: "hidden" });
    });

    it("opens a row, and from it a file", async () => {
      const row = await sidebar.open("release-notes");
      await row.getByText(/~\d+ listed/).waitFor();
      await row.getByRole("button", { name: "references/versioning.md" }).click();
      await editor.activeTab("versioning.md");
    });

    it("works by keyboard alone", async () => {
      const { keyboard } = editor.page;
      await sidebar.panel.getByRole("textbox").click();
      await eventually(async () => {
        await keyboard.press("Tab");
        assert.equal(await sidebar.view.locator("[role=treeitem]:focus").count(), 1);
      });
      for (const key of ["End", "Space"]) await keyboard.press(key, { delay: 100 });
      await expectOff(["translate"]);
      for (const key of ["Space", "Home", "ArrowDown", "Enter"]) await keyboard.press(key, { delay: 100 });
      await expectOff([]);
      await sidebar
        .row("broken")
        .getByRole("button", { name: /^SKILL\.md:\d/ })
        .waitFor();
      for (const key of ["Tab", "Enter"]) await keyboard.press(key, { delay: 100 });
      await editor.activeTab("SKILL.md");
    });

    it("creates a skill from a template, and deletes it only after a yes", async () => {
      await sidebar.button("New Skill…").click();
      await editor.prompt("Start from a template");
      await editor.pick("Instructions only");
      await editor.prompt("Where should it go?");
      await editor.pick("Workspace");
      await editor.answer("Name the skill", "fresh");
      await editor.answer("Say what it does", "Does something new.");
      await editor.page.locator(".editor-instance .view-lines", { hasText: /Does.something.new/ }).waitFor();
      assert.match(readFileSync(sandbox.path(".agents/skills/fresh/SKILL.md"), "utf8"), /name: fresh/);

      await (await sidebar.open("fresh")).getByText("Tokens").waitFor();
      await editor.page.keyboard.press("Delete");
      await editor.answerDialog("Cancel");
      assert.ok(existsSync(sandbox.path(".agents/skills/fresh")));
      await sidebar.row("fresh").hover();
      await sidebar.row("fresh").getByRole("button", { name: "More Actions…" }).click();
      await editor.chooseFromMenu("Delete…");
      await editor.answerDialog("Move to Trash");
      await sidebar.lists(ALL);
      assert.ok(!existsSync(sandbox.path(".agents/skills/fresh")));
    });

    it("restores a deleted skill from the palette", async () => {
      sandbox.write(skill("regretted", "Was deleted by mistake."));
      await sandbox.cli(["remove", "regretted", "--yes"]);
      await editor.runCommand("Skilldeck: Restore a Deleted Skill");
      await editor.prompt("Which skill?");
      await editor.pick("regretted");
      await editor.notification('Restored "regretted" to .agents/skills/regretted.');
      await sidebar.row("regretted").waitFor();
      rmSync(sandbox.path(".agents/skills/regretted"), { recursive: true });
      await sidebar.lists(ALL);
    });

    it("keeps its search while another view is in front", async () => {
      await sidebar.type("release");
      await editor.runCommand("View: Show Explorer");
      await editor.openSidebar();
      assert.equal(await sidebar.panel.getByRole("textbox").inputValue(), "release");
    });
  });

  describe("Compose", () => {
    const request = "draft the changelog for this release";
    const payload = () => sidebar.panel.getByRole("region", { name: "Payload text" }).textContent();
    beforeEach(() => sidebar.showTab("Compose"));

    it("shows the very payload that the command line prints, and copies it", async () => {
      await sidebar.type(request);
      const { stdout } = await sandbox.cli(["compose", request]);
      await eventually(async () => assert.equal(await payload(), stdout.trimEnd()));
      await sidebar.button("Copy").click();
      const clipboard = () => editor.page.evaluate(() => navigator.clipboard.readText());
      await eventually(async () =>
        assert.equal(await clipboard(), `${stdout.trimEnd()}\n\n# My request\n\n${request}`),
      );
    });

    it("copies a long request whole and unmasked, beside a payload that stays masked", async () => {
      const path = sandbox.path("docs/CHANGES.md");
      const long = `${request}. ${"Keep the tone of the last changelog. ".repeat(20)}Write it to ${path}`;
      await sidebar.type(long);
      await eventually(async () => assert.match(await payload(), /Keep the tone/));
      assert.ok(!(await payload()).includes(path));
      await sidebar.button("Copy").click();
      await eventually(async () =>
        assert.ok((await editor.page.evaluate(() => navigator.clipboard.readText())).endsWith(long)),
      );
    });

    it("describes the candidates, adds and drops one, and opens the payload", async () => {
      const steps = (names) =>
        eventually(async () => assert.deepEqual(await sidebar.panel.locator(".steps p").allTextContents(), names));
      const toggle = (name) => sidebar.panel.getByRole("checkbox", { name: `Put ${name} in` }).click();
      await sidebar.type(request);
      await sidebar.shows("Translates a résumé into French.");
      await toggle("translate");
      await steps(["release-notes", "translate"]);
      await toggle("release-notes");
      await steps(["translate"]);
      await sidebar.button("Open in Editor").click();
      await editor.activeTab("Payload.md");
      await sidebar.button("Reset").click();
      await steps(["release-notes"]);
      await sidebar.button("Add another skill…").click();
      await editor.prompt("Search by name or description");
      await editor.pick("translate");
      await steps(["release-notes", "translate"]);
      await sidebar.button("Reset").click();
    });

    it("remembers the skill that the user chose for a request", async () => {
      await sidebar.type("mon CV pour Paris");
      await sidebar.shows("No skill matches.");
      await sidebar.panel.getByRole("group", { name: "translate" }).getByText("Use this skill").click();
      await editor.notification("ranks higher");
      const { skills } = (await sandbox.cli(["examples", "list", "translate", "--json"])).json;
      assert.match(JSON.stringify(skills), /mon CV pour Paris/);
    });

    it("keeps to a smaller budget, and opens a section at its source", async () => {
      await sidebar.type(request);
      await sidebar.choose("Size limit", "4,000 characters");
      await eventually(async () => assert.ok((await payload()).length <= 4000));
      await sidebar.button("Audience").click();
      await editor.page.locator(".statusbar", { hasText: "Ln 6, Col 1" }).waitFor();
    });

    it("saves a request as a trigger test, whose verdict then shows on the row", async () => {
      await sidebar.type(request);
      await sidebar.button("Save as a Trigger Test…").click();
      await editor.prompt("Which skill is the test for?");
      await editor.pick("release-notes");
      await editor.prompt("do with this request");
      await editor.pick("It should trigger");
      await editor.notification("Saved as a trigger test");
      const triggers = JSON.parse(
        readFileSync(sandbox.path(".agents/skills/release-notes/evals/triggers.json"), "utf8"),
      );
      assert.deepEqual(triggers, [{ query: request, should_trigger: true }]);
      const { verdict } = (await sandbox.cli(["evals", "run", "release-notes", "--json"])).json;
      await sidebar.showTab("Skills");
      await sidebar
        .row("release-notes")
        .getByRole("img", { name: `Evals: ${verdict}` })
        .waitFor();
    });

    it("turns routing by meaning on after a miss, and says what it downloads", async () => {
      await sidebar.type(request);
      await sidebar.shows("Order of work");
      assert.equal(await sidebar.button("Route by Meaning (1 MB)").count(), 0);
      await sidebar.type("book a table for dinner");
      await sidebar.button("Route by Meaning (1 MB)").click();
      assert.match(await editor.answerDialog("Download"), /Download 1 MB/);
      await sidebar.shows("Routing by meaning is on, and ready");
      await sidebar.button("Turn off").click();
      await sidebar.button("Route by Meaning").waitFor();
    });

    it("takes the focus from the palette, ready for typing", async () => {
      await sidebar.showTab("Skills");
      await editor.runCommand("Skilldeck: Compose");
      await sidebar.panel.locator("textarea:focus").waitFor();
    });

    it("says when nothing matches", async () => {
      await sidebar.type("book a table for dinner");
      await sidebar.shows("No skill matches.");
    });

    it("refuses an overlong request, and says why", async () => {
      await sidebar.type("word ".repeat(40_001));
      await sidebar.panel.getByRole("alert").getByText("the limit is 200,000").waitFor();
      await sidebar.type(request);
    });
  });

  describe("at 250 px", () => {
    for (const theme of Object.keys(THEMES)) {
      it(`gives axe-core nothing serious in ${theme}`, async () => {
        await resizeSidebar(editor, 250);
        await chooseTheme(editor, sidebar, theme);
        await sidebar.showTab("Skills");
        await sidebar.type("");
        await (await sidebar.open("broken")).getByText("Tokens").waitFor();
        await sidebar.assertAccessible();
        await sidebar.showTab("Compose");
        await sidebar.type("draft the changelog");
        await sidebar.shows("Order of work");
        await sidebar.assertAccessible();
      });
    }
  });
});
