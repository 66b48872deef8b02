import { existsSync, readlinkSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { Host } from "../../system/host";
import { isInside, isLink, realPath } from "../../system/paths";
import type { Runtime } from "../interpreter";
import { capture } from "../programs";

const INSTALLATION_PARTS = ["bin", "lib", "lib64", "libexec", "ssl", "share/zoneinfo", "pyvenv.cfg"];
const MAX_LINKS = 8;

/** What makes each interpreter print its real executable, then any further folders that it needs. */
const PROBES: Record<string, string[]> = {
  python3: [
    ...["-I", "-S", "-c"],
    "import sys, site; print(sys.executable, sys.base_prefix + '/lib', site.getusersitepackages(), sep='\\n')",
  ],
  node: ["-p", "process.execPath"],
  pwsh: ["-NoProfile", "-NonInteractive", "-Command", "[Environment]::ProcessPath"],
};

/** An interpreter as the sandbox needs it: past any version manager's shim, with the files that it is made of. */
export interface Installation {
  executable: string;
  paths: string[];
}

const installations = new Map<string, Promise<Installation>>();

export function installationOf(host: Host, runtime: Runtime): Promise<Installation> {
  const key = [host.home, runtime.executable, realPath(runtime.executable)].join("\n");
  if (!installations.has(key)) installations.set(key, probe(host, runtime));
  return installations.get(key)!;
}

async function probe(host: Host, runtime: Runtime): Promise<Installation> {
  const args = PROBES[runtime.command];
  const answer = args && (await capture(runtime.executable, args, { ...host.env, ...runtime.env }));
  const [executable = runtime.executable, ...more] = (answer?.ok ? answer.stdout : "")
    .split("\n")
    .filter((line) => isAbsolute(line));
  const parts = [...linkChain(executable), realPath(executable)].flatMap((file) => {
    // A program that npm installed, such as tsx, needs the packages beside it.
    const packages = /^.*?\/node_modules(?=\/)/.exec(file)?.[0];
    if (packages) return [packages];
    if (basename(dirname(file)) === "bin") return INSTALLATION_PARTS.map((part) => join(file, "..", "..", part));
    return [isInside(dirname(file), host.home) ? file : dirname(file)];
  });
  return { executable, paths: [...parts, ...more].filter((path) => existsSync(path)) };
}

/** A virtual environment's Python can be a link to a link, and each step has to exist in the sandbox. */
function linkChain(file: string): string[] {
  const chain = [file];
  for (const step of chain) {
    if (chain.length < MAX_LINKS && isLink(step)) chain.push(resolve(dirname(step), readlinkSync(step)));
  }
  return chain;
}
