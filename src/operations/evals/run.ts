import { join } from "node:path";
import * as z from "zod";
import type { Agent } from "../../core/agents/headless/agent";
import { checkRules } from "../../core/evals/checks/static-checks";
import { amongProjectSkills, isolatedProject } from "../../core/evals/isolation";
import { recordRuns } from "../../core/evals/records/record";
import { junitReport, type SuiteError } from "../../core/evals/report/junit";
import { comparisonRow } from "../../core/evals/run/comparison";
import { concludeRun } from "../../core/evals/run/conclude";
import { type Plan, planRun } from "../../core/evals/run/plan";
import { measurePlanWithRouter } from "../../core/evals/run/router-triggers";
import { type Tested, worstOf } from "../../core/evals/run/verdict";
import { locateSuite } from "../../core/evals/suite/locate";
import { findTargets } from "../../core/evals/targets";
import type { Library } from "../../core/project/library";
import type { Project } from "../../core/project/project";
import { refuseUnwritable, writeUserFile } from "../../core/project/user-files";
import type { Skill } from "../../core/skills/skill";
import { type Question, requireConsent } from "../../core/system/caller";
import { messageOf, UserError } from "../../core/system/errors";
import type { NextStep } from "../../core/system/next-step";
import { isInside } from "../../core/system/paths";
import { count } from "../../core/system/text";
import { chatModel, field, nameList, optionalPath, toggle } from "../fields";
import { agentInput, modelOrAgent } from "../models/agent";
import { defineOperation } from "../operation";
import { checkInput, oneSkill, throwIfCancelled, triggerInput, typedOutput, typedPath } from "./input";

const runInput = checkInput.extend({
  ...triggerInput.shape,
  all: toggle("Test every skill that has a suite."),
  only: field(z.array(z.string()).min(1).optional(), "Only these tests: a case's id, or trigger-<n>.", {
    flags: ["--case"],
    placeholder: "id",
  }),
  /** With neither this nor an agent, the router measures the triggers and no case runs. Beside agents, it is the judge. */
  model: chatModel.optional(),
  agents: nameList('Run through these installed agents: claude-code, codex, copilot, gemini, opencode or "all".', {
    flags: ["--agent", "--agents", "-a"],
    placeholder: "id",
  }),
  agentModel: agentInput.agentModel,
  judge: field(z.string().optional(), "The agent that grades. The default is whatever ran the case.", {
    placeholder: "id",
  }),
  compareHooks: toggle("Also ask each query with the offer that Skilldeck's prompt hook would add."),
  isolated: toggle("Use only the project's skills and config, so that every machine gives the same answer."),
  qualityRuns: z.int().min(1).max(100).default(1).describe("How often each case runs in each configuration."),
  againstBaseline: toggle("Compare with the skill as it was at its baseline, instead of with no skill."),
  evals: oneSkill.shape.evals,
  workspace: optionalPath("dir", "Write the results here."),
  junit: optionalPath("file", "Also write a JUnit report."),
  description: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe("Try the triggers with this description, and record nothing."),
  dryRun: toggle("Only say what would run, and how many model calls or agent runs that takes."),
});

/** Runs suites and records them. A skill whose suite cannot be run is one of `errors`, and stops no other. */
export const runEvals = defineOperation({
  name: "runEvals",
  description: "Test skills: triggers with the router, a model or your agents, and quality with the last two",
  input: runInput,
  changes: true,
  async run(project, input, caller) {
    const { progress, signal } = caller;
    const { model, description, dryRun } = input;
    if (input.skills.length === 0 && !input.all)
      throw new UserError("usage", "Name a skill, or test all of them.", 2).suggest("runEvals", { all: true });
    const junit = typedOutput(project, input.cwd, input.junit);
    const [evals, workspace] = [input.evals, input.workspace].map((typed) => typedPath(project, input.cwd, typed));
    const filter = (skill: Skill): boolean => locateSuite(project.folder, skill) !== undefined;
    const agents = await agentsNamed(project, input);
    // An agent that cannot be started gives NOT MEASURED, and nobody is asked about it.
    const startable = agents.filter((agent) => !agent.obstacle());
    const judge = await modelOrAgent(project, { agent: input.judge, model });
    const models = agents.length > 0 ? agents : model ? [model] : [];
    if (models.length === 0 && (input.compareHooks || input.judge))
      throw new UserError("usage", "Comparing hooks and naming a judge need an agent or a model to test on.", 2);
    const searched = input.isolated ? isolatedProject(project) : project;
    const { library, skills } = await findTargets(searched, input.skills, { ...input, filter, progress });
    if (skills.length === 0) throw new UserError("no-suite", "No skill has a suite.", 2).suggest("initEvals");
    if (skills.length > 1 && (evals ?? input.only ?? description)) {
      throw new UserError(
        "usage",
        "A suite's folder, single cases and a trial description apply to one skill only.",
        2,
      );
    }
    if (workspace && skills.some(({ realPath }) => isInside(realPath, workspace))) {
      throw new UserError("usage", "The workspace must lie outside the skill, or its files would ship with it.", 2);
    }

    if (junit) refuseUnwritable(project, junit);

    const paid = models.length > 0 ? await import("../../core/evals/model/measure") : undefined;
    const errors: (SuiteError & { next_steps: NextStep[] })[] = [];
    const fail = ({ name, path }: Skill, error: unknown): void => {
      throwIfCancelled(caller);
      const { code = "failed", nextSteps = [] } = error instanceof UserError ? error : {};
      errors.push({ skill: name, path, code, message: messageOf(error), next_steps: nextSteps });
    };
    const plans: (Plan & { library: Library })[] = [];
    const scanRoots = input.scanRoots.map((typed) => typedPath(project, input.cwd, typed));
    for (const skill of skills) {
      const own = workspace && skills.length > 1 ? join(workspace, `${skill.name}-workspace`) : workspace;
      try {
        const target = input.isolated ? await amongProjectSkills(searched, skill, scanRoots) : { library, skill };
        const plan = planRun(project, target.skill, { ...input, evals, workspace: own });
        if (!paid || description) plan.cases = [];
        paid?.checkPrerequisites(project, plan, input);
        if (startable.length > 0 && !dryRun)
          await paid!.approvePlan(project, plan, { ...input, agents: startable, caller });
        plans.push({ ...plan, library: target.library });
      } catch (error) {
        fail(skill, error);
      }
    }
    const planned = plans.map((plan) => {
      const ahead = models.map((one) => paid!.callsAhead(plan, one, input));
      const total = (bound: "min" | "max"): number => ahead.reduce((sum, calls) => sum + calls[bound], 0);
      const { skill, queries, cases } = plan;
      const calls = { min: total("min"), max: total("max") };
      return { skill: skill.name, queries: queries.length, cases: cases.length, model_calls: calls };
    });
    const runsAhead = plans
      .flatMap((plan) => startable.map((agent) => paid!.callsAhead(plan, agent, input).min))
      .reduce((sum, runs) => sum + runs, 0);
    if (runsAhead > 0 && !dryRun) await requireConsent(caller, startQuestion(startable, runsAhead));

    const jobs = plans.flatMap((plan) => (paid ? models : [undefined]).map((by) => ({ plan, by })));
    const usualRules = checkRules(library, input);
    const tested: Tested[] = [];
    const finished: { forget(): void }[] = [];
    try {
      for (const [done, { plan, by }] of dryRun ? [] : jobs.entries()) {
        progress?.({ message: `Testing ${plan.skill.name}${by ? ` on ${by.name}` : ""}`, done, total: jobs.length });
        try {
          const agent = agents.find((one) => one === by);
          const own = agent ? { ...plan, workspace: join(plan.workspace, agent.form.id) } : plan;
          const answered =
            by && (await paid!.measurePlan(project, plan.library, own, { ...input, model: by, judge, caller }));
          if (answered) finished.push(answered);
          const found = answered ?? (await measurePlanWithRouter(plan.library, own, { description, signal, progress }));
          const rules = plan.library === library ? usualRules : checkRules(plan.library, input);
          tested.push(concludeRun(project, plan.library, own, found, { rules, description }));
        } catch (error) {
          fail(plan.skill, error);
        }
      }
    } finally {
      // What was finished before a cancel is kept.
      if (description === undefined) await recordRuns(project, library, tested);
    }
    // Only now, so that resuming after a cancel does not pay again for the skills and agents that were done.
    for (const job of finished) job.forget();
    const runs = tested.map(({ run }) => run);
    if (junit && !dryRun) await writeUserFile(project, junit, junitReport(runs, errors));
    const verdict = worstOf([...runs.map((run) => run.verdict), ...errors.map(() => "FAIL" as const)]);
    const obstacles = agents.length > 0 ? agents.flatMap((agent) => agent.obstacle()?.message ?? []) : undefined;
    return { verdict, runs, comparison: runs.map(comparisonRow), errors, planned, obstacles, dry_run: dryRun };
  },
});

async function agentsNamed(project: Project, { agents: ids, agentModel }: z.output<typeof runInput>): Promise<Agent[]> {
  if (ids.length === 0) return [];
  const { Agent, installedAgents } = await import("../../core/agents/headless/agent");
  const named = ids.flatMap((id) => (id === "all" ? installedAgents(project.host).map((agent) => agent.id) : id));
  if (named.length === 0) throw new UserError("no-model", "No agent that can run tests is on PATH.", 2);
  const agents = named.map((id) => new Agent(project, id, agentModel));
  return [...new Map(agents.map((agent) => [agent.form.id, agent])).values()];
}

function startQuestion(agents: readonly Agent[], runs: number): Question {
  return {
    title: `Start up to ${count(runs, "run")} of ${agents.map(({ name }) => name).join(", ")}?`,
    detail:
      "Each is a conversation on your own account, and counts against its limits. A cancelled run can be resumed.",
    action: "Start",
  };
}
