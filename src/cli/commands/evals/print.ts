import type { StaticResult } from "../../../core/evals/checks/static-checks";
import { CREATED_SUMMARY } from "../../../core/evals/records/record";
import type { Verdict } from "../../../core/evals/records/verdicts";
import type { Run, TestResult } from "../../../core/evals/run/results";
import { checksIn, tally } from "../../../core/evals/run/verdict";
import { count, oneLine, shorten } from "../../../core/system/text";
import type { Style } from "../../style";

export function printFinding(
  { file, line, level, code, message }: StaticResult["findings"][number],
  style: Style,
): string {
  const paint = level === "error" ? style.red : style.yellow;
  return `${style.path(file)}:${line}: ${paint(level)}: ${code}: ${message}`;
}

export function printVerdict(verdict: Verdict, style: Style): string {
  return style.bold(
    (verdict === "PASS" ? style.green : verdict === "NOT MEASURED" ? style.yellow : style.red)(verdict),
  );
}

/** One run in full: what failed and why, the gates, the notes and the verdict. */
export function printRun(run: Run, style: Style): string[] {
  const { baseline } = run;
  const changes = (["fixed", "added", "removed"] as const).flatMap((change) =>
    baseline?.[change].length ? [`${baseline[change].length} ${change}`] : [],
  );
  const compared = baseline && [count(baseline.regressions.length, "regression"), ...changes].join(", ");
  const gates = [
    ["static", `${count(run.static.errors.length, "error")}, ${count(run.static.warnings.length, "warning")}`],
    ["triggers", triggersOf(run)],
    ["quality", qualityOf(run)],
    ["regression", compared ? `${compared} since ${baseline.date.slice(0, 10)}` : ""],
  ] as const;
  const marks = { PASS: style.green("✓"), FAIL: style.red("✗"), "NOT MEASURED": style.dim("–") };
  return [
    ...printFailures(run, style),
    ...gates.map(
      ([gate, detail]) => `${marks[run.gates[gate]]} ${gate.padEnd(11)}${detail || run.gates[gate].toLowerCase()}`,
    ),
    ...run.notes.map((note) => style.dim(note)),
    ...(run.iteration ? [style.dim(`Outputs: ${style.path(run.iteration)}`)] : []),
    `${run.skill}: ${printVerdict(run.verdict, style)}`,
  ];
}

/** Several runs: a line for each, and what failed. The notes of a paid run follow, unless its skill has shown them. */
export function printBriefly(runs: readonly Run[], style: Style): string[] {
  const shown = new Set<string>();
  return runs.flatMap((run) => {
    const figures = [triggersOf(run) && `triggers ${triggersOf(run)}`, run.quality && `quality ${qualityOf(run)}`];
    const cause = run.verdict === "NOT MEASURED" ? run.notes[0] : undefined;
    const notes = run.notes.filter(
      (note) => note !== cause && (run.model || note.startsWith(CREATED_SUMMARY)) && !shown.has(run.path + note),
    );
    for (const note of notes) shown.add(run.path + note);
    const details = [...(run.verdict === "PASS" ? [] : printFailures(run, style)), ...notes.map(style.dim)];
    return [
      `${printVerdict(run.verdict, style)} ${run.skill} ${style.dim(cause ?? figures.filter(Boolean).join("; "))}`,
      ...details.map((line) => line && `  ${line}`),
    ];
  });
}

function printFailures(run: Run, style: Style): string[] {
  const findings = run.static.passed
    ? []
    : run.static.findings.filter(({ level }) => level === "error" || !run.static.errors.length);
  // Without a model most cases are unmeasured, which one note says. With one, each is news.
  const isShown = ({ status }: TestResult): boolean =>
    status === "failed" || (status === "not measured" && run.model !== null && run.verdict === "PASS");
  const lines = [
    ...findings.map((finding) => printFinding(finding, style)),
    ...run.tests.filter(isShown).flatMap(({ id, file, line, prompt, message, status, regression }) => {
      const label = status === "failed" ? style.red(regression ? "regression" : "failed") : style.yellow(status);
      const heading = `${style.path(file)}:${line}: ${label}: ${id} "${shorten(oneLine(prompt), 100)}"`;
      return [heading, ...message.split("\n").map((part) => `  ${part}`)];
    }),
  ];
  return lines.length > 0 ? [...lines, ""] : [];
}

function triggersOf({ tests, model }: Run): string {
  const triggers = checksIn(tests).filter(({ kind }) => kind === "trigger");
  const { passed, total } = tally(triggers);
  return total > 0 ? `${passed}/${triggers.length} by ${model ?? "the router"}` : "";
}

function qualityOf({ quality }: Run): string {
  return quality ? `${quality.passed}/${quality.total} (${Math.floor(quality.pass_rate * 100)}%)` : "";
}
