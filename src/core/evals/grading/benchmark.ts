import { join } from "node:path";
import type { Host } from "../../system/host";
import { escapeMarkdown, page, table } from "../../system/markdown";
import { writeResult } from "../records/history";
import { tally } from "../run/verdict";
import { type GradedRun, isCandidate } from "./grade";
import { readMetrics, readTiming } from "./workspace";

/** Each with the decimals of its delta. */
const METRICS = { pass_rate: 2, time_seconds: 1, tokens: 0 };

type Metric = keyof typeof METRICS;
type Spread = Record<"mean" | "stddev" | "min" | "max", number>;
type Figures = Record<Metric, Spread>;

export interface Summary {
  /** The one with the skill comes first. */
  configurations: { name: string; runs: number; figures: Figures }[];
  /** The first minus the second. Absent where there is nothing to compare with. */
  delta?: Record<Metric, string>;
}

type Measured = Pick<GradedRun, "configuration" | "folder"> & { lines: readonly { passed: boolean | null }[] };

/** Runs with nothing measured are left out. */
export function summarize(runs: readonly Measured[]): Summary {
  const measured = runs.filter(({ lines }) => tally(lines).total > 0);
  const names = [...new Set(measured.map(({ configuration }) => configuration))];
  const configurations = names
    .sort((left, right) => Number(isCandidate(right)) - Number(isCandidate(left)))
    .map((name) => {
      const results = measured.filter(({ configuration }) => configuration === name).map(resultOf);
      return {
        name,
        runs: results.length,
        figures: byMetric((metric) => spreadOf(results.map((result) => result[metric]))),
      };
    });
  const [first, second] = configurations;
  if (!first || !second) return { configurations };
  const difference = (metric: Metric): number => first.figures[metric].mean - second.figures[metric].mean;
  return { configurations, delta: byMetric((metric) => decimal(difference(metric), METRICS[metric], "always")) };
}

/** Writes benchmark.json and benchmark.md. */
export function writeBenchmark(
  host: Host,
  iteration: string,
  graded: readonly GradedRun[],
  about: { skill: string; path: string; executor: string; judge: string },
): Summary {
  const summary = summarize(graded);
  const { configurations, delta } = summary;
  const runs = configurations.flatMap(({ name }) =>
    graded.filter(({ configuration, lines }) => configuration === name && tally(lines).total > 0),
  );
  const notes = notesOn(graded);
  writeResult(join(iteration, "benchmark.json"), {
    metadata: {
      skill_name: about.skill,
      skill_path: about.path,
      executor_model: about.executor,
      analyzer_model: about.judge,
      timestamp: host
        .now()
        .toISOString()
        .replace(/\.\d+Z$/, "Z"),
      evals_run: [...new Set(runs.map(({ test }) => test.evalId))],
      runs_per_configuration: Math.max(0, ...runs.map(({ number }) => number)),
    },
    runs: runs.map((run) => ({
      eval_id: run.test.evalId,
      eval_name: run.name,
      configuration: run.configuration,
      run_number: run.number,
      result: resultOf(run),
      expectations: run.lines.filter(({ passed }) => passed !== null).map(({ weakness, ...line }) => line),
      notes: run.lines.filter(({ passed }) => passed === null).map(({ text }) => `NOT MEASURED: ${text}`),
    })),
    run_summary: { ...Object.fromEntries(configurations.map(({ name, figures }) => [name, figures])), delta },
    notes,
  });
  const [heading = [], ...rows] = summaryTable(summary);
  const remarks = notes.map((note) => `- ${escapeMarkdown(note)}`).join("\n");
  const title = `# Benchmark: ${escapeMarkdown(about.skill)}`;
  writeResult(join(iteration, "benchmark.md"), page(title, table(heading, rows), remarks));
  return summary;
}

/** A heading row, and a row for each metric. */
export function summaryTable({ configurations, delta }: Summary): string[][] {
  const row = (label: string, metric: Metric, show: (value: number) => string): string[] => [
    label,
    ...configurations.map(({ figures }) => `${show(figures[metric].mean)} ± ${show(figures[metric].stddev)}`),
    ...(delta ? [delta[metric]] : []),
  ];
  return [
    ["Mean per run", ...configurations.map(({ name }) => name), ...(delta ? ["Delta"] : [])],
    row("Pass rate", "pass_rate", (value) => `${decimal(value * 100, 0)}%`),
    row("Seconds", "time_seconds", (value) => decimal(value, 1)),
    row("Tokens", "tokens", (value) => decimal(value, 0)),
  ];
}

function resultOf({ folder, lines }: Measured): Record<Metric, number> & Record<string, number> {
  const { passed, total } = tally(lines);
  const [{ seconds, tokens }, metrics] = [readTiming(folder), readMetrics(folder)];
  const counts = { tool_calls: metrics.total_tool_calls, errors: metrics.errors_encountered };
  return { pass_rate: passed / total, passed, failed: total - passed, total, time_seconds: seconds, tokens, ...counts };
}

function notesOn(graded: readonly GradedRun[]): string[] {
  return [...new Set(graded.map(({ test }) => test))].flatMap((test) =>
    test.expectations.flatMap(({ text }, index) => {
      const own = graded.filter((run) => run.test === test && run.lines[index]!.passed !== null);
      const where = (wanted: (configuration: string) => boolean): Set<boolean | null> =>
        new Set(own.filter(({ configuration }) => wanted(configuration)).map(({ lines }) => lines[index]!.passed));
      const [withSkill, without] = [where(isCandidate), where((name) => name === "without_skill")];
      const subject = `Case ${test.evalId}: "${text}"`;
      if (withSkill.size > 1) return [`${subject} is flaky: it passes in some runs and fails in others.`];
      const needless = withSkill.has(true) && without.has(true) && !without.has(false);
      return needless ? [`${subject} passes without the skill too.`] : [];
    }),
  );
}

function spreadOf(values: readonly number[]): Spread {
  const sum = (numbers: readonly number[]): number => numbers.reduce((total, value) => total + value, 0);
  const mean = sum(values) / values.length;
  const variance = sum(values.map((value) => (value - mean) ** 2)) / Math.max(1, values.length - 1);
  const rounded = (value: number): number => Number(decimal(value, 4));
  const [min, max] = [Math.min(...values), Math.max(...values)];
  return { mean: rounded(mean), stddev: rounded(Math.sqrt(variance)), min: rounded(min), max: rounded(max) };
}

/** Rounds the exact value with ties to even, as Python does, so that skill-creator's figures and ours are the same. */
function decimal(value: number, digits: number, signDisplay: "auto" | "always" = "auto"): string {
  const precision = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  const format = new Intl.NumberFormat("en", {
    ...precision,
    roundingMode: "halfEven",
    useGrouping: false,
    signDisplay,
  });
  return format.format(value.toFixed(40) as `${number}`);
}

function byMetric<Value>(valueOf: (metric: Metric) => Value): Record<Metric, Value> {
  return { pass_rate: valueOf("pass_rate"), time_seconds: valueOf("time_seconds"), tokens: valueOf("tokens") };
}
