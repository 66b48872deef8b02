import { readdirSync } from "node:fs";
import { join } from "node:path";
import { format } from "node:util";
import Mocha from "mocha";
import * as vscode from "vscode";
import TallyReporter from "../support/tally-reporter";
import { REPORT_MARK } from "./report-mark";

/** The extension host calls this. */
export async function run() {
  await vscode.extensions.getExtension("skilldeck.skilldeck").activate();
  Mocha.reporters.Base.consoleLog = (...args) => console.log(format(...args).replace(/^/gm, REPORT_MARK));
  const mocha = new Mocha({ timeout: 120_000, forbidOnly: true, forbidPending: true, reporter: TallyReporter });
  for (const name of readdirSync(__dirname)) if (name.endsWith(".test.js")) mocha.addFile(join(__dirname, name));
  const failures = await new Promise((resolve) => mocha.run(resolve));
  if (failures > 0) throw new Error(`${failures} of the tests in the extension host failed.`);
}
