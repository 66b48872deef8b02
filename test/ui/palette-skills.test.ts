import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { startEditor } from "../support/editor";
import { eventually } from "../support/eventually";
import { createSandbox, skill } from "../support/sandbox";
import { serveModel, tinyModel } from "../support/tiny-model";

describe("the palette, in a window with two folders", () => {
  const tiny = tinyModel();
  let hub, sandbox, editor;

  before(async () => {
    hub = await serveModel(tiny);
    sandbox = createSandbox(
      {
        "~/.skilldeck/semantic/model.json": { json: { version: 1, model: tiny.model } },
        ...skill("tide-tables", "Predicts high and low tides for a harbour.", { root: "harbour/.agents/skills" }),
        ...skill("knots", "Explains how to tie sailing knots.", { root: "~/.agents/skills" }),
        "dépôt 港/.agents/skills/broken/SKILL.md": "---\nname: <b>[x](command:a)</b>\ndescription: Is broken.\n---\n",
      },
      { HF_ENDPOINT: hub.url },
    );
    editor = await startEditor(sandbox, { folders: [sandbox.path("harbour"), sandbox.path("dépôt 港")] });
  });
  afterEach(function () {
    return editor.screenshot(this.currentTest.title);
  });
  after(() => Promise.all([editor?.close(), hub.close()]));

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

  it("Escape ends a command with no message", async () => {
    await editor.runCommand("Skilldeck: New Skill");
    await editor.prompt("Start from a template");
    await editor.page.keyboard.press("Escape");
    await editor.runCommand("Skilldeck: Undo Budget Fits");
    await editor.prompt("Which folder?");
    await editor.pick("harbour");
    await editor.notification("There is no fit to undo.");
    // The progress of the second command fades out a moment later.
    await eventually(async () => assert.equal(await editor.page.locator(".notification-toast").count(), 1));
  });

  it("Rescan counts each folder's skills", async () => {
    await editor.runCommand("Skilldeck: Rescan");
    await editor.notification("Found 2 skills for harbour, 3 skills for dépôt 港 (1 with errors).");
  });

  it("Doctor reports on each folder, with the next step, and a skill's markup stays text", async () => {
    await editor.runCommand("Skilldeck: Doctor");
    const tree = editor.page.getByRole("tree", { name: "Doctor" });
    await tree.getByText("harbour", { exact: true }).click();
    await tree.getByText("Fix Skills' Problems…").waitFor();
    assert.match(await tree.innerText(), /dépôt 港[^]*Skill files[^]*The name differs/);
    assert.equal(await tree.locator("b, a[href], a[data-href]").count(), 0);
    await editor.page.getByRole("button", { name: "Close Doctor" }).click();
  });

  it("Compose starts from the selection", async () => {
    sandbox.write({ "harbour/task.txt": "predict the low tides for this harbour" });
    await editor.openFile(sandbox.path("harbour/task.txt"));
    await editor.runCommand("Select All");
    await editor.runCommand("Skilldeck: Compose");
    await editor.sidebar.getByText("tide-tables").filter({ visible: true }).first().waitFor();
  });

  it("Route by Meaning states the size, can be cancelled while it downloads, and turns on and off", async () => {
    const isOn = () =>
      sandbox
        .project()
        .config()
        .layers.some(({ settings }) => settings.semantic);
    async function choose(label) {
      await editor.runCommand("Skilldeck: Route by Meaning");
      await editor.prompt("Routing by meaning is");
      await editor.pick(label);
    }
    const { send } = hub;
    hub.send = (response, bytes) => response.write(bytes.subarray(0, 10));
    await choose("Turn on");
    await editor.dialog.waitFor();
    assert.deepEqual(hub.requested, []);
    assert.match(await editor.answerDialog("Download"), /Download 1 MB/);
    const progress = await editor.notification("Downloading the model");
    await progress.getByRole("button", { name: "Cancel" }).click();
    await progress.waitFor({ state: "hidden" });
    assert.ok(!isOn());

    hub.send = send;
    await choose("Turn on");
    await editor.answerDialog("Download");
    await editor.notification("Routing by meaning is on, and ready for 2 skills.");
    assert.ok(isOn());
    await choose("Turn off");
    await eventually(() => assert.ok(!isOn()));
  });
});
