// Retakes media/screenshots in a real editor, over examples/: `npm run package && npx tsx test/ui/screenshots.ts`.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../../src/core/project/project";
import { runTool } from "../../src/core/gateway/run";
import { approveTools } from "../../src/operations/scripts/approvals";
import { runEvals } from "../../src/operations/evals/run";
import { startEditor } from "../support/editor";
import { checkout, createSandbox, person } from "../support/sandbox";
import { resizeSidebar, sidebarOf } from "./sidebar-page";

const SCALE = 2;
const HOUR_MS = 3_600_000;
const SUMMARIZE = "csv-summary__summarize";
const CHECK_LINKS = "link-check__check-links";

async function main() {
  const sandbox = createSandbox({ "~/.codex/config.toml": "", "~/.claude/settings.json": "{}" });
  const folder = sandbox.path("~/examples");
  cpSync(join(checkout, "examples"), folder, { recursive: true });
  await runEvals.run(new Project(sandbox.host, folder), { all: true }, person);
  await approveTools.run(new Project(sandbox.host, folder), { names: [SUMMARIZE] }, person);
  await fillLedger(sandbox.host, folder);

  const settings = {
    "workbench.colorTheme": "Dark Modern",
    "editor.minimap.enabled": false,
    "editor.wordWrap": "on",
    "breadcrumbs.enabled": false,
    "window.commandCenter": false,
    "window.title": "${rootName}",
  };
  const editor = await startEditor(sandbox, { folders: [folder], settings });
  const { page } = editor;
  const devTools = await page.context().newCDPSession(page);

  async function save(name, part) {
    await page.mouse.move(900, 15);
    await page.waitForTimeout(2000);
    const clip = { ...(await page.locator(part).boundingBox()), scale: SCALE };
    const { data } = await devTools.send("Page.captureScreenshot", { clip });
    writeFileSync(join(checkout, "media", "screenshots", `${name}.png`), data, "base64");
  }

  try {
    mkdirSync(join(checkout, "media", "screenshots"), { recursive: true });
    const sidebar = await sidebarOf(editor);
    await resizeSidebar(editor, 380);
    await (await sidebar.open("csv-summary")).getByText("Clients", { exact: true }).waitFor();
    await sidebar.row("link-check").getByRole("img", { name: "Evals" }).waitFor();
    await save("skills", ".part.sidebar");

    await sidebar.showTab("Audit");
    await (await sidebar.open(CHECK_LINKS)).getByRole("button", { name: "Approve…" }).waitFor();
    await save("audit", ".part.sidebar");

    await sidebar.showTab("Ledger");
    await sidebar.panel.getByText("MCP · ok").first().click();
    await save("ledger", ".part.sidebar");

    await sidebar.showTab("Compose");
    await sidebar.type("Draft the release notes for 2.4, then check them for broken links");
    await sidebar.button("release-notes").click();
    await editor.activeTab("SKILL.md");
    await save("compose", ".part.sidebar");
    await save("overview", ".monaco-workbench");
  } finally {
    await editor.close();
  }
}

/** Really runs the examples' scripts, with the clock set back so that the runs spread over three weeks. */
async function fillLedger(host, folder) {
  for (let run = 0; run < 60; run++) {
    const now = () => new Date(Date.now() - (((run * run * 37) % 499) + run / 7) * HOUR_MS);
    const surface = ["mcp", "chat", "cli"][run % 3];
    const [name, args] = run % 7 === 3 || run % 6 === 2 ? [CHECK_LINKS, "README.md"] : [SUMMARIZE, "data/sales.csv"];
    const request = { name, args, pickedBy: surface === "cli" ? "person" : "model" };
    // A model's pick of the unapproved tool is refused, and that is recorded too.
    await runTool(new Project({ ...host, now }, folder), request, { surface }).catch(() => undefined);
  }
}

void main();
