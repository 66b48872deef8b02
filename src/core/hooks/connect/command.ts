// How a client is told to start `skilldeck hook`: as a line for its shell, or as a function in a plugin.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shlex";
import { launcherFile } from "../../clients/launcher";
import { type Runtime, runtimeVariables } from "../../clients/registration";
import { findProgram } from "../../gateway/programs";
import { findWindowsBash } from "../../gateway/windows";
import type { Host } from "../../system/host";
import { TIMEOUT_SECONDS } from "../dialects/common";
import type { Dialect } from "../dialects/dialect";

export interface HookCommand {
  program: string;
  args: string[];
  env: Record<string, string>;
}

export function hookCommand(host: Host, { id, registration }: Dialect, runtime: Runtime): HookCommand {
  const args = [launcherFile(host), "hook", "--client", registration.homeOf ?? id];
  return { program: runtime.command, args, env: runtimeVariables(runtime, host) };
}

/**
 * One entry of a client's list of hooks. Its command succeeds even if Skilldeck or Node has been removed, because
 * Copilot denies every tool call after a hook fails, and other clients block the prompt on exit code 2.
 */
export function hookEntry(host: Host, { registration }: Dialect, command: HookCommand): Record<string, unknown> {
  const { layout, timeout, windowsKeys = [], takesArgs, fallsBackToCmd, needsExitCode = false } = registration;
  const shared = { ...(layout === "groups" && { type: "command" }), command: "", ...(timeout && { timeout }) };
  if (host.platform !== "win32") return { ...shared, command: posixLine(command, needsExitCode) };
  if (takesArgs) {
    if (Object.keys(command.env).length === 0) return { ...shared, command: command.program, args: command.args };
    // Only a shell can set variables. This client's is Git Bash if that is installed, and otherwise PowerShell.
    if (findWindowsBash(host)) return { ...shared, command: posixLine(command, needsExitCode) };
  }
  const line = fallsBackToCmd && !hasPowerShell(host) ? cmdLine(command) : powerShellLine(command, needsExitCode);
  return { ...shared, ...Object.fromEntries(["command", ...windowsKeys].map((key) => [key, line])) };
}

function posixLine({ program, args, env }: HookCommand, needsExitCode: boolean): string {
  const assignments = Object.entries(env).map(([name, value]) => `${name}=${quote(value)}`);
  return [...assignments, ...[program, ...args].map(quote), ...(needsExitCode ? [] : ["|| true"])].join(" ");
}

function powerShellLine({ program, args, env }: HookCommand, needsExitCode: boolean): string {
  // PowerShell takes the typographic single quotes for quotes too.
  const literal = (text: string): string => `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
  const assignments = Object.entries(env).map(([name, value]) => `$env:${name}=${literal(value)}`);
  // PowerShell waits for a windowed program, such as the editor acting as Node, only if its output is piped.
  const call = `& ${[program, ...args].map(literal).join(" ")}${env.ELECTRON_RUN_AS_NODE ? " | Write-Output" : ""}`;
  return [...assignments, call, `exit ${needsExitCode ? "$LASTEXITCODE" : 0}`].join("; ");
}

function cmdLine({ program, args, env }: HookCommand): string {
  const assignments = Object.entries(env).map(([name, value]) => `set "${name}=${value}"`);
  return [...assignments, [program, ...args].map((word) => `"${word}"`).join(" "), "exit 0"].join(" & ");
}

/** Looks where Codex does: on the PATH, and where each of the two PowerShells is usually installed. */
function hasPowerShell(host: Host): boolean {
  const { ProgramFiles, SystemRoot } = host.env;
  const usual = [
    ProgramFiles && join(ProgramFiles, "PowerShell", "7", "pwsh.exe"),
    SystemRoot && join(SystemRoot, "System32", "WindowsPowerShell", "v1.0", "powershell.exe"),
  ];
  return (
    usual.some((file) => file && existsSync(file)) || ["pwsh", "powershell"].some((name) => findProgram(host, name))
  );
}

/** The start of a plugin's source. It defines `send(event)`, which never fails. */
export function sendFunction({ program, args, env }: HookCommand): string {
  return `// Written by "skilldeck connect", and removed by "skilldeck disconnect". Edits to it will be lost.
import { execFile } from "node:child_process";

const PROGRAM = ${JSON.stringify(program)};
const ARGS = ${JSON.stringify(args)};
const OPTIONS = { env: { ...process.env, ...${JSON.stringify(env)} }, timeout: ${TIMEOUT_SECONDS * 1000}, windowsHide: true };

const send = (event) =>
  new Promise((resolve) => {
    const { stdin } = execFile(PROGRAM, ARGS, OPTIONS, (_error, stdout) => resolve(stdout));
    stdin.on("error", () => {}).end(JSON.stringify(event));
  })
    .then((stdout) => JSON.parse(stdout) ?? {})
    .catch(() => ({}));
`;
}
