import type { RunStart } from "../ledger/record";
import type { Library } from "../project/library";
import type { Project } from "../project/project";
import type { Skill } from "../skills/skill";
import { UserError } from "../system/errors";
import type { Environment } from "../system/host";
import { realPath } from "../system/paths";
import { type Approval, approvalOf, approvalsFile } from "../tools/approvals";
import { contentOf, type SkillContent } from "../tools/content";
import { narrowPolicy, type Policy, type PolicyScope, timeoutFor, verdictOn } from "../tools/policy";
import { currentPolicy, whyWithheld } from "../tools/standing";
import { findTool, type Tool, toolsOf } from "../tools/tool";
import { argumentsFor, type ToolArguments } from "./arguments";
import { scriptEnvironment } from "./environment";
import { findInterpreter, type Interpreter, missingInterpreter } from "./interpreter";
import type { Launch } from "./process";
import { checkSandbox, type Sandbox } from "./sandbox";

export interface RunRequest extends ToolArguments {
  name: string;
  /** A profile counts as a model. */
  pickedBy: RunStart["picked_by"];
  /** The command that lets the model pick, where the surface does not say it. */
  via?: "llm" | "agents" | "evals";
  /** The client whose agent typed the person's command. Its hook has applied the policy, so only the record differs. */
  client?: string;
  /** The person's own, in place of the configured one. */
  timeoutMs?: number;
  /** What a model may ask for: more patterns to meet, fewer of the configured variables, a shorter time. */
  narrow?: { allow?: string[]; deny?: string[]; env?: string[]; timeoutMs?: number };
  /** From a person only: the variables to pass in place of the configured ones, and values to add. */
  env?: { keys?: string[]; values?: Environment };
  /** Text for the script's standard input, or this process's own input. Without it, the input is closed. */
  stdin?: Launch["stdin"];
  scope?: PolicyScope;
  /** For a test of this very skill, which may be shadowed or off. */
  skill?: Skill;
  /** The working and writable folder, in place of the project's. */
  folder?: string;
  /** Gets the output as it comes, with secrets masked. */
  onOutput?(stream: "stdout" | "stderr", text: string): void;
}

/** A run that policy allows and whose arguments are valid. A model's may still lack its approval. */
export interface RunPlan {
  library: Library;
  policy: Policy;
  registry: string;
  skill: Skill;
  tool: Tool;
  content: SkillContent;
  /** Read only for a model's pick. */
  approval: Approval | undefined;
  interpreter: Interpreter;
  args: string[];
  /** The project's folder, or the one that stands in for it. */
  folder: string;
  cwd: string;
  env: Environment;
  timeoutMs: number;
  sandbox: Sandbox | undefined;
}

/** Throws a refusal. `exitCodeIfMissing` is for a tool or an interpreter that is not there. */
export async function planRun(project: Project, request: RunRequest, exitCodeIfMissing: number): Promise<RunPlan> {
  const { host } = project;
  const byModel = request.pickedBy === "model";
  const library = await project.library();
  const config = project.config();
  const policy = narrowPolicy(currentPolicy(project, library, request.scope, config), request.narrow ?? {});
  if (policy.blocked) throw new UserError(policy.blocked.code, policy.blocked.reason, 2);

  const tested = request.skill && toolsOf(request.skill, library).find(({ name }) => name === request.name);
  const { tool, skill } = tested
    ? { tool: tested, skill: request.skill! }
    : findTool(library, request.name, exitCodeIfMissing);
  const verdict = verdictOn(policy, tool);
  if (!verdict.allowed) throw new UserError(verdict.code, `${tool.name} may not run. ${verdict.reason}`, 2);
  const withheld = tested ? undefined : whyWithheld(library, skill, byModel);
  if (withheld) throw new UserError("skill-off", `${tool.name} may not run. ${withheld}`, 2);

  const args = await argumentsFor(tool, request, host);
  const interpreter = await findInterpreter(project, config, tool);
  if (!interpreter) throw missingInterpreter(project, config, tool, exitCodeIfMissing);
  const { sandbox, reason: whyNone } = byModel ? await checkSandbox(host) : {};
  if (byModel && !sandbox && policy.sandboxRequired) {
    const reason = `The config has tools.sandbox set to "required", and there is no sandbox: ${whyNone}`;
    throw new UserError("no-sandbox", `${tool.name} may not run. ${reason}`, 2);
  }

  const registry = project.registry(config);
  const folder = request.folder ? realPath(request.folder) : project.folder;
  const allowedMs = timeoutFor(policy, tool, request.timeoutMs);
  const own = (!byModel && request.env) || {};
  const keys = (own.keys ?? policy.env).filter((key) => request.narrow?.env?.includes(key) ?? true);
  return {
    library,
    policy,
    registry,
    skill,
    tool,
    content: await contentOf(project, library, skill),
    approval: byModel ? approvalOf(approvalsFile(host).read(), skill, tool) : undefined,
    interpreter,
    args,
    folder,
    cwd: policy.cwd === "skill" && !request.folder ? skill.realPath : folder,
    env: { ...scriptEnvironment(host, keys, own.values ?? {}), ...interpreter.env, SKILL_DIR: skill.realPath },
    timeoutMs: Math.min(allowedMs, timeoutFor(policy, tool, request.narrow?.timeoutMs ?? allowedMs)),
    sandbox,
  };
}
