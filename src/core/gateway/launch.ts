import { mkdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { Project } from "../project/project";
import type { Environment, Host } from "../system/host";
import { realPath } from "../system/paths";
import { NO_GRANTS } from "../tools/approvals";
import { removeCachedBytecode } from "../tools/bytecode";
import { bytecodeFolder } from "./environment";
import { namedPaths } from "./lost-files";
import type { RunPlan } from "./plan";
import type { Launch } from "./process";
import { confine, type Confined } from "./sandbox/confine";
import { isInsideAny, isTooWide } from "./sandbox/confinement";
import { guardedPaths } from "./sandbox/guarded";
import { installationOf } from "./sandbox/installation";
import { powerShellLauncher } from "./windows";

/** Output arrives as it is printed, and as UTF-8 whatever the locale. */
const PYTHON_SETTINGS = { PYTHONUNBUFFERED: "1", PYTHONUTF8: "1" };
/** A model never starts an install, also not through a script that calls a package manager. */
const OFFLINE = { UV_OFFLINE: "1", PIP_NO_INDEX: "1", npm_config_offline: "true" };

/**
 * Does what `python -m` does in the package's folder, but from another working directory. `-m` itself would look there
 * first, and a project's own `scripts` folder would run in place of the skill's.
 */
const RUN_AS_MODULE =
  "import sys; sys.path[:1] = sys.argv[1:3]; name = sys.argv[3]; del sys.argv[1:4]; " +
  "import runpy; runpy.run_module(name, run_name='__main__', alter_sys=True)";

const UNSEEN_PROJECT =
  "A home or root folder is never given to a script as its project, so it could not see that folder.";
const READ_ONLY_PROJECT = "The project folder was read-only, since it is part of a skill or of a program's settings.";

export interface PreparedLaunch extends Launch {
  confined?: Confined;
  /** What the caller should know of the sandbox. */
  notes: string[];
}

/** Turns a plan into a command line, inside the sandbox if the plan has one. */
export async function prepareLaunch(project: Project, plan: RunPlan): Promise<PreparedLaunch> {
  const { host } = project;
  const { skill, tool, interpreter, content, sandbox, approval } = plan;
  // PYTHONPYCACHEPREFIX hides that bytecode too, but a Python started with -I or -E ignores the variable.
  if (approval) removeCachedBytecode(content);
  const owner = sandbox ? [skill.realPath, tool.path, project.folder] : [skill.realPath];
  const bytecode = bytecodeFolder(host, owner, content.digest);
  const script = scriptCommand(host, plan);
  const env = {
    ...PYTHON_SETTINGS,
    ...plan.env,
    ...(approval && OFFLINE),
    ...script.env,
    PYTHONPYCACHEPREFIX: bytecode,
  };
  if (!sandbox) {
    const argv = [interpreter.executable, ...script.args];
    return { argv, cwd: plan.cwd, env: withPath(env, interpreter.bins), wrapped: false, notes: [] };
  }

  mkdirSync(bytecode, { recursive: true, mode: 0o700 });
  const installations = await Promise.all(
    [interpreter, ...interpreter.others].map((runtime) => installationOf(host, runtime)),
  );
  const grants = approval?.grants ?? NO_GRANTS;
  // A granted path that has since become a link is not the one that was approved.
  const isGrantable = (path: string): boolean => realPath(path) === path && !isTooWide(path, host.home);
  const code = [
    skill.realPath,
    ...content.links.flatMap(({ outside }) => outside ?? []),
    ...interpreter.environments,
    ...installations.flatMap(({ paths }) => paths),
  ];
  const wanted = [plan.folder, ...grants.write].filter(isGrantable);
  const guarded = [...guardedPaths(project, plan.library, wanted), ...code];
  // An eval's scratch folder lies inside Skilldeck's own, which is guarded.
  const isScratch = (folder: string): boolean => folder === plan.folder && folder !== project.folder;
  const writable = wanted.filter((path) => isScratch(path) || !isInsideAny(guarded, path));
  const seesProject = wanted.includes(plan.folder);
  const cwd = seesProject || plan.cwd !== plan.folder ? plan.cwd : "/tmp";
  const readable = [...code, ...wanted, ...grants.read.filter(isGrantable)];
  const confinement = { cwd, network: grants.network, readable, writable, guarded };
  const confined = await confine(host, sandbox, confinement, { cache: bytecode, named: namedPaths(plan) });
  const bins = installations
    .map(({ executable }) => dirname(executable))
    .filter((bin) => !/^(?:\/usr)?\/bin$/.test(bin));
  return {
    argv: [...confined.argv, installations[0]!.executable, ...script.args],
    cwd: confined.cwd,
    env: withPath({ ...env, ...confined.env }, [...interpreter.bins, ...bins]),
    wrapped: sandbox.kind === "bubblewrap",
    confined,
    notes: writable.includes(plan.folder) ? [] : [seesProject ? READ_ONLY_PROJECT : UNSEEN_PROJECT],
  };
}

/** All that follows the interpreter on the command line. */
function scriptCommand(host: Host, { tool, interpreter, args }: RunPlan): { args: string[]; env?: Environment } {
  const { options } = interpreter;
  if (tool.module) {
    const folders = [join(tool.folder, tool.module.root), dirname(tool.file)];
    return { args: [...options, "-c", RUN_AS_MODULE, ...folders, tool.module.name, ...args] };
  }
  if (tool.language === "powershell" && host.platform === "win32")
    return { args: [...options, powerShellLauncher(host), ...args], env: { SKILLDECK_SCRIPT: tool.file } };
  return { args: [...options, tool.file, ...args] };
}

function withPath(env: Environment, folders: readonly string[]): Environment {
  const name = Object.keys(env).find((key) => key.toUpperCase() === "PATH") ?? "PATH";
  return folders.length === 0 ? env : { ...env, [name]: [...new Set(folders), env[name] ?? []].flat().join(delimiter) };
}
