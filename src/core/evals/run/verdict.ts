import type { Skill } from "../../skills/skill";
import type { Baseline } from "../records/history";
import type { Standing, Verdict } from "../records/verdicts";
import type { Suite } from "../suite/suite";
import { keysOf, type Measure, measureOfKey } from "./keys";
import type { Check, Run } from "./results";

const MIN_PASS_RATE = 0.8;

const WORST_FIRST: Verdict[] = ["REGRESSION", "FAIL", "NOT MEASURED", "PASS"];

export function worstOf(verdicts: readonly Verdict[]): Verdict {
  return WORST_FIRST.find((verdict) => verdicts.includes(verdict)) ?? "NOT MEASURED";
}

/** A request that is in both files of a suite counts once. */
export function checksIn(tests: readonly { checks: Check[] }[]): Check[] {
  return [...new Map(tests.flatMap(({ checks }) => checks).map((check) => [check.key, check])).values()];
}

/** Counts only what was measured. */
export function tally(checks: readonly Pick<Check, "passed">[]): { passed: number; total: number } {
  const measured = checks.filter(({ passed }) => passed !== null);
  return { passed: measured.filter(({ passed }) => passed).length, total: measured.length };
}

/** Over the measured outcomes of the runs with the skill. Null where there is none. */
export function qualityOf(outcomes: readonly Pick<Check, "passed">[]): Run["quality"] {
  const { passed, total } = tally(outcomes);
  return total > 0 ? { passed, total, pass_rate: passed / total } : null;
}

export function passesQuality(quality: Run["quality"], anyDetFailed: boolean): boolean {
  return !anyDetFailed && (quality?.pass_rate ?? 1) >= MIN_PASS_RATE;
}

/** Null where the baseline holds nothing of the kind that this run measured. */
export function compare(baseline: Baseline, suite: Suite, checks: Check[], measure: Measure): Run["baseline"] {
  const measuresQuality = checks.some(({ kind, passed }) => kind !== "trigger" && passed !== null);
  const comparable = baseline.checks.filter(({ kind, key }) =>
    kind === "trigger"
      ? measureOfKey(key) === measure
      : measuresQuality && measureOfKey(key) === (measure === "router" ? "model" : measure),
  );
  if (comparable.length === 0) return null;
  const before = new Map(comparable.map(({ key, passed }) => [key, passed]));
  const inSuite = keysOf(suite);
  const where = (then: boolean | undefined, now: (passed: boolean) => boolean): string[] =>
    checks
      .filter(({ key, passed }) => before.get(key) === then && passed !== null && now(passed))
      .map(({ key }) => key);
  const ofKind = (wanted: Check["kind"]): ReturnType<typeof tally> =>
    tally(comparable.filter(({ kind }) => kind === wanted));
  return {
    date: baseline.date,
    regressions: where(true, (passed) => !passed),
    fixed: where(false, (passed) => passed),
    added: where(undefined, () => true),
    removed: [...before.keys()].filter((key) => !inSuite.has(key)),
    tallies: { trigger: ofKind("trigger"), det: ofKind("det"), llm: ofKind("llm") },
  };
}

/** `lost` says that something which should have been measured was not. */
export function decide(
  run: Pick<Run, "static" | "quality" | "baseline">,
  checks: readonly Check[],
  lost: boolean,
): Pick<Run, "gates" | "verdict"> {
  const gate = (failed: boolean, measured: boolean): Run["gates"]["static"] =>
    failed ? "FAIL" : measured ? "PASS" : "NOT MEASURED";
  const failed = (kind: Check["kind"]): boolean =>
    checks.some((check) => check.kind === kind && check.passed === false);
  const triggers = checks.filter(({ kind }) => kind === "trigger");
  const anyMeasured = tally(checks).total > 0;
  const gates = {
    static: gate(!run.static.passed, true),
    triggers: gate(failed("trigger"), triggers.length > 0 && tally(triggers).total === triggers.length),
    quality: gate(!passesQuality(run.quality, failed("det")), run.quality !== null),
    regression: gate(Boolean(run.baseline?.regressions.length), run.baseline !== null && anyMeasured),
  };
  if (gates.regression === "FAIL") return { gates, verdict: "REGRESSION" };
  if (Object.values(gates).includes("FAIL")) return { gates, verdict: "FAIL" };
  return { gates, verdict: lost || !anyMeasured ? "NOT MEASURED" : "PASS" };
}

/**
 * A regression stays open until a run measures that very check again, the suite drops it, or a baseline accepts it.
 * Any other failure stays until then too, or until the skill has been edited and run whole.
 */
export function nextStanding(before: Standing | undefined, { suite, run }: Tested): Standing {
  const checks = checksIn(run.tests).filter(({ passed }) => passed !== null);
  const measured = new Set(checks.map(({ key }) => key));
  const inSuite = before?.open.length ? keysOf(suite) : new Set<string>();
  const carried = (before?.open ?? []).filter(
    ({ key, regression }) =>
      inSuite.has(key) && !measured.has(key) && (regression || run.partial || before!.stamp === run.stamp),
  );
  const regressions = new Set(run.baseline?.regressions);
  const failures = run.verdict === "PASS" ? [] : checks.filter(({ passed }) => !passed);
  const open = [...carried, ...failures.map(({ key }) => ({ key, regression: regressions.has(key) }))];

  const verdicts = [run.verdict, ...carried.map(({ regression }) => (regression ? "REGRESSION" : "FAIL") as Verdict)];
  // Chosen cases that pass say nothing of the rest, unless a whole run has measured that.
  if (run.partial && (before?.verdict ?? "NOT MEASURED") === "NOT MEASURED") verdicts.push("NOT MEASURED");
  return { verdict: worstOf(verdicts), date: run.date, stamp: run.stamp, open };
}

export interface Tested {
  skill: Skill;
  suite: Suite;
  baseline: Baseline | undefined;
  run: Run;
}
