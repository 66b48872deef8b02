/** Takes the arguments that test-electron gives desktop VS Code, and runs the same tests under code-server. */
import { dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import { format, parseArgs } from "node:util";
import { launchCodeServer, PATIENCE_MS } from "../support/editor-launch";
import { REPORT_MARK } from "./report-mark";

const SUITE_LIMIT_MS = 10 * 60_000;

async function main() {
  const { values, positionals } = parseArgs({ strict: false });
  const profile = ["user-data-dir", "extensions-dir"].map((name) => `--${name}=${values[name]}`);
  const root = dirname(values["user-data-dir"]);
  const { url, page, close } = await launchCodeServer({ root, profile, env: process.env, trusted: true });
  try {
    const log = [];
    let finish;
    const finished = new Promise((resolve) => (finish = resolve));
    await page.exposeFunction("codeAutomationExit", finish);
    await page.exposeFunction("codeAutomationLog", (_level, args) => {
      const line = format(...args);
      if (line.startsWith(REPORT_MARK)) console.log(line);
      else log.push(line);
    });
    const remote = (name) => [name, `vscode-remote://${new URL(url).host}${encodeURI(values[name])}`];
    const payload = JSON.stringify(["extensionDevelopmentPath", "extensionTestsPath"].map(remote));
    await page.goto(`${url}?${new URLSearchParams({ folder: positionals[0], payload })}`, { timeout: PATIENCE_MS });
    process.exitCode = await Promise.race([finished, setTimeout(SUITE_LIMIT_MS, 1, { ref: false })]);
    if (process.exitCode !== 0) console.log(`\nThe end of the editor's log:\n${log.slice(-15).join("\n")}`);
  } finally {
    await close();
  }
}

void main();
