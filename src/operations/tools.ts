import * as z from "zod";
import { auditTools } from "../core/audit/audit";
import { atLeast, type Risk, RISKS } from "../core/audit/risk";
import { findInterpreter, missingInterpreter } from "../core/gateway/interpreter";
import { findSandbox } from "../core/gateway/sandbox";
import { messageOf, UserError } from "../core/system/errors";
import { Pace } from "../core/system/progress";
import { compareText } from "../core/system/text";
import type { ApprovalState } from "../core/tools/approvals";
import { matchesPattern, narrowPolicy, timeoutFor, verdictOn } from "../core/tools/policy";
import { savingFault } from "../core/tools/saving-fault";
import { currentPolicy, Standings } from "../core/tools/standing";
import { findTool, inspectTools, type Tool } from "../core/tools/tool";
import { approvalChanges } from "./approvals";
import type { Check } from "./check";
import { defineOperation } from "./operation";

export interface ListedTool extends Omit<Tool, "file"> {
  risk: Risk;
  allowed: boolean;
  approval: ApprovalState;
}

export interface ToolCheck {
  name: string;
  skill: string;
  command: string | null;
  /** The header declares it, and there is no such script. */
  missing?: true;
  /** By policy, which is no fault. */
  blocked?: true;
  badSchema?: true;
  /** Set for every broken tool. */
  error?: string;
}

export const listTools = defineOperation(
  z.object({
    /** A pattern for the skill's name. */
    skill: z.string().default("*"),
    /** This and above. */
    risk: z.enum(RISKS).default("low"),
    /** Those that policy denies, too. */
    all: z.boolean().default(false),
    /** Only what a model may be shown. */
    forModel: z.boolean().default(false),
    allow: z.array(z.string()).optional(),
    deny: z.array(z.string()).optional(),
  }),
  async (project, { skill: pattern, risk: threshold, all, forModel, ...narrowing }, { progress }) => {
    const library = await project.library({ progress });
    const policy = narrowPolicy(currentPolicy(project, library), narrowing);
    if (policy.blocked && !all) throw new UserError(policy.blocked.code, policy.blocked.reason, 2);
    const standings = new Standings(project, library, policy);
    const skills = forModel
      ? library.offered.filter(({ name, onlyWhenNamed }) => !onlyWhenNamed || name === pattern)
      : library.available;
    const listed: ListedTool[] = [];
    const pace = new Pace();
    for (const skill of skills.filter(({ name }) => matchesPattern(pattern, name))) {
      const audits = await auditTools(project, library, skill);
      const found = await standings.of(
        skill,
        audits.map(({ tool }) => tool),
      );
      audits.forEach(({ tool: { file: _file, ...tool }, risk }, index) => {
        const { allowed, approval } = found[index]!;
        if ((allowed || all) && atLeast(risk, threshold)) listed.push({ ...tool, risk, allowed, approval });
      });
      if (pace.due()) await pace.rest();
    }
    return listed.sort((left, right) => compareText(left.name, right.name));
  },
);

/** One tool in full, with why it may or may not run. */
export const describeTool = defineOperation(z.object({ name: z.string() }), async (project, { name }, caller) => {
  const library = await project.library({ progress: caller.progress });
  const { tool, skill } = findTool(library, name);
  const standings = new Standings(project, library);
  const standing = (await standings.of(skill, [tool]))[0]!;
  const changes =
    standing.approval === "changed" ? (await approvalChanges(project, { name }, caller)).files : undefined;
  const { policy } = standings;
  return {
    ...tool,
    risk: (await auditTools(project, library, skill)).find((audit) => audit.tool.name === name)?.risk,
    ...standing,
    changed: changes?.map(({ path, change }) => ({ path, change })),
    run: {
      args: tool.argsSchema ? "--json-args, passed as sorted key=value arguments" : "--args, or the words after --",
      timeoutMs: timeoutFor(policy, tool),
      cwd: policy.cwd === "skill" ? skill.realPath : project.folder,
      env: policy.env,
      note: (await findSandbox(project.host))
        ? "A run that a model picks is sandboxed. Your own is not."
        : "No run is sandboxed here: that needs bubblewrap on Linux.",
    },
  };
});

/** Whether each tool could start. Runs none. */
export const verifyTools = defineOperation(z.object({}), async (project, _input, { progress }) => {
  const library = await project.library({ progress });
  const policy = currentPolicy(project, library);
  const checks: ToolCheck[] = [];
  const pace = new Pace();
  for (const skill of library.available) {
    const { tools, missing } = inspectTools(skill, library);
    for (const key of missing) {
      const error = "The header declares it, and the skill has no such script.";
      checks.push({ name: key, skill: skill.name, command: null, missing: true, error });
    }
    for (const tool of tools) {
      const { name, command } = tool;
      const schemaFault = tool.problem ?? (await faultInSchema(tool));
      const blocked = !verdictOn(policy, tool).allowed;
      const lacksInterpreter = !blocked && !findInterpreter(project.host, command);
      const error =
        schemaFault ?? (lacksInterpreter ? missingInterpreter(project.host, command, 1).message : savingFault(tool));
      const badSchema = schemaFault ? true : undefined;
      checks.push({ name, skill: skill.name, command, blocked: blocked || undefined, badSchema, error });
    }
    if (pace.due()) await pace.rest();
  }
  checks.sort((left, right) => compareText(left.name, right.name));
  return { count: checks.length, broken: checks.filter(({ error }) => error).length, checks };
});

export const toolsCheck: Check = async (project, caller) => {
  const { count, broken, checks } = await verifyTools(project, {}, caller);
  const sandbox = (await findSandbox(project.host)) ? "sandboxed" : "not sandboxed, which needs bubblewrap on Linux";
  const detail = `Tools that can start: ${count - broken} of ${count}. Runs that a model picks are ${sandbox}.`;
  if (broken === 0) return { ok: true, detail };
  const items = checks.flatMap(({ name, error }) => (error ? `${name}: ${error}` : []));
  return {
    ok: false,
    detail,
    next: 'Fix each, or turn its skill off. "skilldeck tools verify" lists them all.',
    items,
  };
};

async function faultInSchema({ argsSchema }: Tool): Promise<string | undefined> {
  if (!argsSchema) return undefined;
  try {
    (await import("../core/gateway/args-schema")).compileSchema(argsSchema);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
