import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../system/errors";
import { InvalidFileError } from "../../system/json";
import { LostCall, type Session } from "../model/session";
import { writeResult } from "../records/history";
import { expectationKey, queryOf } from "../run/keys";
import { tally } from "../run/verdict";
import type { Outcome, Output } from "../suite/expectations";
import type { EvalCase } from "../suite/suite";
import { judge, type Judgement, verified } from "./judge";
import { readGrading, readMetrics, readOutput } from "./workspace";

const GRADER = "skilldeck";

interface RunToGrade {
  test: EvalCase;
  name: string;
  configuration: string;
  number: number;
  folder: string;
}

export interface GradedRun extends RunToGrade {
  /** One for each of the case's expectations. */
  lines: (Judgement & { text: string })[];
}

/** The configuration that has the skill under test, as against the one that it is compared with. */
export function isCandidate(configuration: string): boolean {
  return configuration === "with_skill" || configuration === "new_skill";
}

/** Grades every [DET] line of every run by code, and only then pays a judge, if there is one. Writes each grading.json. */
export async function gradeRuns(runs: readonly RunToGrade[], session: Session | undefined): Promise<GradedRun[]> {
  const graded = runs.map((run) => ({ ...run, lines: gradeByCode(run) }));
  const waiting = graded.filter(({ test }) => test.expectations.some(({ grade }) => !grade));
  await session?.each("Judging", waiting, async ({ test, folder, lines }) => {
    const open = lines.filter((_, index) => !test.expectations[index]!.grade);
    const statements = open.map(({ text }) => text);
    const judgements = await judge(session, folder, test, statements, readOutput(folder)).catch((error: unknown) => {
      if (!(error instanceof LostCall)) throw error;
      return open.map(() => ({ passed: null, evidence: `The judge gave no verdict. ${error.message}` }));
    });
    open.forEach((line, index) => Object.assign(line, judgements[index]));
  });
  for (const run of graded) writeGrading(run);
  return graded;
}

/** By expectation key, the outcome of each run that had the skill. */
export function outcomesOf(graded: readonly GradedRun[]): Map<string, Outcome[]> {
  const outcomes = new Map<string, Outcome[]>();
  for (const { test, lines } of graded.filter(({ configuration }) => isCandidate(configuration))) {
    for (const { text, passed, evidence } of lines) {
      const key = expectationKey(test, text);
      outcomes.set(key, [...(outcomes.get(key) ?? []), { passed, evidence }]);
    }
  }
  return outcomes;
}

/** For each case, the share of its measured expectations that passed, with the skill and with none. */
export function passShares(graded: readonly GradedRun[]): Record<"with_skill" | "without_skill", number[]> {
  const sharesOf = (runs: GradedRun[]): number[] =>
    [...new Set(runs.map(({ test }) => test))].flatMap((test) => {
      const { passed, total } = tally(runs.filter((run) => run.test === test).flatMap(({ lines }) => lines));
      return total > 0 ? [passed / total] : [];
    });
  // A case about triggering passes or fails by the skill's mere presence, and says nothing of what it adds.
  const tasks = graded.filter(({ test }) => !queryOf(test));
  return {
    with_skill: sharesOf(tasks.filter(({ configuration }) => isCandidate(configuration))),
    without_skill: sharesOf(tasks.filter(({ configuration }) => configuration === "without_skill")),
  };
}

function gradeByCode({ test, folder }: RunToGrade): GradedRun["lines"] {
  const output = readOutput(folder);
  const earlier = readGrading(folder).verdicts;
  return test.expectations.map(({ text, grade }) => {
    try {
      const verdict = earlier.find((line) => line.text === text);
      return { text, ...(grade ? grade(output) : withoutJudge(verdict, output)) };
    } catch (error) {
      throw new InvalidFileError(test.file, test.line, `case ${test.evalId}: ${messageOf(error)}`);
    }
  });
}

/** Another grader's verdict stands on the same terms as our judge's: a pass needs evidence from the output. */
function withoutJudge(earlier: Outcome | undefined, output: Output): Outcome {
  if (earlier?.passed === false || (earlier?.passed && verified(earlier.evidence, output).passed)) return earlier;
  const unproven = earlier?.passed ? " An earlier grader passed it without quoting the output." : "";
  return { passed: null, evidence: `It needs a judge.${unproven}` };
}

function writeGrading({ folder, lines }: GradedRun): void {
  const file = join(folder, "grading.json");
  const { passed, total } = tally(lines);
  if (existsSync(file) && readGrading(folder).graded_by !== GRADER) {
    if (total === 0) return;
    renameSync(file, join(folder, "grading.original.json"));
  }
  // skill-creator's aggregator would count a run with nothing measured as one that failed everything.
  if (total === 0) return rmSync(file, { force: true });
  const plain = lines.map(({ weakness, ...line }) => line);
  const suggestions = lines.flatMap(({ text, weakness }) => (weakness ? [{ assertion: text, reason: weakness }] : []));
  // With `timing` in this file, that aggregator would report characters as tokens.
  writeResult(file, {
    expectations: plain.filter((line) => line.passed !== null),
    summary: { passed, failed: total - passed, total, pass_rate: passed / total },
    not_measured: plain.filter((line) => line.passed === null),
    execution_metrics: readMetrics(folder),
    eval_feedback:
      suggestions.length > 0 ? { suggestions, overall: "A wrong output would pass these too." } : undefined,
    graded_by: GRADER,
  });
}
