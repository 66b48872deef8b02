import type { Library } from "../../library";
import { count } from "../../system/text";
import type { Tested } from "../records/record";
import type { CaseType, Suite } from "../suite/suite";
import type { Measurements } from "./conclude";
import { checksIn } from "./verdict";

const MINIMUM_SUITE: [CaseType, number][] = [
  ["trigger", 2],
  ["no-trigger", 1],
  ["quality", 2],
];

/** What the verdict alone would hide: steps that were skipped, and things that could not be seen. */
export function notesOn(
  { skill, suite, baseline, run }: Tested,
  library: Library,
  { outcomes }: Measurements,
): string[] {
  const waiting = checksIn(run.tests).filter(({ kind, passed }) => kind !== "trigger" && passed === null).length;
  const empty = run.tests.filter(({ checks }) => checks.length === 0).length;
  const lacking = run.partial ? [] : shortfallOf(suite);
  const misrouted = run.triggers?.results.some(({ pass, runs }) => runs > 0 && !pass);
  return [
    !suite.files.triggers && "There is no triggers.json, so that step was skipped.",
    waiting > 0 && `Not measured${outcomes ? "" : " without a model"}: ${count(waiting, "expectation")}.`,
    empty > 0 && `Not measured for want of any expectation: ${count(empty, "case")}.`,
    lacking.length > 0 && `A minimum suite has more cases: add ${lacking.join(", ")}.`,
    !library.offered.includes(skill) && "The skill is off or shadowed here, and was tested as if it were not.",
    !baseline && 'There is no baseline, so regressions cannot be seen. Set one with "evals baseline".',
    baseline && !run.baseline && "The baseline was not measured this way, so regressions cannot be seen.",
    baseline?.model &&
      run.model &&
      baseline.model !== run.model &&
      `The baseline is from another model, ${baseline.model}.`,
    misrouted && 'With a model, "evals optimize" can propose a better description.',
  ].filter((note): note is string => Boolean(note));
}

function shortfallOf({ triggers, cases }: Suite): string[] {
  const types = [
    ...triggers.map(({ shouldTrigger }) => (shouldTrigger ? "trigger" : "no-trigger")),
    ...cases.map(({ type }) => type),
  ];
  return MINIMUM_SUITE.flatMap(([wanted, minimum]) => {
    const missing = minimum - types.filter((type) => type === wanted).length;
    return missing > 0 ? [`${missing} [${wanted.toUpperCase()}]`] : [];
  });
}
