import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createProfile, launchCodeServer, launchDesktop, PATIENCE_MS } from "./editor-launch";
import { usesCodeServer } from "./editor-programs";
import { installScriptedModel } from "./editor-scripted-model/install";
import { eventually } from "./eventually";
import { checkout } from "./sandbox";

export const vsixPath = join(checkout, "skilldeck.vsix");

/**
 * Opens a real VS Code on a sandbox, with the packaged extension installed. A launch takes many seconds, so share one
 * between the tests of a file. Several `folders` make a multi-root window, and none an empty one. `trusted: false` is
 * Restricted Mode. `scriptedModel` adds a chat model for `scriptModel` to direct.
 */
export async function startEditor(
  sandbox,
  { folders = [sandbox.folder], settings, trusted = true, scriptedModel = false } = {},
) {
  if (!existsSync(vsixPath)) throw new Error("There is no skilldeck.vsix. Run `npm run package` first.");
  const root = join(sandbox.root, "editor");
  const profile = createProfile(root, settings);
  if (scriptedModel) installScriptedModel(root);
  const options = { root, profile, env: sandbox.env, extensions: [vsixPath], trusted };
  const target = folders.length > 1 ? writeWorkspaceFile(root, folders) : folders[0];
  const { url, page, close } = await (usesCodeServer()
    ? launchCodeServer(options)
    : launchDesktop({ ...options, target }));
  page.setDefaultTimeout(PATIENCE_MS / 2);
  try {
    const query = target ? { [folders.length > 1 ? "workspace" : "folder"]: target } : { ew: "true" };
    if (url) await page.goto(`${url}?${new URLSearchParams(query)}`, { timeout: PATIENCE_MS });
    const ready = settings?.["skilldeck.enabled"] === false ? page.locator(".activitybar") : activityIcon(page);
    await ready.waitFor({ timeout: PATIENCE_MS });
  } catch (error) {
    await close();
    throw error;
  }
  return { page, close, settingsFile: join(root, "user-data", "User", "settings.json"), ...controlsOf(page) };
}

function controlsOf(page) {
  const input = page.locator(".quick-input-widget .quick-input-box input");
  const rows = page.locator(".quick-input-list .monaco-list-row");
  const rowWith = (label) => rows.filter({ has: page.locator(".label-name", { hasText: label }) }).first();
  const dialog = page.locator(".monaco-dialog-box");
  const sidebar = page
    .frameLocator('iframe.webview.ready[src*="extensionId=skilldeck.skilldeck"][src*="purpose=webviewView"]')
    .frameLocator("#active-frame");

  /** Waits for the quick pick or input box whose title, prompt or placeholder has `text`. */
  async function prompt(text) {
    const widget = page.locator(".quick-input-widget:visible");
    await widget
      .filter({ hasText: text })
      .or(widget.filter({ has: page.getByPlaceholder(text) }))
      .waitFor();
  }

  /** Chooses the row that has `label` in the open quick pick. */
  async function pick(label, typed = label) {
    await input.fill(typed);
    // A click on a row can miss while the list is being filtered, so the keyboard walks to it.
    const row = rowWith(label);
    await row.waitFor();
    await eventually(async () => {
      if ((await row.getAttribute("class")).includes("focused")) return;
      await page.keyboard.press("ArrowDown");
      throw new Error(`The row "${label}" never got the focus.`);
    });
    await page.keyboard.press("Enter");
  }

  const activeTab = (name) => page.locator(".editor-group-container.active .tab.active", { hasText: name }).waitFor();

  /** The frame of the page in the editor area that is named "browse", "review" or "question", once it has loaded. */
  async function findPanel(name) {
    for (const frame of page.frames()) {
      const found = frame.locator(`body[data-page="${name}"] main`);
      if (await found.count().catch(() => 0)) return frame;
    }
  }

  const panel = (name) =>
    eventually(
      async () => (await findPanel(name)) ?? Promise.reject(new Error(`No ${name} page is open.`)),
      PATIENCE_MS / 2,
    );

  /** Presses a button that closes its page, and returns what the page said. */
  async function answerPanel(name, button) {
    const frame = await panel(name);
    const text = await frame.locator("body").innerText();
    const target = frame.getByRole("button", { name: button, exact: true });
    await target.waitFor();
    // The page can be gone before the click has been reported as done.
    await target.click().catch((error) => frame.isDetached() || Promise.reject(error));
    await eventually(() => frame.isDetached() || Promise.reject(new Error(`The ${name} page is still open.`)));
    return text;
  }

  return {
    panel,
    answerPanel,
    activeTab,
    prompt,
    pick,
    rows,
    dialog,
    sidebar,
    /** The rendered Markdown report, while just one is open. */
    report: page.frameLocator('iframe.webview.ready[src*="markdown-language-features"]').frameLocator("#active-frame"),

    /** Runs a command by its title in the palette, such as "Skilldeck: New Skill". */
    async runCommand(title) {
      // While the editor is still loading, a key can be lost, and an open palette misses commands that arrive.
      await eventually(async () => {
        if (await input.isVisible()) await page.keyboard.press("Escape");
        await page.keyboard.press("F1");
        await input.fill(`>${title}`, { timeout: 3000 });
        await rowWith(title).waitFor({ timeout: 5000 });
      });
      await pick(title, `>${title}`);
    },

    async openFile(path) {
      await page.keyboard.press("ControlOrMeta+P");
      await pick(basename(path), path);
      await activeTab(basename(path));
    },

    /** An open context menu ignores a click that comes at once, so the key chooses. */
    async chooseFromMenu(label) {
      await page.getByRole("menuitem", { name: label }).hover();
      await page.keyboard.press("Enter");
    },

    /** Fills the input box whose title or prompt has `question`, and accepts it. */
    async answer(question, text) {
      await prompt(question);
      await input.fill(text);
      await page.keyboard.press("Enter");
    },

    /** Waits for a question, presses `button`, and returns what it said. A long question is a page and no dialog. */
    async answerDialog(button) {
      const isPage = await eventually(async () => {
        if (await dialog.isVisible()) return false;
        return (await findPanel("question")) ? true : Promise.reject(new Error("No question is open."));
      }, PATIENCE_MS / 2);
      if (isPage) return answerPanel("question", button);
      const text = await dialog.innerText();
      const shown = await dialog.elementHandle();
      await dialog.getByRole("button", { name: button, exact: true }).click();
      await shown.waitForElementState("hidden");
      return text;
    },

    /** Waits for a notification that has `text`, and returns its locator. */
    async notification(text) {
      const toast = page.locator(".notification-toast", { hasText: text }).first();
      await toast.waitFor();
      return toast;
    },

    /** Shows the sidebar, and returns the frame of its page. */
    async openSidebar() {
      if ((await activityIcon(page).locator("..").getAttribute("aria-selected")) !== "true")
        await activityIcon(page).click();
      // A pointer left on the activity bar opens a tooltip over the page.
      await page.locator(".part.sidebar .title-label").first().hover();
      return sidebar;
    },

    /** Saves out/screenshots/`name`.png. */
    async screenshot(name) {
      mkdirSync(join(checkout, "out", "screenshots"), { recursive: true });
      await page.screenshot({ path: join(checkout, "out", "screenshots", `${name.replace(/\W+/g, "-")}.png`) });
    },
  };
}

function activityIcon(page) {
  return page.locator('.activitybar a.action-label[aria-label^="Skilldeck"]');
}

function writeWorkspaceFile(root, folders) {
  const file = join(root, "test.code-workspace");
  writeFileSync(file, JSON.stringify({ folders: folders.map((path) => ({ path })) }));
  return file;
}
