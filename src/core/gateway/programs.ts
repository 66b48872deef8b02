import { spawn as spawnDirectly, type SpawnOptions, type ChildProcess } from "node:child_process";
import { basename, delimiter, isAbsolute, join, resolve } from "node:path";
import spawnThroughShim from "cross-spawn";
import which from "which";
import { messageOf } from "../system/errors";
import type { Environment, Host } from "../system/host";

const PROBE_TIMEOUT_MS = 10_000;

export interface Captured {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** Never takes a program from the working directory, as Windows and a relative entry of PATH would. */
export function findProgram(
  host: Host,
  name: string,
  accepts: (path: string) => boolean = () => true,
): string | undefined {
  for (const candidate of name === basename(name)
    ? pathFolders(host).map((folder) => join(folder, name))
    : [resolve(name)]) {
    const found = which.sync(candidate, { nothrow: true });
    if (found && accepts(found)) return found;
  }
  return undefined;
}

export function pathFolders({ env }: Host): string[] {
  return (env.PATH ?? env.Path ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
}

/** cross-spawn starts Windows' `.cmd` files, but would send a program from the Microsoft Store through cmd.exe too. */
export function spawn(program: string, args: string[], options: SpawnOptions): ChildProcess {
  return (/\.exe$/i.test(program) ? spawnDirectly : spawnThroughShim)(program, args, options);
}

/** Runs a short query. By default it runs outside any project, whose files could point a version manager at any program. */
export function capture(program: string, args: string[], env: Environment, cwd = "/"): Promise<Captured> {
  return new Promise((done) => {
    const output = { stdout: "", stderr: "" };
    const child = spawn(program, args, {
      cwd,
      env,
      stdio: ["ignore", "pipe", "pipe"],
      timeout: PROBE_TIMEOUT_MS,
      windowsHide: true,
    });
    child.stdout!.setEncoding("utf8").on("data", (text: string) => (output.stdout += text));
    child.stderr!.setEncoding("utf8").on("data", (text: string) => (output.stderr += text));
    child.on("error", (error) => done({ ok: false, stdout: "", stderr: messageOf(error) }));
    child.on("close", (code) => done({ ok: code === 0, ...output }));
  });
}
