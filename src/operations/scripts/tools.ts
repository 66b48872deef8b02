import * as z from "zod";
import { auditTools } from "../../core/audit/audit";
import { atLeast, type Risk, RISKS } from "../../core/audit/risk";
import { needsOf, type ToolNeeds } from "../../core/gateway/dependencies/needs";
import { missingInterpreter } from "../../core/gateway/interpreter";
import { checkSandbox } from "../../core/gateway/sandbox";
import type { Project } from "../../core/project/project";
import { messageOf, UserError } from "../../core/system/errors";
import { type NextStep, nextStep } from "../../core/system/next-step";
import { matchesPattern } from "../../core/system/patterns";
import { checkpoint } from "../../core/system/progress";
import { compareText } from "../../core/system/text";
import type { ApprovalState } from "../../core/tools/approvals";
import { narrowPolicy, timeoutFor, verdictOn } from "../../core/tools/policy";
import { savingFault } from "../../core/tools/saving-fault";
import { currentPolicy, Standings } from "../../core/tools/standing";
import { findTool, inspectTools, type Tool } from "../../core/tools/tool";
import { field, someSkills, toggle } from "../fields";
import { defineOperation } from "../operation";
import { approvalChanges } from "./approvals";

export interface ListedTool extends Omit<Tool, "file"> {
  risk: Risk;
  allowed: boolean;
  approval: ApprovalState;
}

export interface ToolCheck {
  name: string;
  skill: string;
  /** The skill's real folder. */
  folder: string;
  command: string | null;
  /** The packages without which it cannot start. */
  lacks?: string[];
  /** Programs that it may start, and that are not on PATH. This alone does not make it broken. */
  programs?: string[];
  next_steps?: NextStep[];
  /** The header declares it, and there is no such script. */
  missing?: true;
  /** By policy, which is no fault. */
  blocked?: true;
  badSchema?: true;
  /** Set for every broken tool. */
  error?: string;
}

export const listTools = defineOperation({
  name: "listTools",
  description: "List the scripts that the policy allows, with their risk and approval",
  input: z.object({
    skill: field(z.string().default("*"), "Only this skill's tools. Takes * and ?.", { placeholder: "pattern" }),
    risk: z.enum(RISKS).default("low").describe("Only tools of this risk and above."),
    all: toggle("List denied tools too."),
    /** Only what a model may be shown. */
    forModel: z.boolean().default(false),
    allow: z.array(z.string()).optional(),
    deny: z.array(z.string()).optional(),
  }),
  changes: false,
  async run(project, { skill: pattern, risk: threshold, all, forModel, ...narrowing }, { progress }) {
    const library = await project.library({ progress });
    const policy = narrowPolicy(currentPolicy(project, library), narrowing);
    if (policy.blocked && !all) throw new UserError(policy.blocked.code, policy.blocked.reason, 2);
    const standings = new Standings(project, library, policy);
    const skills = forModel
      ? library.offered.filter(({ name, onlyWhenNamed }) => !onlyWhenNamed || name === pattern)
      : library.available;
    const listed: ListedTool[] = [];
    for (const skill of skills.filter(({ name }) => matchesPattern(pattern, name))) {
      const audits = await auditTools(project, library, skill);
      const found = await standings.of(
        skill,
        audits.map(({ tool }) => tool),
      );
      audits.forEach(({ tool: { file: _file, ...tool }, risk }, index) => {
        const { allowed, approval } = found[index]!;
        if (forModel && tool.isTest) return;
        if ((allowed || all) && atLeast(risk, threshold)) listed.push({ ...tool, risk, allowed, approval });
      });
    }
    return listed.sort((left, right) => compareText(left.name, right.name));
  },
});

export const describeTool = defineOperation({
  name: "describeTool",
  description: "Show one tool, and why it may or may not run",
  input: z.object({ name: field(z.string(), "The tool.", { argument: "<tool>", flags: ["--name"] }) }),
  changes: false,
  async run(project, { name }, caller) {
    const library = await project.library({ progress: caller.progress });
    const { tool, skill } = findTool(library, name);
    const standings = new Standings(project, library);
    const standing = (await standings.of(skill, [tool]))[0]!;
    const changes =
      standing.approval === "changed" ? (await approvalChanges.run(project, { name }, caller)).files : undefined;
    const { policy } = standings;
    const { sandbox, reason } = await checkSandbox(project.host);
    const needs = (await needsOf(project, library, skill, [tool]))[0]!;
    return {
      ...tool,
      project: project.folder,
      risk: (await auditTools(project, library, skill)).find((audit) => audit.tool.name === name)?.risk,
      ...standing,
      lacks: needs.lacks,
      programs: needs.programs,
      next_steps: stepsFor(needs),
      changed: changes?.map(({ path, change }) => ({ path, change })),
      run: {
        args: tool.argsSchema ? "--json-args, passed as sorted key=value arguments" : "--args, or the words after --",
        timeoutMs: timeoutFor(policy, tool),
        cwd: policy.cwd === "skill" ? skill.realPath : project.folder,
        env: policy.env,
        note: sandbox
          ? "A run that a model picks is sandboxed. Your own is not."
          : `No run is sandboxed here. ${reason}`,
      },
    };
  },
});

export const verifyTools = defineOperation({
  name: "verifyTools",
  description: "Check that each tool could start, without running any",
  input: z.object({ skills: someSkills }),
  changes: false,
  async run(project, { skills }, { progress, signal }) {
    const library = await project.library({ progress });
    const policy = currentPolicy(project, library);
    const checks: ToolCheck[] = [];
    const chosen = skills.length > 0 ? skills.map((name) => library.find(name)) : library.available;
    for (const [done, skill] of chosen.entries()) {
      const { tools, missing } = inspectTools(skill, library);
      const origin = { skill: skill.name, folder: skill.realPath };
      for (const key of missing) {
        const error = "The header declares it, and the skill has no such script.";
        checks.push({ name: key, ...origin, command: null, missing: true, error });
      }
      for (const needs of await needsOf(project, library, skill, tools)) {
        const { tool, lacks, programs } = needs;
        const schemaFault = tool.problem ?? (await faultInSchema(tool));
        const blocked = !verdictOn(policy, tool).allowed;
        const lack = blocked ? undefined : describeLack(project, needs);
        checks.push({
          name: tool.name,
          ...origin,
          command: tool.command,
          blocked: blocked || undefined,
          badSchema: schemaFault ? true : undefined,
          error: schemaFault ?? savingFault(tool) ?? lack,
          ...(lacks.length > 0 && { lacks, next_steps: stepsFor(needs) }),
          ...(programs.length > 0 && { programs }),
        });
      }
      await checkpoint({ progress, signal }, { message: "Checking tools", done, total: chosen.length });
    }
    checks.sort((left, right) => compareText(left.name, right.name));
    const broken = checks.filter(({ error }) => error);
    const steps = new Map(
      broken.flatMap(({ next_steps = [] }) => next_steps).map((step) => [JSON.stringify(step), step]),
    );
    return { count: checks.length, broken: broken.length, checks, next_steps: [...steps.values()] };
  },
});

function describeLack(project: Project, { tool, interpreter, lacks }: ToolNeeds): string | undefined {
  if (!interpreter) return missingInterpreter(project, project.config(), tool, 1).message;
  // What only a skill's own tests need, such as pytest, does not make the skill broken.
  if (lacks.length === 0 || tool.isTest) return undefined;
  const unused = interpreter.untrusted && "The project's own Python is not used until you trust the project.";
  return [`It lacks ${lacks.join(", ")}.`, interpreter.manifest?.problem, unused].filter(Boolean).join(" ");
}

function stepsFor({ tool, interpreter, lacks }: ToolNeeds): NextStep[] {
  if (lacks.length === 0) return [];
  const setup = nextStep("setUpTools", { name: tool.isTest ? tool.name : tool.skill });
  return interpreter?.untrusted ? [setup, nextStep("trustProject")] : [setup];
}

async function faultInSchema({ argsSchema }: Tool): Promise<string | undefined> {
  if (!argsSchema) return undefined;
  try {
    (await import("../../core/gateway/args-schema")).compileSchema(argsSchema);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
