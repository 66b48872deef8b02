import assert from "node:assert/strict";
import { Project } from "../../src/core/project/project";
import { startEditor } from "../support/editor";
import { eventually } from "../support/eventually";
import { createSandbox, skill } from "../support/sandbox";
import { sidebarOf } from "./sidebar-page";

const translate = skill("translate", "Translates a text into French.", { root: "~/.agents/skills" });

describe("the sidebar in other kinds of window", function () {
  this.timeout(240_000);
  let editor;

  afterEach(async function () {
    if (this.currentTest.state === "failed") await editor?.screenshot(this.currentTest.title);
    await editor?.close();
  });

  const expectOff = ({ host }, folder, name) =>
    eventually(async () => assert.equal((await new Project(host, folder).library()).get(name).enabled, false));

  it("serves each folder of a multi-root window, in Restricted Mode and after trust", async () => {
    const sandbox = createSandbox({
      ...skill("migrations", "Writes database migrations.", {
        root: "server/.agents/skills",
        files: { "scripts/migrate.js": "console.log('migrated');\n" },
      }),
      ...skill("styles", "Writes stylesheets for web pages.", { root: "site/.agents/skills" }),
      ...translate,
    });
    const folders = [sandbox.path("server"), sandbox.path("site")];
    editor = await startEditor(sandbox, { folders, trusted: false });
    const sidebar = await sidebarOf(editor);
    await sidebar.lists(["migrations", "styles", "translate"]);
    assert.deepEqual(await sidebar.panel.locator(".heading .clip").allTextContents(), ["server", "site", "Global"]);

    await sidebar.row("translate").getByRole("checkbox").click();
    for (const folder of folders) await expectOff(sandbox, folder, "translate");

    await sidebar.showTab("Compose");
    await sidebar.type("write stylesheets for these web pages");
    await sidebar.shows("in site");

    await sidebar.showTab("Audit");
    await sidebar.shows("Restricted Mode");
    await editor.runCommand("Workspaces: Manage Workspace Trust");
    await editor.page.getByRole("button", { name: /^Trust(,|$)/ }).click();
    await sidebar.panel.getByText("Restricted Mode").waitFor({ state: "hidden" });
    await sidebar.lists(["migrations__migrate"]);
  });

  it("with no folder open, starts empty, lists global skills, and switches them everywhere", async () => {
    const sandbox = createSandbox();
    editor = await startEditor(sandbox, { folders: [] });
    const sidebar = await sidebarOf(editor);
    await sidebar.shows("No skills yet");
    await sidebar.assertAccessible();
    sandbox.write(translate);
    await sidebar.row("translate").getByRole("checkbox").click();
    await expectOff(sandbox, sandbox.folder, "translate");
  });
});
