import type { Library } from "../../project/library";
import { count } from "../../system/text";
import type { CaseType, Suite } from "../suite/suite";
import type { Measurements } from "./results";
import { checksIn, type Tested } from "./verdict";

const MINIMUM_SUITE: { type: CaseType; minimum: number; noun: string; purpose: string }[] = [
  { type: "trigger", minimum: 2, noun: "request", purpose: "that should load the skill" },
  { type: "no-trigger", minimum: 1, noun: "request", purpose: "that should not load the skill" },
  { type: "quality", minimum: 2, noun: "case", purpose: "that check the quality of the result" },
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
    ...lacking,
    !library.offered.includes(skill) && "The skill is off or shadowed here, and was tested as if it were not.",
    !baseline && "There is no baseline yet, so regressions cannot be seen.",
    baseline && !run.baseline && "The baseline was not measured this way, so regressions cannot be seen.",
    baseline?.model &&
      run.model &&
      !run.agent &&
      baseline.model !== run.model &&
      `The baseline is from another model, ${baseline.model}.`,
    misrouted && "With a model, Skilldeck can propose a better description.",
  ].filter((note): note is string => Boolean(note));
}

function shortfallOf({ triggers, cases }: Suite): string[] {
  const types = [
    ...triggers.map(({ shouldTrigger }) => (shouldTrigger ? "trigger" : "no-trigger")),
    ...cases.map(({ type }) => type),
  ];
  return MINIMUM_SUITE.flatMap(({ type: wanted, minimum, noun, purpose }) => {
    const present = types.filter((type) => type === wanted).length;
    const advice = `A suite should have at least ${count(minimum, noun)} ${purpose}, and this one has ${present || "none"}.`;
    return present < minimum ? [advice] : [];
  });
}
