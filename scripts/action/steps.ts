import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { comparisonTable } from "../../src/core/evals/run/comparison";
import type { Run } from "../../src/core/evals/run/results";
import { isInside, realPath } from "../../src/core/system/paths";
import { count } from "../../src/core/system/text";
import type { runEvals } from "../../src/operations/evals/run";
import type { ResultOf } from "../../src/operations/operation";
import type { validateSkills } from "../../src/operations/skills/validate";
import { changedFiles } from "./changes";
import type { Annotation, StepResult } from "./output";

const CLI = join(__dirname, "..", "..", "dist", "cli.js");
/** Any other variable may point at a client's folder on the runner, whose skills would then be checked too. */
const SYSTEM_VARIABLES = /^(?:PATH|PATHEXT|SystemRoot|TMPDIR|TEMP|TMP)$/i;

export interface Job {
  /** The project's real folder. */
  folder: string;
  /** An empty home, so that nothing on the runner changes the answer. */
  home: string;
  paths: string[];
  base: string;
  auditThreshold: string;
  auditBaseline: string;
  sarif: string;
}

type Outcome = Omit<StepResult, "title">;

interface SarifResult {
  level: string;
  message: { text: string };
  locations: { physicalLocation: { artifactLocation: { uri: string }; region?: { startLine: number } } }[];
}

/** In order. The locked skills come first, so that they are checked with the others. */
export const STEPS: Record<string, (job: Job) => Outcome> = {
  "Lock file": installLocked,
  Validation: validate,
  Audit: audit,
  Evals: testChanged,
};

function installLocked(job: Job): Outcome {
  if (!existsSync(join(job.folder, "skills-lock.json"))) return skipped("There is no skills-lock.json.");
  // Git needs the runner's own home, which may hold the credentials for a private source.
  const { passed } = skilldeck(job, ["add", "--frozen", "--yes"], process.env);
  const summary = passed ? "Every skill is exactly as locked." : "The installed skills do not match the lock file.";
  return outcome(
    passed,
    summary,
    passed ? [] : [{ level: "error", file: join(job.folder, "skills-lock.json"), message: summary }],
  );
}

function validate(job: Job): Outcome {
  const { passed, result } = skilldeck<ResultOf<typeof validateSkills>>(job, ["validate", ...dirsOf(job)]);
  if (result.total === 0) throw new Error("No skill was found. Check the inputs working-directory and paths.");
  const annotations = result.problems.map(({ severity, file, line, message, code }): Annotation => ({
    level: severity === "info" ? "notice" : severity,
    file,
    line,
    message: `${message} [${code}]`,
  }));
  return outcome(passed, `${count(result.total, "skill")}, ${count(annotations.length, "problem")}.`, annotations);
}

function audit(job: Job): Outcome {
  const baseline = job.auditBaseline ? ["--baseline", `--registry=${resolve(job.folder, job.auditBaseline)}`] : [];
  const flags = [`--threshold=${job.auditThreshold}`, `--sarif=${job.sarif}`, ...baseline, ...dirsOf(job)];
  const { passed } = skilldeck(job, ["tools", "audit", ...flags]);
  const { results } = (JSON.parse(readFileSync(job.sarif, "utf8")) as { runs: { results: SarifResult[] }[] }).runs[0]!;
  const annotations = results.flatMap(({ level, message, locations }): Annotation[] => {
    const place = locations[0]?.physicalLocation;
    const file = place && join(job.folder, decodeURIComponent(place.artifactLocation.uri));
    if (level === "note") return [];
    return [
      {
        level: level === "error" && !passed ? "error" : "warning",
        file,
        line: place?.region?.startLine,
        message: message.text,
      },
    ];
  });
  return outcome(passed, `${count(annotations.length, "finding")} of medium or high risk.`, annotations);
}

function testChanged(job: Job): Outcome {
  const { result: skills } = skilldeck<{ name: string; path: string }[]>(job, ["list", ...dirsOf(job)]);
  const changed = changedFiles(job.folder, job.base);
  const chosen = skills.filter(({ name, path }) => {
    const places = [path, realPath(path), join(job.folder, "evals", name)];
    return changed?.some((file) => places.some((place) => isInside(place, file))) ?? true;
  });
  if (chosen.length === 0) return skipped("No skill has changed.");
  // With --all, the result has the same form for one skill as for many.
  const args = ["evals", "run", "--isolated", "--router", "--all", ...new Set(chosen.map(({ path }) => path))];
  const { runs, errors, comparison } = skilldeck<ResultOf<typeof runEvals>>(job, args).result;
  const broken = errors.filter(({ code }) => code !== "no-suite");
  if (runs.length + broken.length === 0) return skipped(`No ${changed ? "changed " : ""}skill has a suite.`);
  const annotations = [
    ...runs.flatMap(annotationsOf),
    ...broken.map(({ path, message }): Annotation => ({ level: "error", file: join(path, "SKILL.md"), message })),
  ];
  // A suite that has only quality cases needs a model, which is no reason to stop a pull request.
  const failed = broken.length + runs.filter(({ verdict }) => verdict === "FAIL" || verdict === "REGRESSION").length;
  const summary = `${count(runs.length + broken.length, changed ? "changed skill" : "skill")} tested, ${failed} failed.`;
  return {
    ...outcome(failed === 0, summary, annotations),
    table: runs.length > 0 ? comparisonTable(comparison) : undefined,
  };
}

function annotationsOf({ tests, static: checked, verdict, skill, path }: Run): Annotation[] {
  const unmeasured = `Nothing of ${skill} was measured, since its suite has no trigger queries.`;
  return [
    ...tests
      .filter(({ status }) => status === "failed")
      .map(({ file, line, regression, prompt, message }): Annotation => ({
        level: "error",
        file,
        line,
        message: `${regression ? "REGRESSION: " : ""}"${prompt}": ${message}`,
      })),
    ...checked.findings.filter(({ level }) => level === "error"),
    ...(verdict === "NOT MEASURED"
      ? [{ level: "warning" as const, file: join(path, "SKILL.md"), message: unmeasured }]
      : []),
  ];
}

/** Runs a command with no shell, and prints nothing of its output. Throws its message if it could not do its work. */
function skilldeck<Result>(
  { folder, home }: Job,
  args: string[],
  variables: NodeJS.ProcessEnv = emptyEnvironment(home),
): { passed: boolean; result: Result } {
  const env = { ...variables, SKILLDECK_HOME: join(home, ".skilldeck") };
  const options = { cwd: folder, env, encoding: "utf8", maxBuffer: Infinity } as const;
  const { status, stdout, stderr, error } = spawnSync(process.execPath, [CLI, ...args, "--json"], options);
  if (error || !stdout) throw error ?? new Error(stderr);
  const result = JSON.parse(stdout) as Result & { error?: unknown };
  if (typeof result.error === "string") throw new Error(result.error);
  return { passed: status === 0, result };
}

function emptyEnvironment(home: string): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => SYSTEM_VARIABLES.test(name));
  return { ...Object.fromEntries(kept), HOME: home, USERPROFILE: home };
}

function dirsOf({ paths }: Job): string[] {
  return paths.map((path) => `--dirs=${path}`);
}

function outcome(passed: boolean, summary: string, annotations: Annotation[]): Outcome {
  return { status: passed ? "passed" : "failed", summary, annotations };
}

function skipped(summary: string): Outcome {
  return { status: "skipped", summary, annotations: [] };
}
