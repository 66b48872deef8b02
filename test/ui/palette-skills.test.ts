import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { startEditor } from "../support/editor";
import { createSandbox, skill } from "../support/sandbox";

describe("the palette, in a window with two folders", () => {
  let sandbox, editor;

  before(async () => {
    sandbox = createSandbox({
      ...skill("tide-tables", "Predicts high and low tides for a harbour.", { root: "harbour/.agents/skills" }),
      ...skill("knots", "Explains how to tie sailing knots.", { root: "~/.agents/skills" }),
      "dépôt 港/.agents/skills/broken/SKILL.md": "---\nname: <b>[x](command:a)</b>\ndescription: Is broken.\n---\n",
    });
    editor = await startEditor(sandbox, { folders: [sandbox.path("harbour"), sandbox.path("dépôt 港")] });
  });
  afterEach(function () {
    return editor.screenshot(this.currentTest.title);
  });
  after(() => editor?.close());

  it("Open Skill lists a global skill once, and finds a skill by its description", async () => {
    await editor.runCommand("Skilldeck: Open Skill");
    await editor.prompt("Search by name or description");
    assert.equal(await editor.rows.filter({ hasText: "knots" }).count(), 1);
    await editor.pick("tide-tables", "low tides");
    await editor.page.locator(".view-line", { hasText: "name: tide-tables" }).waitFor();
  });

  it("New Skill refuses a bad or taken name, then writes the template into the chosen folder", async () => {
    await editor.runCommand("Skilldeck: New Skill");
    await editor.prompt("Start from a template");
    await editor.pick("Instructions and a script");
    await editor.prompt("Where should it go?");
    await editor.pick("Workspace", "dépôt");
    await editor.answer("Name the skill", "../escape");
    await editor.answer("lower-case letters", "broken");
    await editor.answer("already exists", "log-book");
    await editor.answer("Say what it does", "Keeps the log: courses and weather.");
    await editor.page.locator(".view-line", { hasText: "name: log-book" }).waitFor();
    const folder = sandbox.path("dépôt 港/.agents/skills/log-book");
    assert.match(readFileSync(`${folder}/SKILL.md`, "utf8"), /description: "Keeps the log: courses and weather."/);
    assert.ok(existsSync(`${folder}/scripts/main.py`));
  });

  it("Rescan counts each folder's skills", async () => {
    await editor.runCommand("Skilldeck: Rescan");
    await editor.notification("Found 2 skills for harbour, 3 skills for dépôt 港 (1 with errors).");
  });

  it("Doctor reports on each folder, with the next step, and a skill's markup stays text", async () => {
    await editor.runCommand("Skilldeck: Doctor");
    await editor.report.getByRole("heading", { name: "Doctor: harbour" }).waitFor();
    const text = await editor.report.locator("body").innerText();
    assert.match(text, /Doctor: dépôt 港[^]*✗ spec[^]*broken[^]*Next: /);
    assert.equal(await editor.report.locator("b, a").count(), 0);
  });
});
