import { readdirSync } from "node:fs";
import { join } from "node:path";
import Mocha from "mocha";
import * as vscode from "vscode";
import TallyReporter from "../support/tally-reporter";

/** The extension host calls this. */
export async function run() {
  await vscode.extensions.getExtension("skilldeck.skilldeck").activate();
  const mocha = new Mocha({ timeout: 120_000, forbidOnly: true, forbidPending: true, reporter: TallyReporter });
  for (const name of readdirSync(__dirname)) if (name.endsWith(".test.js")) mocha.addFile(join(__dirname, name));
  const failures = await new Promise((resolve) => mocha.run(resolve));
  if (failures > 0) throw new Error(`${failures} of the tests in the extension host failed.`);
}
