import { join } from "node:path";
import * as z from "zod";
import type { Agent } from "../../core/agents/headless/agent";
import { checkRules } from "../../core/evals/checks/static-checks";
import { amongProjectSkills, isolatedProject } from "../../core/evals/isolation";
import type * as Paid from "../../core/evals/model/measure";
import { recordRuns, STATIC_RESULTS } from "../../core/evals/records/record";
import { junitReport, type SuiteError } from "../../core/evals/report/junit";
import { comparisonRow } from "../../core/evals/run/comparison";
import { concludeRun } from "../../core/evals/run/conclude";
import { type Plan, planRun } from "../../core/evals/run/plan";
import { measurePlanWithRouter } from "../../core/evals/run/router-triggers";
import { type Tested, worstOf } from "../../core/evals/run/verdict";
import { locateSuite } from "../../core/evals/suite/locate";
import { findTargets } from "../../core/evals/targets";
import type { ChatModel } from "../../core/model/chat-model";
import type { Library } from "../../core/project/library";
import type { Project } from "../../core/project/project";
import { refuseUnwritable, writeUserFile } from "../../core/project/user-files";
import { pageName } from "../../core/reports/pages";
import type { Skill } from "../../core/skills/skill";
import { type Caller, requireConsent } from "../../core/system/caller";
import { messageOf, UserError } from "../../core/system/errors";
import type { NextStep } from "../../core/system/next-step";
import { isInside, realPath } from "../../core/system/paths";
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
  compareHooks: toggle("Also ask each query with the offer that Skilldeck's prompt hook makes for it."),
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

type RunInput = z.output<typeof runInput>;

/** What answers the tests in place of the router. */
interface Answerers {
  /** The agents if any are named, and otherwise the one model. */
  models: ChatModel[];
  agents: Agent[];
  /** The agents that can be started. Any other gives NOT MEASURED, and nobody is asked about it. */
  startable: Agent[];
  judge: ChatModel | undefined;
  /** Loaded only when it is needed, since a run with the router should start fast. */
  paid: typeof Paid;
}

type Job = Plan & { library: Library };

/** Runs suites and records them. A skill whose suite cannot be run is one of `errors`, and stops no other. */
export const runEvals = defineOperation({
  name: "runEvals",
  description: "Test skills: triggers with the router, a model or your agents, and quality with the last two",
  input: runInput,
  changes: true,
  async run(project, input, caller) {
    const { cwd, description, dryRun } = input;
    if (input.skills.length === 0 && !input.all)
      throw usage("Name a skill, or test all of them.").suggest("runEvals", { all: true });
    const by = await answerersOf(project, input);
    const junit = typedOutput(project, cwd, input.junit);
    if (junit) refuseUnwritable(project, junit);
    const workspace = input.workspace && writableWorkspace(project, typedOutput(project, cwd, input.workspace));
    const searched = input.isolated ? isolatedProject(project) : project;
    const filter = (skill: Skill): boolean => locateSuite(project.folder, skill) !== undefined;
    const { library, skills } = await findTargets(searched, input.skills, {
      ...input,
      filter,
      progress: caller.progress,
    });
    if (skills.length === 0) throw new UserError("no-suite", "No skill has a suite.", 2).suggest("initEvals");
    if (skills.length > 1 && (input.evals ?? input.only ?? description))
      throw usage("A suite's folder, single cases and a trial description apply to one skill only.");
    if (workspace && skills.some((skill) => isInside(skill.realPath, workspace)))
      throw usage("The workspace must lie outside the skill, or its files would ship with it.");

    const errors: (SuiteError & { next_steps: NextStep[] })[] = [];
    const fail = ({ name, path }: Skill, error: unknown): void => {
      throwIfCancelled(caller);
      const { code = "failed", nextSteps = [] } = error instanceof UserError ? error : {};
      errors.push({ skill: name, path, code, message: messageOf(error), next_steps: nextSteps });
    };
    const jobs: Job[] = [];
    const evals = typedPath(project, cwd, input.evals);
    const scanRoots = input.scanRoots.map((typed) => typedPath(project, cwd, typed));
    for (const skill of skills) {
      try {
        const isShared = workspace && skills.length > 1;
        const own = isShared
          ? writableWorkspace(project, join(workspace, `${pageName(skill.name)}-workspace`))
          : workspace;
        const target = input.isolated ? await amongProjectSkills(searched, skill, scanRoots) : { library, skill };
        const plan = planRun(project, target.skill, { ...input, evals, workspace: own });
        if (!by || description) plan.cases = [];
        by?.paid.checkPrerequisites(project, plan, input);
        if (by?.startable.length && !dryRun)
          await by.paid.approvePlan(project, plan, { ...input, agents: by.startable, caller });
        jobs.push({ ...plan, library: target.library });
      } catch (error) {
        fail(skill, error);
      }
    }
    if (by && !dryRun) await askToStart(jobs, by, input, caller);

    const turns = dryRun ? [] : jobs.flatMap((job) => (by?.models ?? [undefined]).map((model) => ({ job, model })));
    const usualRules = checkRules(library, input);
    const tested: Tested[] = [];
    const finished: { forget(): void }[] = [];
    try {
      for (const [done, { job, model }] of turns.entries()) {
        const message = `Testing ${job.skill.name}${model ? ` on ${model.name}` : ""}`;
        caller.progress?.({ message, done, total: turns.length });
        try {
          const agent = by?.agents.find((one) => one === model);
          const plan = agent
            ? { ...job, workspace: writableWorkspace(project, join(job.workspace, agent.form.id)) }
            : job;
          const answered =
            model &&
            (await by!.paid.measurePlan(project, job.library, plan, { ...input, model, judge: by!.judge, caller }));
          if (answered) finished.push(answered);
          const found = answered ?? (await measurePlanWithRouter(job.library, plan, { ...caller, description }));
          const rules = job.library === library ? usualRules : checkRules(job.library, input);
          tested.push(concludeRun(project, job.library, plan, found, { rules, description }));
        } catch (error) {
          fail(job.skill, error);
        }
      }
    } finally {
      // What was finished before a cancel is kept.
      if (description === undefined) await recordRuns(project, library, tested);
    }
    // Only now, so that resuming after a cancel does not pay again for the skills and agents that were done.
    for (const answers of finished) answers.forget();
    const runs = tested.map(({ run }) => run);
    if (junit && !dryRun) await writeUserFile(project, junit, junitReport(runs, errors));
    return {
      verdict: worstOf([...runs.map((run) => run.verdict), ...errors.map(() => "FAIL" as const)]),
      runs,
      comparison: runs.map(comparisonRow),
      errors,
      planned: jobs.map((job) => ({
        skill: job.skill.name,
        queries: job.queries.length,
        cases: job.cases.length,
        model_calls: callsFor(job, by, input),
      })),
      obstacles: by?.agents.flatMap((agent) => agent.obstacle()?.message ?? []),
      dry_run: dryRun,
    };
  },
});

/** Undefined where the router answers. */
async function answerersOf(project: Project, input: RunInput): Promise<Answerers | undefined> {
  const { model, compareHooks } = input;
  const agents = await agentsNamed(project, input);
  if (agents.length === 0 && !model) {
    if (compareHooks || input.judge)
      throw usage("Comparing hooks and naming a judge need an agent or a model to test on.");
    return undefined;
  }
  if (compareHooks && input.description)
    throw usage("Offers come from the saved description, so a trial one cannot be compared with them.");
  return {
    models: agents.length > 0 ? agents : [model!],
    agents,
    startable: agents.filter((agent) => !agent.obstacle()),
    judge: await modelOrAgent(project, { agent: input.judge, model }),
    paid: await import("../../core/evals/model/measure"),
  };
}

async function agentsNamed(project: Project, { agents: ids, agentModel }: RunInput): Promise<Agent[]> {
  if (ids.length === 0) return [];
  const { Agent, installedAgents } = await import("../../core/agents/headless/agent");
  const named = ids.flatMap((id) => (id === "all" ? installedAgents(project.host).map((agent) => agent.id) : id));
  if (named.length === 0) throw new UserError("no-model", "No agent that can run tests is on PATH.", 2);
  const agents = named.map((id) => new Agent(project, id, agentModel));
  return [...new Map(agents.map((agent) => [agent.form.id, agent])).values()];
}

function callsAhead(plan: Plan, by: Answerers, input: RunInput): ReturnType<typeof Paid.callsAhead>[] {
  return (by.agents.length > 0 ? by.startable : by.models).map((model) => by.paid.callsAhead(plan, model, input));
}

function callsFor(plan: Plan, by: Answerers | undefined, input: RunInput): { min: number; max: number } {
  const ahead = by ? callsAhead(plan, by, input) : [];
  const min = ahead.reduce((sum, { own, judge }) => sum + own + judge, 0);
  return { min, max: ahead.reduce((sum, { forTools }) => sum + forTools, min) };
}

/** Returns only if the user agrees to every run of an agent, whether it is tested or judges. */
async function askToStart(plans: readonly Plan[], by: Answerers, input: RunInput, caller: Caller): Promise<void> {
  const ahead = plans.flatMap((plan) => callsAhead(plan, by, input));
  const total = (part: "own" | "judge"): number => ahead.reduce((sum, calls) => sum + calls[part], 0);
  const tested = by.agents.length > 0 ? total("own") : 0;
  // A model's calls are announced, and need no answer.
  const judged = input.judge || !by.judge ? total("judge") : 0;
  if (tested + judged === 0) return;
  const names = new Set([...by.startable, ...(input.judge && judged > 0 ? [by.judge!] : [])].map(({ name }) => name));
  await requireConsent(caller, {
    title: `Start up to ${count(tested + judged, "run")} of ${[...names].join(", ")}?`,
    detail:
      "Each is a conversation on your own account, and counts against its limits. A cancelled run can be resumed.",
    action: "Start",
  });
}

/** The real path of a folder for results. Throws if a link takes it out of the project. */
function writableWorkspace(project: Project, folder: string): string {
  refuseUnwritable(project, join(folder, STATIC_RESULTS));
  return realPath(folder);
}

function usage(message: string): UserError {
  return new UserError("usage", message, 2);
}
