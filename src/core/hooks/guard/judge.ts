import { dirname, resolve } from "node:path";
import { Project } from "../../project/project";
import { findProjectFolder } from "../../skills/roots";
import { messageOf } from "../../system/errors";
import { plainToolName } from "../../tools/names";
import { skillNamedBy, toolsOf } from "../../tools/tool";
import { effectsOf, type ShellCommand } from "./effects";
import { locate } from "./locate";
import { type OwnCommand, ownCommandOf } from "./own-commands";
import { knownEnding, skillFolderOf } from "./precheck";
import type { Effects } from "./reader";
import { UNKNOWN } from "./shell-state";
import { type Objection, objection, PASS, ruleOn, type Ruling, type ScriptMode, type Subject } from "./verdicts";

export interface StartedScript {
  /** The tool's name. */
  name: string;
  /** The skill's name, and its real folder. */
  skill: string;
  folder: string;
  /** Relative to the skill's folder, with `/`. */
  path: string;
  /** Secrets are not masked yet. A part that only the shell knows is "…". */
  args: string[];
  /** Of the skill's whole folder. A denied script has none. */
  digest?: string;
  /** False for a file that the gateway cannot run, which only has the name that it would have as a tool. */
  isTool: boolean;
  /** It is started with `skilldeck tools run`, which writes the ledger's line itself. */
  throughGateway: boolean;
}

export type Judgement = Ruling & {
  scripts: StartedScript[];
  /** The skills whose SKILL.md the command prints, which is how some clients load one. */
  loads: { skill: string; folder: string }[];
};

interface Start {
  /** More than one if the command line does not say which skill's script it is. */
  subjects: Subject[];
  args: string[];
  throughGateway: boolean;
}

const MAX_REASONS = 3;
const TOO_TANGLED = "Skilldeck cannot tell whether this command starts a skill's script, because it nests too deeply.";

/**
 * Applies the user's policy to a shell command of an agent. It never throws: a skill's script is denied while the
 * policy cannot be read, and any other command passes. Before an approved script passes, its skill's cached bytecode
 * is deleted.
 */
export async function judgeCommand(
  project: Project,
  shell: ShellCommand,
  mode: ScriptMode = "ask",
): Promise<Judgement> {
  const effects = effectsOf(shell, project.host);
  const calls = effects.ownCalls.flatMap(({ args, cwd }) => {
    const command = ownCommandOf(args);
    return command ? [{ command, cwd }] : [];
  });
  const rulings = calls.map(({ command }) => ruleOnOwn(command));
  if (effects.isTangled) rulings.push(objection("ask", TOO_TANGLED));
  const scripts: StartedScript[] = [];
  try {
    const starts = await startsOf(project, effects);
    for (const { command, cwd } of calls)
      if (command.kind === "runs") starts.push(...(await runsOf(project, command, cwd)));
    const ruled = new Map<string, ReturnType<typeof ruleOn>>();
    for (const { subjects, args, throughGateway } of starts) {
      for (const subject of subjects) {
        const { skill, script, isTool } = subject;
        const key = `${skill.realPath}/${script.path}`;
        if (!ruled.has(key)) ruled.set(key, ruleOn(subject, mode));
        const { ruling, digest } = await ruled.get(key)!;
        rulings.push(ruling);
        if (subjects.some((other) => other.skill.name !== skill.name) || subject !== subjects[0]) continue;
        const shown = args.map((word) => word.replaceAll(UNKNOWN, "…"));
        const { name, path } = script;
        scripts.push({
          name,
          skill: skill.name,
          folder: skill.realPath,
          path,
          args: shown,
          digest,
          isTool,
          throughGateway,
        });
      }
    }
  } catch (error) {
    const isSkills = effects.started.some(({ path }) => !path.includes(UNKNOWN) && skillFolderOf(path));
    if (isSkills || calls.some(({ command }) => command.kind === "runs")) {
      const cause = `Skilldeck lets no skill's script run while it cannot read the user's policy. ${messageOf(error)}`;
      rulings.push(objection("deny", cause));
    }
  }
  const binding = rulings.filter(({ verdict }) => mode === "ask" || verdict === "deny");
  return { ...strictest(binding), scripts, loads: await loadsOf(project, effects).catch(() => []) };
}

function ruleOnOwn(command: OwnCommand): Ruling {
  if (command.kind === "reserved") {
    const cause = `"skilldeck ${command.name}" changes what agents may do, so an agent may not run it.`;
    return objection("deny", cause, "Ask the user to run it in their own terminal.");
  }
  if (command.kind === "installs") {
    const cause = `"skilldeck ${command.name}" installs instructions and scripts that the user has not reviewed.`;
    return objection("ask", cause, "The user can run it in their own terminal, where it shows them first.");
  }
  if (command.tools.length > 0 && !command.tools.some((name) => name.includes(UNKNOWN))) return PASS;
  return objection("ask", "Skilldeck cannot tell which script this starts.", "Write out the tool's name.");
}

async function startsOf(project: Project, { started }: Effects): Promise<Start[]> {
  const starts: Start[] = [];
  const found = new Map<string, Subject[]>();
  for (const { path, args } of started) {
    if (!found.has(path)) found.set(path, await subjectsAt(project, path));
    starts.push({ subjects: found.get(path)!, args, throughGateway: false });
  }
  return starts;
}

async function subjectsAt(current: Project, file: string): Promise<Subject[]> {
  const folder = file.includes(UNKNOWN) ? knownEnding(file) && current.folder : skillFolderOf(file);
  if (!folder) return [];
  // An agent may reach into another project, whose skills are not in this one's library.
  for (const project of new Set([current, projectAt(current, file.includes(UNKNOWN) ? folder : dirname(folder))])) {
    const library = await project.library();
    const subjects = locate(library, file, project.folder).map(({ skill, path }): Subject => {
      const tool = toolsOf(skill, library).find((candidate) => candidate.path === path);
      const script = tool ?? { name: plainToolName(skill.name, path), skill: skill.name, path };
      return { project, library, skill, script, isTool: tool !== undefined };
    });
    if (subjects.length > 0) return subjects;
  }
  return [];
}

async function runsOf(current: Project, command: OwnCommand & { kind: "runs" }, cwd: string): Promise<Start[]> {
  const folder = cwd.includes(UNKNOWN) ? current.folder : cwd;
  const dirs = command.dirs.map((typed) => resolve(folder, typed));
  const project =
    dirs.length > 0 ? new Project(current.host, folder, { dirs, dryRun: true }) : projectAt(current, folder);
  const library = await project.library();
  return command.tools.flatMap((name) => {
    const skill = skillNamedBy(library, name);
    const script = skill && toolsOf(skill, library).find((tool) => tool.name === name);
    if (!script) return [];
    return [
      { subjects: [{ project, library, skill, script, isTool: true }], args: command.args, throughGateway: true },
    ];
  });
}

function projectAt(current: Project, folder: string): Project {
  const isSame = findProjectFolder(folder, current.host) === current.folder;
  return isSame ? current : new Project(current.host, folder, { dryRun: true });
}

async function loadsOf(project: Project, { read }: Effects): Promise<Judgement["loads"]> {
  if (read.length === 0) return [];
  const library = await project.library();
  const skills = [...new Set(read)].flatMap((file) => {
    const [only, rival] = locate(library, file, project.folder);
    return only && !rival && !only.path.includes("/") ? [only.skill] : [];
  });
  return [...new Set(skills)].map(({ name, realPath }) => ({ skill: name, folder: realPath }));
}

/** The denials if there are any, or else the questions, as one ruling. */
export function strictest(rulings: readonly Ruling[]): Ruling {
  const verdict = rulings.some((ruling) => ruling.verdict === "deny") ? "deny" : "ask";
  const objections = rulings.filter((ruling): ruling is Objection => ruling.verdict === verdict);
  const lines = (field: "cause" | "reason"): string => {
    const all = [...new Set(objections.map((each) => each[field]))];
    const more = all.length > MAX_REASONS ? [`There are ${all.length - MAX_REASONS} more like this.`] : [];
    return [...all.slice(0, MAX_REASONS), ...more].join("\n");
  };
  return objections.length > 0 ? { verdict, cause: lines("cause"), reason: lines("reason") } : PASS;
}
