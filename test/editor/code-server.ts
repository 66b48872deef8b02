/** Takes the arguments that test-electron gives desktop VS Code, and runs the same tests under code-server. */
import { dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import { format, parseArgs } from "node:util";
import { launchCodeServer, PATIENCE_MS } from "../support/editor-launch";

const SUITE_LIMIT_MS = 10 * 60_000;

async function main() {
  const { values, positionals } = parseArgs({ strict: false });
  const profile = ["user-data-dir", "extensions-dir"].map((name) => `--${name}=${values[name]}`);
  const root = dirname(values["user-data-dir"]);
  const { url, page, close } = await launchCodeServer({ root, profile, env: process.env, trusted: true });
  try {
    let finish;
    const finished = new Promise((resolve) => (finish = resolve));
    await page.exposeFunction("codeAutomationExit", finish);
    await page.exposeFunction("codeAutomationLog", (_level, args) => console.log(format(...args)));
    const remote = (name) => [name, `vscode-remote://${new URL(url).host}${encodeURI(values[name])}`];
    const payload = JSON.stringify(["extensionDevelopmentPath", "extensionTestsPath"].map(remote));
    await page.goto(`${url}?${new URLSearchParams({ folder: positionals[0], payload })}`, { timeout: PATIENCE_MS });
    process.exitCode = await Promise.race([finished, setTimeout(SUITE_LIMIT_MS, 1, { ref: false })]);
  } finally {
    await close();
  }
}

void main();
