import type { Project } from "../../project/project";
import type { Skill } from "../../skills/skill";
import { UserError } from "../../system/errors";
import { History } from "../records/history";
import { type EvalCase, loadSuite, type Suite, type TriggerCase } from "../suite/suite";
import { type Query, queryOf, triggerKey } from "./keys";

/** The tests of one skill that are about to run. */
export interface Plan {
  skill: Skill;
  suite: Suite;
  tests: (TriggerCase | EvalCase)[];
  /** One for each distinct request among `tests` that is ready to be asked. */
  queries: Query[];
  /** The cases that are ready to be run and graded. */
  cases: EvalCase[];
  workspace: string;
  isolated: boolean;
}

export interface PlanOptions {
  /** An explicit suite folder. */
  evals?: string;
  /** Test ids, or the bare ids of cases. */
  only?: string[];
  workspace?: string;
  /** The skill's rivals are the project's own, and its baseline is the one beside the suite. */
  isolated?: boolean;
}

/** Throws where the skill or its suite cannot be read. */
export function planRun(project: Project, skill: Skill, { evals, ...options }: PlanOptions): Plan {
  if (skill.refused) throw new UserError("unreadable", `${skill.file}: ${skill.problems[0]?.message}`, 2);
  const suite = loadSuite(project.folder, skill, evals);
  if (!suite) {
    const error = new UserError("no-suite", `"${skill.name}" has no suite${evals ? ` in ${evals}` : ""}.`, 2);
    throw error.suggest("initEvals", { skill: skill.name, evals });
  }
  return planFor(project, skill, suite, options);
}

export function planFor(
  project: Project,
  skill: Skill,
  suite: Suite,
  { only, workspace, isolated = false }: PlanOptions,
): Plan {
  const all = [...suite.triggers, ...suite.cases];
  const chosen = only?.map((wanted) => {
    const test = all.find(({ id }) => id === wanted || id === `case-${wanted}`);
    if (test) return test;
    throw new UserError("unknown-case", `The suite of "${skill.name}" has no case "${wanted}".`, 2);
  });
  const tests = chosen ? all.filter((test) => chosen.includes(test)) : all;
  const ready = tests.filter(({ unfilled }) => !unfilled);
  const queries = ready.flatMap((test) => queryOf(test) ?? []);
  return {
    skill,
    suite,
    tests,
    queries: [...new Map(queries.map((query) => [triggerKey("router", query), query])).values()],
    cases: ready.filter((test): test is EvalCase => "expectations" in test && test.expectations.length > 0),
    workspace: workspace ?? new History(project.host, skill).todaysWorkspace(),
    isolated,
  };
}
