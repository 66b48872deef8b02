import type { Run, TestResult } from "../run/results";
import { escapeMarkup } from "./markup";

export interface SuiteError {
  skill: string;
  path: string;
  code: string;
  message: string;
}

interface Case {
  name: string;
  place?: { file: string; line: number };
  outcome?: "failure" | "error" | "skipped";
  type?: string;
  message: string;
}

/** One test suite for each skill. It has a failure or an error exactly when the skill's verdict is not PASS. */
export function junitReport(runs: readonly Run[], errors: readonly SuiteError[]): string {
  const suites = [
    ...runs.map((run) => suiteOf(run.agent ? `${run.skill} (${run.agent})` : run.skill, casesOf(run))),
    ...errors.map(({ skill, message }) => suiteOf(skill, [{ name: "suite", outcome: "error", message }])),
  ];
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="skilldeck evals">\n${suites.join("")}</testsuites>\n`;
}

function casesOf(run: Run): Case[] {
  const { passed, errors, warnings } = run.static;
  const message = [...errors, ...warnings].join("\n");
  const cases: Case[] = [{ name: "static checks", outcome: passed ? undefined : "failure", message }];
  cases.push(...run.tests.map((test) => caseOf(test, run.verdict === "PASS")));
  if (run.verdict === "NOT MEASURED") cases.push({ name: "measured", outcome: "error", message: run.notes.join("\n") });
  return cases;
}

/** The quality gate tolerates a few failed [LLM] lines, and CI must not fail a run that passed. */
function caseOf({ id, prompt, file, line, status, regression, message }: TestResult, tolerated: boolean): Case {
  const failure = tolerated ? undefined : "failure";
  const outcome = status === "failed" ? failure : status === "not measured" ? "skipped" : undefined;
  const name = `${id}: ${prompt.replace(/\s+/g, " ").slice(0, 120)}`;
  return { name, place: { file, line }, outcome, type: regression ? "REGRESSION" : undefined, message };
}

function suiteOf(skill: string, cases: Case[]): string {
  const amount = (wanted: Case["outcome"]): number => cases.filter(({ outcome }) => outcome === wanted).length;
  const totals = {
    tests: cases.length,
    failures: amount("failure"),
    errors: amount("error"),
    skipped: amount("skipped"),
  };
  const elements = cases.map(({ name, place, outcome, type, message }) => {
    const [tag, described] = outcome ? [outcome, attributes({ type, message })] : ["system-out", ""];
    const detail = `<${tag}${described}>${escapeMarkup(message)}</${tag}>`;
    return `    <testcase${attributes({ classname: skill, name, ...place })}>${detail}</testcase>\n`;
  });
  return `  <testsuite${attributes({ name: skill, ...totals })}>\n${elements.join("")}  </testsuite>\n`;
}

function attributes(values: Record<string, string | number | undefined>): string {
  return Object.entries(values)
    .map(([name, value]) => (value === undefined ? "" : ` ${name}="${escapeMarkup(String(value))}"`))
    .join("");
}
