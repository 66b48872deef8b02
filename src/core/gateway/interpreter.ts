import { basename, dirname, join } from "node:path";
import type { Config } from "../config/config";
import type { Project } from "../project/project";
import { UserError } from "../system/errors";
import type { Environment, Host } from "../system/host";
import { resolveTyped } from "../system/paths";
import { projectVenv, pythonIn } from "../tools/project-venv";
import { isTypeScript } from "../tools/script";
import type { Tool } from "../tools/tool";
import { nodeSettings, readyEnvironment } from "./dependencies/environment";
import { type Manifest, manifestOf } from "./dependencies/manifest";
import { capture, findProgram } from "./programs";
import { findStorePython, findWindowsBash } from "./windows";

const STRIP_TYPES = ["--experimental-strip-types", "--disable-warning=ExperimentalWarning"];

/** The arguments that go before the script. Bun would otherwise install whatever the script imports. */
const OPTIONS: Record<string, string[]> = {
  pwsh: ["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File"],
  powershell: ["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File"],
  bun: ["--no-install"],
  deno: ["run", "--quiet", "--allow-all", "--cached-only"],
};
const SETTING_NAMES = { python3: "python", node: "node", bash: "bash", pwsh: "pwsh", tsx: "typescript" } as const;

export interface Runtime {
  /** Its usual name, such as `python3`. */
  command: string;
  executable: string;
  options: string[];
  env: Environment;
}

/** What starts one tool. */
export interface Interpreter extends Runtime {
  /** The Python and the Node that the script may start in turn. */
  others: Runtime[];
  /** The dependency environments that it uses. */
  environments: string[];
  /** Folders to put first on PATH. */
  bins: string[];
  /** What the skill declares for a script of this language. */
  manifest?: Manifest;
  /** The project's own environment or config, which would have chosen the interpreter if it were trusted. */
  untrusted?: string;
}

const stripsTypes = new Map<string, Promise<boolean>>();

/** An environment that the user set up for the skill comes first, and then what `findRuntime` finds. */
export async function findInterpreter(project: Project, config: Config, tool: Tool): Promise<Interpreter | undefined> {
  const { host } = project;
  const manifests = { python: await manifestOf(tool, "python"), node: await manifestOf(tool, "node") };
  const [venv, modules] = [manifests.python, manifests.node].map((manifest) =>
    readyEnvironment(host, tool.folder, manifest),
  );
  const python = venv ? runtimeAt("python3", pythonIn(venv, host)) : findRuntime(project, config, "python3");
  const node = findRuntime(project, config, "node");
  const own =
    tool.language === "python"
      ? python
      : tool.language === "javascript"
        ? await findJavaScriptRuntime(project, config, tool, modules)
        : findRuntime(project, config, tool.command);
  if (!own) return undefined;
  const others = [python, node].filter(
    (other): other is Runtime => other !== undefined && other.executable !== own.executable,
  );
  // A script that calls `python` should get the one that was chosen for it, where that is not PATH's own.
  const chosen = [python, node].flatMap((runtime) =>
    runtime && !runtime.env.ELECTRON_RUN_AS_NODE && runtime.executable !== findOnSystem(host, runtime.command)
      ? dirname(runtime.executable)
      : [],
  );
  return {
    ...own,
    env: { ...own.env, ...(modules && nodeSettings(modules)) },
    others,
    environments: [venv ?? [], modules ?? []].flat(),
    bins: [...chosen, ...(modules ? [join(modules, "node_modules", ".bin")] : [])],
    manifest:
      tool.language === "python" ? manifests.python : tool.language === "javascript" ? manifests.node : undefined,
    untrusted: tool.language === "python" && !venv ? untrustedPython(project, config) : undefined,
  };
}

/** The program that the user chose, by a variable, a trusted config or a trusted `.venv`; otherwise the system's. */
export function findRuntime(project: Project, config: Config, command: string): Runtime | undefined {
  const chosen = chosenProgram(project, config, command);
  const executable = chosen ? findProgram(project.host, chosen) : findOnSystem(project.host, command);
  if (executable) return runtimeAt(command, executable);
  // The editor's own runtime serves where Node is not installed.
  if (command === "node" && !chosen)
    return { ...runtimeAt(command, process.execPath), env: { ELECTRON_RUN_AS_NODE: "1" } };
  return undefined;
}

export function missingInterpreter(project: Project, config: Config, tool: Tool, exitCode: number): UserError {
  const { command, language } = tool;
  const names =
    chosenProgram(project, config, command) ??
    (language === "javascript"
      ? "bun, tsx, deno or Node 22.6 or later"
      : systemNames(project.host, command).join(" or "));
  const advice = command === "python3" ? ", or set SKILLDECK_PYTHON to its path" : "";
  const source = command === "bash" && project.host.platform === "win32" ? " It comes with Git for Windows." : "";
  return new UserError(
    "missing-interpreter",
    `The script needs ${names}, which was not found. Install it${advice}.${source}`,
    exitCode,
  );
}

/** The runtime that the script names, and failing that any other that can run it. */
async function findJavaScriptRuntime(
  project: Project,
  config: Config,
  tool: Tool,
  modules?: string,
): Promise<Runtime | undefined> {
  const node = findRuntime(project, config, "node");
  if (tool.command === "node") return node;
  const named = findRuntime(project, config, tool.command);
  if (named || !isTypeScript(tool.path)) return named ?? node;
  const installed = modules && findProgram(project.host, join(modules, "node_modules", ".bin", "tsx"));
  const other = ["tsx", "bun", "deno"].map((command) => findRuntime(project, config, command)).find(Boolean);
  if (installed || other || !node) return installed ? runtimeAt("tsx", installed) : other;
  if (!stripsTypes.has(node.executable)) {
    const trial = capture(node.executable, [...STRIP_TYPES, "-e", "0"], { ...project.host.env, ...node.env });
    stripsTypes.set(
      node.executable,
      trial.then(({ ok }) => ok),
    );
  }
  return (await stripsTypes.get(node.executable)) ? { ...node, options: STRIP_TYPES } : undefined;
}

function runtimeAt(command: string, executable: string): Runtime {
  const name = basename(executable)
    .replace(/\.\w+$/, "")
    .toLowerCase();
  const options = command === "tsx" && name === "node" ? STRIP_TYPES : (OPTIONS[name] ?? OPTIONS[command] ?? []);
  return { command, executable, options, env: {} };
}

function chosenProgram(project: Project, config: Config, command: string): string | undefined {
  const { env, home } = project.host;
  const key = SETTING_NAMES[command as keyof typeof SETTING_NAMES];
  const configured = (scope: string): string | undefined => {
    const layer = config.layers.find(
      (layer) => layer.scope === scope && layer.trusted && layer.settings.tools?.interpreters?.[key],
    );
    const typed = layer?.settings.tools!.interpreters![key];
    return typed && /[\\/]/.test(typed) ? resolveTyped(typed, dirname(layer.file), home) : typed;
  };
  if (command !== "python3") return configured("project") ?? configured("user");
  const venv = projectVenv(project, config);
  const own = venv?.trusted ? venv.python : undefined;
  return env.SKILLDECK_PYTHON || env.PARASITE_SKILL_PYTHON || (configured("project") ?? own ?? configured("user"));
}

function untrustedPython(project: Project, config: Config): string | undefined {
  const venv = projectVenv(project, config);
  const layer = config.layers.find(({ trusted, settings }) => !trusted && settings.tools?.interpreters?.python);
  return layer?.file ?? (venv && !venv.trusted ? venv.folder : undefined);
}

function findOnSystem(host: Host, command: string): string | undefined {
  const isWindows = host.platform === "win32";
  if (isWindows && command === "bash") return findWindowsBash(host);
  const found = systemNames(host, command)
    .map((name) => findProgram(host, name))
    .find(Boolean);
  return found ?? (isWindows && command === "python3" ? findStorePython(host) : undefined);
}

function systemNames({ platform }: Host, command: string): string[] {
  if (command === "pwsh") return platform === "win32" ? ["pwsh", "powershell"] : ["pwsh"];
  if (command !== "python3") return [command];
  return platform === "win32" ? ["python", "python3", "py"] : ["python3", "python"];
}
