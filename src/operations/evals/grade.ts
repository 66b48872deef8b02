import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { checkRules } from "../../core/evals/checks/static-checks";
import { type Summary, writeBenchmark } from "../../core/evals/grading/benchmark";
import { gradeRuns, isCandidate, outcomesOf, passShares } from "../../core/evals/grading/grade";
import { caseFor, findIteration, readIteration } from "../../core/evals/grading/workspace";
import { Checkpoint } from "../../core/evals/model/checkpoint";
import { Session } from "../../core/evals/model/session";
import { recordRuns } from "../../core/evals/records/record";
import { evalsFolder, type Verdict } from "../../core/evals/records/verdicts";
import { concludeRun } from "../../core/evals/run/conclude";
import { planFor } from "../../core/evals/run/plan";
import type { Run } from "../../core/evals/run/results";
import { measurePlanWithRouter } from "../../core/evals/run/router-triggers";
import { passesQuality, qualityOf } from "../../core/evals/run/verdict";
import type { Outcome } from "../../core/evals/suite/expectations";
import { loadSuite } from "../../core/evals/suite/suite";
import { findTarget } from "../../core/evals/targets";
import type { Project } from "../../core/project/project";
import { refuseOutsideLink, refuseUnwritable } from "../../core/project/user-files";
import { ancestors, realPath } from "../../core/system/paths";
import { count } from "../../core/system/text";
import { chatModel, field } from "../fields";
import { agentInput, modelOrAgent } from "../models/agent";
import { defineOperation } from "../operation";
import { checkInput, oneSkill, sessionInput, throwIfCancelled, typedOutput, typedPath } from "./input";

interface Grading {
  skill: string | null;
  iteration: string;
  verdict: Verdict;
  quality: Run["quality"];
  graded: {
    eval_id: number | string;
    configuration: string;
    run_number: number;
    expectations: (Outcome & { text: string })[];
  }[];
  benchmark: Summary | null;
  /** The recorded run, with all four gates. Null where the skill or its suite is unknown. */
  run: Run | null;
  notes: string[];
  dry_run: boolean;
}

const gradeInput = oneSkill.extend({
  ...sessionInput.shape,
  /** The default is the one that the workspace is named after, if it is installed. */
  skill: z.string().optional(),
  workspace: field(
    z.string("Name the workspace to grade.").min(1),
    "A workspace, of which the newest iteration is graded, or one iteration. A skill's name stands for its own.",
    { placeholder: "dir" },
  ),
  /** The judge. Without one, only code grades. */
  model: chatModel.optional(),
  ...agentInput,
});

export const gradeEvals = defineOperation({
  name: "gradeEvals",
  description: "Grade the outputs that another agent left in a skill-creator workspace",
  input: gradeInput,
  changes: true,
  async run(project, input, caller): Promise<Grading> {
    const { cwd } = input;
    const model = await modelOrAgent(project, input);
    const { word, iteration, namesake } = await locate(project, input);
    const target = word === undefined ? undefined : await findTarget(project, word, { cwd, progress: caller.progress });
    const suite = target && loadSuite(project.folder, target.skill, typedPath(project, cwd, input.evals));
    const stored = readIteration(iteration).map((found) => ({ ...found, test: caseFor(found, suite) }));
    const toGrade = stored.flatMap(({ test, name, runs }) =>
      test.unfilled ? [] : runs.map((run) => ({ ...run, test, name })),
    );
    // The outputs are quoted in the results, and shown to the judge.
    for (const { folder } of toGrade) refuseOutsideLink(project, join(folder, "outputs"));
    const skill = target?.skill.name ?? namesake ?? null;
    const known = { skill, iteration, quality: null, benchmark: null, run: null, dry_run: input.dryRun };
    if (input.dryRun) {
      return { ...known, verdict: "NOT MEASURED", graded: [], notes: [`Would grade ${count(toGrade.length, "run")}.`] };
    }

    const checkpoint = new Checkpoint(evalsFolder(project.host), ["grade", model?.name, iteration], input.fresh);
    const session = model && new Session(model, checkpoint, caller, input.concurrency);
    const graded = await gradeRuns(toGrade, session).finally(() => throwIfCancelled(caller));
    const about = {
      skill: skill ?? "",
      path: target?.skill.path ?? "",
      executor: "another agent",
      judge: model?.name ?? "none",
    };
    const benchmark = writeBenchmark(project.host, iteration, graded, about);
    const outcomes = outcomesOf(graded);
    const lines = graded.filter(({ configuration }) => isCandidate(configuration)).flatMap((run) => run.lines);
    const quality = qualityOf(lines);
    const lost = !quality || Boolean(session?.lost);
    const notes = session?.finish() ?? [];
    if (lines.length === 0)
      notes.push("No with_skill run has an expectation, in the suite or in its eval_metadata.json.");
    const result = {
      ...known,
      quality,
      benchmark,
      graded: graded.map(({ test, configuration, number, lines: expectations }) => ({
        eval_id: test.evalId,
        configuration,
        run_number: number,
        expectations,
      })),
    };
    if (!target || !suite) {
      const codeFailed = graded.some(
        (run) =>
          isCandidate(run.configuration) &&
          run.test.expectations.some(({ grade }, at) => grade && run.lines[at]!.passed === false),
      );
      const waiting = lines.filter(({ passed }) => passed === null).length;
      if (waiting > 0) notes.push(`Not measured: ${count(waiting, "expectation")}.`);
      notes.push("Nothing was recorded, since no skill with a suite goes with this workspace.");
      return {
        ...result,
        verdict: !passesQuality(quality, codeFailed) ? "FAIL" : lost ? "NOT MEASURED" : "PASS",
        notes,
      };
    }

    const { library } = target;
    const cases = [
      ...new Map([...suite.cases, ...stored.map(({ test }) => test)].map((test) => [test.id, test])).values(),
    ];
    const plan = planFor(project, target.skill, { ...suite, cases }, {});
    const found = {
      ...(await measurePlanWithRouter(library, plan, caller)),
      outcomes,
      passShares: passShares(graded),
      iteration,
      lost,
      notes,
      calls: session?.calls,
    };
    const tested = concludeRun(project, library, plan, found, { rules: checkRules(library, checkInput.parse({})) });
    await recordRuns(project, library, [tested]);
    return { ...result, verdict: tested.run.verdict, run: tested.run, notes: tested.run.notes };
  },
});

/** A workspace is named `<skill>-workspace`, so either of the two gives the other. */
async function locate(
  project: Project,
  { skill, workspace, cwd }: z.output<typeof gradeInput>,
): Promise<{ word: string | undefined; iteration: string; namesake: string | undefined }> {
  const library = await project.library();
  const named = skill === undefined ? library.get(workspace) : undefined;
  const places = named ? [`${named.path}-workspace`, `${workspace}-workspace`, workspace] : [workspace];
  const folders = places.map((place) => typedOutput(project, cwd, place));
  const found = findIteration(folders.find((folder) => existsSync(folder)) ?? folders[0]!);
  refuseUnwritable(project, join(found, "benchmark.json"));
  const iteration = realPath(found);
  const namesake = ancestors(iteration).flatMap((folder) => /^(.+)-workspace$/.exec(basename(folder))?.[1] ?? [])[0];
  return { word: skill ?? library.get(namesake ?? "")?.name, iteration, namesake };
}
