import { existsSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import spawn from "cross-spawn";
import which from "which";
import { UserError } from "../system/errors";
import type { Environment, Host } from "../system/host";
import { isInside, realPath } from "../system/paths";

const PROBE_TIMEOUT_MS = 10_000;
const INSTALLATION_PARTS = ["bin", "lib", "lib64", "libexec", "ssl", "share/zoneinfo", "pyvenv.cfg"];

/** What makes each interpreter print its real executable, then any further folders that it needs. */
const PROBES: Record<string, string[]> = {
  python3: [
    ...["-I", "-S", "-c"],
    "import sys, site; print(sys.executable, sys.base_prefix + '/lib', site.getusersitepackages(), sep='\\n')",
  ],
  node: ["-p", "process.execPath"],
  pwsh: ["-NoProfile", "-NonInteractive", "-Command", "[Environment]::ProcessPath"],
};

export interface Interpreter {
  executable: string;
  /** Its own arguments, which go before the script. */
  options: string[];
  env: Environment;
}

/** An interpreter as the sandbox needs it: past any version manager's shim, with the files that it is made of. */
export interface Installation {
  executable: string;
  paths: string[];
}

const installations = new Map<string, Promise<Installation>>();

/** `command` is a tool's. */
export function findInterpreter(host: Host, command: string): Interpreter | undefined {
  const options = command === "pwsh" ? ["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File"] : [];
  const executable = candidatesFor(host, command)
    .map((name) => findProgram(host, name))
    .find(Boolean);
  if (executable) return { executable, options, env: {} };
  // The editor's own runtime serves where Node is not installed.
  return command === "node" ? { executable: process.execPath, options, env: { ELECTRON_RUN_AS_NODE: "1" } } : undefined;
}

export function missingInterpreter(host: Host, command: string, exitCode: number): UserError {
  const advice = command === "python3" ? ", or set SKILLDECK_PYTHON to its path" : "";
  const names = candidatesFor(host, command).join(" or ");
  return new UserError(
    "missing-interpreter",
    `The script needs ${names}, which was not found. Install it${advice}.`,
    exitCode,
  );
}

/** Never takes a program from the working directory, as Windows and a relative entry of PATH would. */
export function findProgram({ env }: Host, name: string): string | undefined {
  const folders = (env.PATH ?? env.Path ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  for (const candidate of name === basename(name) ? folders.map((folder) => join(folder, name)) : [resolve(name)]) {
    const found = which.sync(candidate, { nothrow: true });
    if (found) return found;
  }
  return undefined;
}

export function installationOf(host: Host, command: string, interpreter: Interpreter): Promise<Installation> {
  const key = `${host.home}\n${interpreter.executable}`;
  if (!installations.has(key)) installations.set(key, probe(host, command, interpreter));
  return installations.get(key)!;
}

/** The program's standard output, or undefined if it fails. */
export function outputOf(program: string, args: string[], env: Environment, cwd: string): Promise<string | undefined> {
  return new Promise((done) => {
    let output = "";
    const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "ignore"], timeout: PROBE_TIMEOUT_MS });
    child.stdout!.setEncoding("utf8").on("data", (text: string) => (output += text));
    child.on("error", () => done(undefined)).on("close", (code) => done(code === 0 ? output : undefined));
  });
}

function candidatesFor({ env, platform }: Host, command: string): string[] {
  if (command === "pwsh") return platform === "win32" ? ["pwsh", "powershell"] : ["pwsh"];
  if (command !== "python3") return [command];
  const chosen = env.SKILLDECK_PYTHON || env.PARASITE_SKILL_PYTHON;
  return chosen ? [chosen] : platform === "win32" ? ["python", "python3", "py"] : ["python3", "python"];
}

async function probe(host: Host, command: string, interpreter: Interpreter): Promise<Installation> {
  const args = PROBES[command];
  // Asked outside the project, whose files could point a version manager at any program.
  const output = args && (await outputOf(interpreter.executable, args, { ...host.env, ...interpreter.env }, "/"));
  const [executable = interpreter.executable, ...more] = (output ?? "").split("\n").filter((line) => isAbsolute(line));
  const parts = [executable, realPath(executable)].flatMap((file) =>
    basename(dirname(file)) === "bin"
      ? INSTALLATION_PARTS.map((part) => join(file, "..", "..", part))
      : [isInside(dirname(file), host.home) ? file : dirname(file)],
  );
  return { executable, paths: [...parts, ...more].filter((path) => existsSync(path)) };
}
