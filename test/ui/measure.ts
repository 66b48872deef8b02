// Times the sidebar in a real editor: `npm run package && npx tsx test/ui/measure.ts <data folder> [skills]`.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { readPool, resize } from "../../bench/support/data";
import { printTable, quantile } from "../../bench/support/report";
import { startEditor } from "../support/editor";
import { eventually } from "../support/eventually";
import { createSandbox } from "../support/sandbox";
import { sidebarOf } from "./sidebar-page";

const TASK = "write a terraform module for an azure storage account";

/** Runs in the extension host. It logs how long each turn of the event loop took, by the clock and in CPU time. */
const probe = (log) => `exports.activate = () => {
  const now = () => [performance.now(), (process.threadCpuUsage().user + process.threadCpuUsage().system) / 1000];
  let before = now();
  setInterval(() => {
    const turn = now().map((time, at) => Math.round(time - before[at]));
    if (turn[0] > 8) require("node:fs").appendFileSync(${JSON.stringify(log)}, turn + "\\n");
    before = now();
  }, 1);
};`;

/** Runs in the page: the time from each frame to the next, while every frame scrolls three rows. */
const SCROLL = `(async () => {
  const frames = [];
  for (let before = await new Promise(requestAnimationFrame); frames.length < 240; ) {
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
  const log = join(sandbox.root, "turns.csv");
  const editor = await startEditor(sandbox, { extensions: [packProbe(sandbox.root, log)] });
  const turns = [["While", "Longest turn, ms", "Of CPU time, ms"]];

  async function during(title, work) {
    writeFileSync(log, "0,0\n");
    const result = await work();
    await editor.page.waitForTimeout(1500);
    const logged = readFileSync(log, "utf8").trim().split("\n");
    turns.push([title, ...[0, 1].map((column) => Math.max(...logged.map((line) => Number(line.split(",")[column]))))]);
    return result;
  }

  try {
    const sidebar = await during("Scanning and listing", async () => {
      const opened = await sidebarOf(editor);
      await eventually(() => opened.shows(`${size.toLocaleString("en")} skills`), 300_000);
      return opened;
    });
    const { panel, view } = sidebar;
    const first = await panel.locator(".name").first().textContent();
    await during("Switching one skill", async () => {
      await sidebar.row(first).getByRole("checkbox").click();
      await eventually(() => JSON.parse(readFileSync(sandbox.path("~/.skilldeck/toggles.json"), "utf8")));
    });
    await during("Opening a row", async () => (await sidebar.open(first)).getByText("Tokens").waitFor());
    await during("Following an edit", async () => {
      sandbox.write({
        [`.agents/skills/${first}/SKILL.md`]: `---\nname: ${first}\ndescription: Edited just now.\n---\nBody.\n`,
      });
      await sidebar.shows("Edited just now.");
    });
    const inPage = (source) => view.locator("body").evaluate((_, code) => (0, eval)(code), source);
    const page = { "A frame while scrolling": await inPage(SCROLL), "A key in the search": await inPage(FILTER) };
    await during("Composing", async () => {
      await sidebar.showTab("Compose");
      await panel.getByRole("textbox").pressSequentially(TASK, { delay: 60 });
      await panel.getByRole("region").getByText(TASK).waitFor();
    });
    console.log(`"${TASK}" selects ${await panel.locator(".steps p").allTextContents()}.`);
    await editor.screenshot(`compose-${size}`);
    await during("Switching every skill", async () => {
      await sidebar.showTab("Skills");
      await sidebar.type("");
      await panel.getByRole("checkbox", { name: "under Workspace" }).click();
      await panel.getByRole("checkbox", { name: "under Workspace" }).click();
      await eventually(async () => (await sandbox.cli(["list", "--json"])).json.at(-1).enabled && Promise.reject());
    });

    printTable(`The extension host, with ${size} skills`, turns);
    const spread = (times) => [0.5, 0.95].map((share) => quantile(times, share).toFixed(1));
    const rows = Object.entries(page).map(([title, times]) => [title, ...spread(times)]);
    printTable("The page", [["", "Median, ms", "95th percentile, ms"], ...rows]);
  } finally {
    await editor.close();
  }
}

function packProbe(folder, log) {
  const identity = { name: "probe", publisher: "skilldeck", version: "1.0.0" };
  const manifest = { ...identity, engines: { vscode: "^1.104.0" }, main: "probe.js", activationEvents: ["*"] };
  const files = { "package.json": strToU8(JSON.stringify(manifest)), "probe.js": strToU8(probe(log)) };
  writeFileSync(join(folder, "probe.vsix"), zipSync({ extension: files }));
  return join(folder, "probe.vsix");
}

void main(process.argv[2], Number(process.argv[3] ?? 10_000));
