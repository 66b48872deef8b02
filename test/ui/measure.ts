// Times the sidebar in a real editor: `npm run package && npx tsx test/ui/measure.ts <data folder> [skills]`.
import assert from "node:assert/strict";
import { readPool, resize } from "../../bench/support/data";
import { printTable, quantile } from "../../bench/support/report";
import { switchesIn, togglesFile } from "../../src/core/skills/toggles";
import { startEditor } from "../support/editor";
import { eventually } from "../support/eventually";
import { createSandbox } from "../support/sandbox";
import { watchTurns } from "./host-turns";
import { sidebarOf } from "./sidebar-page";

const TASK = "write a terraform module for an azure storage account";

/** Runs in the page: the time from each frame to the next, while every frame scrolls three rows. */
const SCROLL = `(async () => {
  const frames = [];
  for (let before = await new Promise(requestAnimationFrame); frames.length < 120; ) {
    document.querySelector(".tree").scrollTop += 132;
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - before);
    before = now;
  }
  return frames;
})()`;

/** Runs in the page: the time from each key until the list is filtered and laid out. */
const FILTER = `(async () => {
  const [field, times] = [document.querySelector("vscode-text-field").control, []];
  for (const word of ["kubernetes", "review", "spreadsheet"]) for (let length = 0; length <= word.length; length++) {
    const start = performance.now();
    field.value = word.slice(0, length);
    field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    await new Promise((resolve) => setTimeout(resolve));
    document.body.offsetHeight;
    times.push(performance.now() - start);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  return times;
})()`;

async function main(dataFolder, size) {
  const skills = resize(readPool(dataFolder), size);
  const sandbox = createSandbox(
    Object.fromEntries(skills.map(({ name, text }) => [`.agents/skills/${name}/SKILL.md`, text])),
  );
  const probe = watchTurns(sandbox.root);
  const editor = await startEditor(sandbox);
  const devTools = await editor.page.context().newCDPSession(editor.page);
  await devTools.send("Performance.enable", { timeDomain: "threadTicks" });
  const steps = [["Step", "Median, ms", "95th percentile, ms", "Mean CPU time, ms"]];
  const switchedOff = () => switchesIn(togglesFile(sandbox.host).read(), sandbox.folder).size;
  const turns = [["While", "Skilldeck's longest share of a turn, ms", "Longest turn, ms"]];

  async function during(title, work) {
    const result = await work();
    await editor.page.waitForTimeout(3000);
    const { ours, all } = await probe.longest();
    turns.push([title, ours.toFixed(0), all.toFixed(0)]);
    return result;
  }

  async function inPage(title, view, source) {
    const busy = async () =>
      (await devTools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
    const before = await busy();
    const times = await view.locator("body").evaluate((_, code) => (0, eval)(code), source);
    const cpu = (1000 * ((await busy()) - before)) / times.length;
    steps.push([title, ...[quantile(times, 0.5), quantile(times, 0.95), cpu].map((time) => time.toFixed(1))]);
  }

  try {
    await probe.started();
    const sidebar = await during("Starting, scanning and listing", async () => {
      const opened = await sidebarOf(editor);
      await eventually(() => opened.shows(`${size.toLocaleString("en")} skills`), 300_000);
      return opened;
    });
    const { panel, view } = sidebar;
    const first = await panel.locator(".name").first().textContent();
    await during("Switching one skill", async () => {
      await sidebar.row(first).getByRole("checkbox").click();
      await eventually(() => assert.equal(switchedOff(), 1));
    });
    await during("Opening a row", async () => (await sidebar.open(first)).getByText("Tokens").waitFor());
    await during("Following an edit", async () => {
      sandbox.write({
        [`.agents/skills/${first}/SKILL.md`]: `---\nname: ${first}\ndescription: Edited just now.\n---\nBody.\n`,
      });
      await sidebar.shows("Edited just now.");
    });
    await during("Listing the problems of one skill in eight", async () => {
      const misnamed = skills.filter((_, at) => at % 8 === 7);
      for (const { name } of misnamed)
        sandbox.write({
          [`.agents/skills/${name}/SKILL.md`]: `---\nname: not-${name}\ndescription: Works.\n---\nBody.\n`,
        });
      await editor.page
        .locator('[id="status.problems"]', { hasText: /^\s*(?:\d+K|\d{3})/ })
        .waitFor({ timeout: 120_000 });
    });
    await inPage("A frame that scrolls three rows", view, SCROLL);
    await inPage("A key in the search", view, FILTER);
    await during("Composing", async () => {
      await sidebar.showTab("Compose");
      await panel.getByRole("textbox").pressSequentially(TASK, { delay: 60 });
      await panel.getByRole("region").getByText(TASK.slice(0, 40)).waitFor();
    });
    console.log(`"${TASK}" selects ${await panel.locator(".steps p").allTextContents()}.`);
    await during("Switching every skill", async () => {
      await sidebar.showTab("Skills");
      await sidebar.type("");
      const all = panel.getByRole("checkbox", { name: "under Workspace" });
      await all.click();
      await eventually(() => assert.equal(switchedOff(), 0));
      await all.click();
      await eventually(() => assert.equal(switchedOff(), size));
    });

    printTable(`Processor time of the extension host, with ${size} skills`, turns);
    printTable("The page", steps);
  } finally {
    await editor.close();
  }
}

void main(process.argv[2], Number(process.argv[3] ?? 10_000));
