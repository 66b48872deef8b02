import { join } from "node:path";
import * as z from "zod";
import { checkRules } from "../core/evals/checks/static-checks";
import { recordRuns, type Tested } from "../core/evals/records/record";
import { junitReport, type SuiteError } from "../core/evals/report/junit";
import { measurePlanWithRouter } from "../core/evals/run/router-triggers";
import { concludeRun } from "../core/evals/run/conclude";
import { type Plan, planRun } from "../core/evals/run/plan";
import { worstOf } from "../core/evals/run/verdict";
import { locateSuite } from "../core/evals/suite/locate";
import { findTargets } from "../core/evals/targets";
import type { Skill } from "../core/skills/skill";
import { writeAtomically } from "../core/system/disk";
import { messageOf, UserError } from "../core/system/errors";
import { isInside } from "../core/system/paths";
import { chatModel, checkInput, throwIfCancelled, triggerInput, typedPath } from "./evals-input";
import { defineOperation } from "./operation";

const runInput = checkInput.extend({
  ...triggerInput.shape,
  /** Every skill that has a suite. */
  all: z.boolean().default(false),
  /** Test ids, as `listSuites` gives them. The default is the whole suite. */
  only: z.array(z.string()).min(1).optional(),
  /** Without one, the router measures the triggers and no case runs. */
  model: chatModel.optional(),
  qualityRuns: z.int().min(1).max(100).default(1),
  againstBaseline: z.boolean().default(false),
  evals: z.string().optional(),
  workspace: z.string().optional(),
  junit: z.string().optional(),
  /** Measure only the triggers, with this description in place of the skill's. Such a trial is not recorded. */
  description: z.string().trim().min(1).optional(),
  /** Only plan: `planned` says what would run, and how many model calls that takes. */
  dryRun: z.boolean().default(false),
});

/** Runs suites and records them. A skill whose suite cannot be run is one of `errors`, and stops no other. */
export const runEvals = defineOperation(runInput, async (project, input, caller) => {
  const { progress, signal } = caller;
  const { model, description, dryRun } = input;
  if (input.skills.length === 0 && !input.all) throw new UserError("usage", "Name a skill, or pass --all.", 2);
  const [evals, workspace, junit] = [input.evals, input.workspace, input.junit].map((typed) =>
    typedPath(project, input.cwd, typed),
  );
  const filter = (skill: Skill): boolean => locateSuite(project.folder, skill) !== undefined;
  const { library, skills } = await findTargets(project, input.skills, { ...input, filter, progress });
  if (skills.length === 0) throw new UserError("no-suite", 'No skill has a suite. Start one with "evals init".', 2);
  if (skills.length > 1 && (evals ?? input.only ?? description)) {
    throw new UserError("usage", "--evals, --case and --description take one skill.", 2);
  }
  if (workspace && skills.some(({ realPath }) => isInside(realPath, workspace))) {
    throw new UserError("usage", "The workspace must lie outside the skill, or its files would ship with it.", 2);
  }

  const paid = model && (await import("../core/evals/model/measure"));
  const errors: SuiteError[] = [];
  const fail = ({ name, path }: Skill, error: unknown): void => {
    throwIfCancelled(caller);
    const code = error instanceof UserError ? error.code : "failed";
    errors.push({ skill: name, path, code, message: messageOf(error) });
  };
  const plans: Plan[] = [];
  for (const skill of skills) {
    const own = workspace && skills.length > 1 ? join(workspace, `${skill.name}-workspace`) : workspace;
    try {
      const plan = planRun(project, skill, { evals, only: input.only, workspace: own });
      if (!model || description) plan.cases = [];
      paid?.checkPrerequisites(project, plan, input);
      plans.push(plan);
    } catch (error) {
      fail(skill, error);
    }
  }
  const planned = plans.map((plan) => ({
    skill: plan.skill.name,
    queries: plan.queries.length,
    cases: plan.cases.length,
    model_calls: paid?.callsAhead(plan, input) ?? { min: 0, max: 0 },
  }));

  const rules = checkRules(library, input);
  const tested: Tested[] = [];
  try {
    for (const [done, plan] of dryRun ? [] : plans.entries()) {
      progress?.({ message: `Testing ${plan.skill.name}`, done, total: plans.length });
      try {
        const found = paid
          ? await paid.measurePlan(project, library, plan, { ...input, model, caller })
          : await measurePlanWithRouter(library, plan, { description, signal, progress });
        tested.push(concludeRun(project, library, plan, found, { rules, description }));
      } catch (error) {
        fail(plan.skill, error);
      }
    }
  } finally {
    // What was finished before a cancel is kept.
    if (description === undefined) await recordRuns(project, library, tested);
  }
  const runs = tested.map(({ run }) => run);
  if (junit && !dryRun) await writeAtomically(junit, junitReport(runs, errors));
  const verdict = worstOf([...runs.map((run) => run.verdict), ...errors.map(() => "FAIL" as const)]);
  return { verdict, runs, errors, planned, dry_run: dryRun };
});
