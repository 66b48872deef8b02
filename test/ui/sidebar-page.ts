import assert from "node:assert/strict";
import axe from "axe-core";
import { eventually } from "../support/eventually";

/** Opens the sidebar of a running editor, and returns ways to find things in its page. */
export async function sidebarOf(editor) {
  const view = await editor.openSidebar();
  const panel = view.getByRole("tabpanel");
  const row = (name) => panel.locator(".item").filter({ has: view.locator(".name").getByText(name, { exact: true }) });
  await view.getByRole("tab", { name: "Skills" }).waitFor({ timeout: 90_000 });
  // The activity bar's tooltip can stay open over the tabs until something is clicked.
  await editor.page.locator(".part.sidebar .title-label").first().click();

  return {
    view,
    /** The tab that is in front. */
    panel,
    row,
    button: (name) => panel.getByRole("button", { name, exact: true }),
    showTab: (name) => view.getByRole("tab", { name }).click(),
    type: (text) => panel.getByRole("textbox").fill(text),
    shows: (text) => panel.getByText(text).first().waitFor(),

    /** Waits until the rows that are drawn have exactly these names. */
    lists: (names) => eventually(async () => assert.deepEqual(await panel.locator(".name").allTextContents(), names)),

    async choose(label, option) {
      await panel.getByRole("combobox", { name: label }).click();
      await panel.getByRole("option", { name: option, exact: true }).click();
    },

    /** Opens a row, if it is closed, and returns it. */
    async open(name) {
      if ((await row(name).getAttribute("aria-expanded")) === "false") await row(name).locator(".subtitle").click();
      return row(name);
    },

    async assertAccessible() {
      const { violations } = await view
        .locator("body")
        .evaluate((_, source) => (0, eval)(`${source}; axe.run()`), axe.source);
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      assert.deepEqual(
        serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
        [],
      );
    },
  };
}

/** Drags the side bar's edge until it is `width` pixels wide. */
export async function resizeSidebar({ page }, width) {
  const box = await page.locator(".part.sidebar").boundingBox();
  await page.mouse.move(box.x + box.width, box.y + 20);
  await page.mouse.down();
  await page.mouse.move(box.x + width, box.y + 20, { steps: 4 });
  await page.mouse.up();
}

export const THEMES = {
  "Light Modern": "vscode-light",
  "Dark Modern": "vscode-dark",
  "Dark High Contrast": "vscode-high-contrast",
};

export async function chooseTheme(editor, { view }, theme) {
  await editor.runCommand("Preferences: Color Theme");
  await editor.prompt("Select Color Theme");
  await editor.pick(theme);
  await view.locator(`body.${THEMES[theme]}`).waitFor();
}
