import { BLANK } from "../../examples/triggers";
import type { Library } from "../../project/library";
import type { Project } from "../../project/project";
import { openSkill } from "../../skills/read";
import { textOf } from "../../skills/spec";
import { type CheckRules, checkSkill } from "../checks/static-checks";
import { History } from "../records/history";
import type { EvalCase, TriggerCase } from "../suite/suite";
import { triggerShares } from "./comparison";
import { expectationKey, type Query, queryOf, triggerKey } from "./keys";
import { notesOn } from "./notes";
import type { Plan } from "./plan";
import type { Check, Measurements, Run, TestResult, TriggerResult } from "./results";
import { checksIn, compare, decide, qualityOf, type Tested } from "./verdict";

const UNFILLED = `Not filled in: replace each ${BLANK}.`;

/** Puts a plan's measurements through the four gates. Writes nothing. */
export function concludeRun(
  { host }: Project,
  library: Library,
  { skill, suite, tests: planned, queries, workspace, isolated }: Plan,
  found: Measurements,
  { rules, description }: { rules: CheckRules; description?: string },
): Tested {
  const { measure } = found;
  const document = openSkill(skill);
  const byKey = new Map(queries.map((query, index) => [triggerKey(measure, query), found.triggers[index]]));
  const resultOf = (test: TriggerCase | EvalCase, query: Query): TriggerResult =>
    byKey.get(triggerKey(measure, query)) ?? unmeasured(query, test.unfilled ? UNFILLED : "Triggers were not run.");
  const checksByTest = planned.map((test) => ({ checks: checksOf(test, found, resultOf) }));
  const checks = checksIn(checksByTest);

  const baseline = new History(host, skill).baseline(isolated ? suite.files : undefined);
  const gated = {
    static: checkSkill(skill, suite, rules, document),
    quality: qualityOf([...(found.outcomes?.values() ?? [])].flat()),
    baseline: baseline ? compare(baseline, suite, checks, measure) : null,
  };
  const regressions = new Set(gated.baseline?.regressions);
  const tests = planned.map((test, index) => testResult(test, checksByTest[index]!.checks, regressions));
  const listed = planned.filter((test) => "shouldTrigger" in test);
  const inFile = tests.slice(0, listed.length);
  const amount = (wanted: TestResult["status"]): number => inFile.filter(({ status }) => status === wanted).length;
  const partial = planned.length < suite.triggers.length + suite.cases.length;

  const run: Run = {
    skill: skill.name,
    path: skill.path,
    suite: suite.files.folder,
    skill_version: textOf((document.header.metadata as { version?: unknown } | null | undefined)?.version) || null,
    stamp: skill.stamp,
    date: host.now().toISOString(),
    ...decide(gated, checks, found.lost ?? false),
    model: found.model,
    agent: measure === "router" || measure === "model" ? null : measure,
    isolated,
    partial,
    ...gated,
    triggers: suite.files.triggers
      ? {
          skill_name: skill.name,
          description: description ?? skill.description,
          measured_by: measure === "router" ? "router" : "model",
          results: listed.map((test) => resultOf(test, test)),
          summary: {
            total: listed.length,
            passed: amount("passed"),
            failed: amount("failed"),
            not_measured: amount("not measured"),
          },
        }
      : null,
    tests,
    notes: found.notes ?? [],
    workspace,
    iteration: found.iteration ?? null,
    model_calls: found.calls ?? { made: 0, reused: 0 },
    usage: found.usage ?? null,
    failure: found.failure ?? null,
    offer_delivery: found.offerDelivery ?? null,
    shares: {
      triggers: triggerShares(found.triggers),
      with_hooks: triggerShares(found.withHooks ?? []),
      ...(found.passShares ?? { with_skill: [], without_skill: [] }),
    },
  };
  const tested = { skill, suite, baseline, run };
  run.notes = [...run.notes, ...notesOn(tested, library, found)];
  return tested;
}

export function unmeasured({ prompt, shouldTrigger }: Query, reason: string, errors = 0): TriggerResult {
  const nothing = { trigger_rate: 0, triggers: 0, runs: 0, pass: false, errors, winner: null, words: [] };
  return { query: prompt, should_trigger: shouldTrigger, ...nothing, reason };
}

function checksOf(
  test: TriggerCase | EvalCase,
  { measure, outcomes }: Measurements,
  resultOf: (test: TriggerCase | EvalCase, query: Query) => TriggerResult,
): Check[] {
  const query = queryOf(test);
  const checks: Check[] = [];
  if (query) {
    const { runs, pass, reason: evidence } = resultOf(test, query);
    const text = query.shouldTrigger ? "Should trigger" : "Should not trigger";
    const passed = runs > 0 || test.unfilled ? pass : null;
    checks.push({ key: triggerKey(measure, query), kind: "trigger", text, passed, evidence });
  }
  if ("shouldTrigger" in test || (query && test.unfilled)) return checks;
  const filledIn = { key: expectationKey(test, "Is filled in"), kind: "det" as const, text: "Is filled in" };
  if (test.unfilled) return [{ ...filledIn, passed: false, evidence: UNFILLED }];

  for (const { text, grade } of test.expectations) {
    const key = expectationKey(test, text, measure);
    const runs = outcomes?.get(expectationKey(test, text)) ?? [];
    const worst = [false, true, null].map((value) => runs.find(({ passed }) => passed === value)).find(Boolean);
    const absent = { passed: null, evidence: outcomes ? "The case has no output." : "It needs a model." };
    checks.push({ key, kind: grade ? "det" : "llm", text, ...(worst ?? absent) });
  }
  return checks;
}

function testResult(test: TriggerCase | EvalCase, checks: Check[], regressions: Set<string>): TestResult {
  const failed = checks.filter(({ passed }) => passed === false);
  const passed = checks.filter((check) => check.passed);
  const status = failed.length > 0 ? "failed" : passed.length > 0 ? "passed" : "not measured";
  const shown = { failed, passed, "not measured": checks.slice(0, 1) }[status];
  const lines = shown.map(({ text, evidence }) =>
    status === "not measured" || test.unfilled ? evidence : `${text} — ${evidence}`,
  );
  const { id, prompt, file, line } = test;
  const regression = failed.some(({ key }) => regressions.has(key));
  const message = lines.join("\n") || "The case has no expectations, so there is nothing to check.";
  return { id, prompt, file, line, status, regression, message, checks };
}
