import { mkdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { Project } from "../project";
import type { Environment } from "../system/host";
import { isInside, realPath } from "../system/paths";
import { type Grants, NO_GRANTS } from "../tools/approvals";
import { bytecodeFolder } from "./environment";
import { guardedPaths, watchUnmountable } from "./guarded";
import { findInterpreter, type Installation, installationOf } from "./interpreter";
import type { RunPlan } from "./plan";
import type { Launch } from "./process";
import { isTooWide, sandboxArguments } from "./sandbox";

/** Output arrives as it is printed, and as UTF-8 whatever the locale. */
const PYTHON_SETTINGS = { PYTHONUNBUFFERED: "1", PYTHONUTF8: "1" };

const STATE_FOLDERS = { XDG_CACHE_HOME: ".cache", XDG_CONFIG_HOME: ".config", XDG_DATA_HOME: ".local/share" };
const UNSEEN_PROJECT =
  "A home or root folder is never given to a script as its project, so it could not see that folder.";
const READ_ONLY_PROJECT = "The project folder was read-only, since it is part of a skill or of a program's settings.";

export interface PreparedLaunch extends Launch {
  /** To call when the script has ended. Returns what the caller should know of the sandbox. */
  afterwards(): string[];
}

/** Turns a plan into a command line, inside the sandbox if the plan has one. */
export async function prepareLaunch(project: Project, plan: RunPlan): Promise<PreparedLaunch> {
  const { host } = project;
  const { skill, tool, interpreter, content, sandbox } = plan;
  const owner = sandbox ? [skill.realPath, tool.path, project.folder] : [skill.realPath];
  const bytecode = bytecodeFolder(host, owner, content.digest);
  const env = { ...PYTHON_SETTINGS, ...plan.env, PYTHONPYCACHEPREFIX: bytecode };
  const script = [...interpreter.options, tool.file, ...plan.args];
  if (!sandbox) {
    return { argv: [interpreter.executable, ...script], cwd: plan.cwd, env, wrapped: false, afterwards: () => [] };
  }

  mkdirSync(bytecode, { recursive: true, mode: 0o700 });
  const installations = await installationsFor(project, plan);
  const grants = plan.approval?.grants ?? NO_GRANTS;
  // A granted folder that has since become a link is not the one that was approved.
  const isGrantable = (folder: string): boolean => realPath(folder) === folder && !isTooWide(folder, host.home);
  const code = [
    skill.realPath,
    ...content.links.flatMap(({ outside }) => outside ?? []),
    ...installations.flatMap(({ paths }) => paths),
  ];
  const wanted = [plan.folder, ...grants.write].filter(isGrantable);
  const guarded = [...guardedPaths(project, plan.library, wanted), ...code];
  // An eval's scratch folder lies inside Skilldeck's own, which is guarded.
  const isScratch = (folder: string): boolean => folder === plan.folder && folder !== project.folder;
  const writable = wanted.filter((folder) => isScratch(folder) || !guarded.some((path) => isInside(path, folder)));
  const seesProject = wanted.includes(plan.folder);
  const confinement = sandboxArguments({
    cwd: seesProject || plan.cwd !== plan.folder ? plan.cwd : "/tmp",
    home: realPath(host.home),
    network: grants.network,
    readable: [...code, ...wanted, ...grants.read.filter(isGrantable)],
    writable: [...writable, bytecode],
    guarded,
  });
  const undo = watchUnmountable(guarded.filter((path) => writable.some((folder) => isInside(folder, path))));
  const notes = writable.includes(plan.folder) ? [] : [seesProject ? READ_ONLY_PROJECT : UNSEEN_PROJECT];
  const bins = installations
    .map(({ executable }) => dirname(executable))
    .filter((bin) => !/^(?:\/usr)?\/bin$/.test(bin));
  return {
    argv: [sandbox, ...confinement, installations[0]!.executable, ...script],
    cwd: "/",
    env: { ...env, PATH: [...bins, plan.env.PATH].join(delimiter), ...temporaryFolders(host.home, grants) },
    wrapped: true,
    afterwards: () => [...undo(), ...notes],
  };
}

/** Programs such as PowerShell refuse to start without a place for their state. A granted one stays where it is. */
function temporaryFolders(home: string, { read, write }: Grants): Environment {
  const isGranted = (folder: string): boolean =>
    [...read, ...write].some((path) => isInside(folder, path) || isInside(path, folder));
  const moved = Object.entries(STATE_FOLDERS).filter(([, folder]) => !isGranted(realPath(join(home, folder))));
  return { TMPDIR: "/tmp", ...Object.fromEntries(moved.map(([name, folder]) => [name, join("/tmp", folder)])) };
}

/** The tool's own interpreter first. A shell script also gets the Python and the Node that it may call. */
function installationsFor({ host }: Project, { tool, interpreter }: RunPlan): Promise<Installation[]> {
  const called = (tool.language === "shell" ? ["python3", "node"] : []).flatMap((command) => {
    const found = findInterpreter(host, command);
    return found ? [installationOf(host, command, found)] : [];
  });
  return Promise.all([installationOf(host, tool.command, interpreter), ...called]);
}
