import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { createSandbox } from "../support/sandbox";

process.env.TEMP = process.env.SKILLDECK_TEST_TEMP ?? process.env.TEMP;

const DRAIN_MS = 2000;

export const CONFIG = "~/.skilldeck/config.json";
export const FOREIGN_TEXT = "café 日本語 ✓";
export const QUIET_POWERSHELL = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };

/** A temporary home and project, with the variables that Windows gives a user's programs, and so without HOME. */
export function windowsSandbox(files = {}) {
  const { PATHEXT, ComSpec, TEMP } = process.env;
  const sandbox = createSandbox(files, { PATHEXT, ComSpec, TEMP, TMP: TEMP, ...QUIET_POWERSHELL });
  assert.match(sandbox.home, /^[A-Z]:\\.*ë /);
  delete sandbox.env.HOME;
  for (const [name, folder] of Object.entries({ APPDATA: "Roaming", LOCALAPPDATA: "Local" })) {
    sandbox.env[name] = sandbox.path(`~/AppData/${folder}`);
    mkdirSync(sandbox.env[name], { recursive: true });
  }
  return {
    ...sandbox,
    read: (name) => readFileSync(sandbox.path(name), "utf8"),
    /** Runs the CLI, and fails with all that it printed unless it succeeds. */
    async succeed(...args) {
      const result = await sandbox.cli(args);
      assert.equal(result.code, 0, `${args.join(" ")}\n${result.stdout}${result.stderr}`);
      return result;
    },
  };
}

/** Runs a program in a hidden console, as a client does. Under Wine, PowerShell ends in silence if it has no console. */
export async function runHidden({ folder, env }, [program, ...args], input = "") {
  const child = spawn(program, args, { cwd: folder, env, windowsHide: true });
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output)) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  child.stdin.on("error", () => undefined).end(input);
  // PowerShell makes Wine start its desktop, which inherits the pipes and never closes them.
  await Promise.race([once(child, "close"), once(child, "exit").then(() => setTimeout(DRAIN_MS))]);
  return { code: child.exitCode, ...output };
}
