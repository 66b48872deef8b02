// The GitHub Action's one program, which action.yml starts. Every step runs, whether or not an earlier one failed.
import { appendFileSync, existsSync, mkdirSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf } from "../../src/core/system/errors";
import { realPath } from "../../src/core/system/paths";
import { jobSummary, type StepResult, workflowCommands } from "./output";
import { type Job, STEPS } from "./steps";

const { env } = process;
const workspace = realPath(env.GITHUB_WORKSPACE ?? ".");
const temporary = mkdtempSync(join(env.RUNNER_TEMP ?? tmpdir(), "skilldeck-"));
const job: Job = {
  folder: realPath(resolve(workspace, env.INPUT_WORKING_DIRECTORY ?? ".")),
  home: join(temporary, "home"),
  paths: (env.INPUT_PATHS ?? ".").split("\n").flatMap((line) => line.trim() || []),
  base: env.INPUT_BASE ?? "",
  auditThreshold: env.INPUT_AUDIT_THRESHOLD || "high",
  auditBaseline: env.INPUT_AUDIT_BASELINE ?? "",
  sarif: join(temporary, "audit.sarif"),
};
mkdirSync(job.home);

const results = Object.entries(STEPS).map(([title, step]): StepResult => {
  try {
    return { title, ...step(job) };
  } catch (error) {
    return {
      title,
      status: "failed",
      summary: "It stopped with an error.",
      annotations: [{ level: "error", message: messageOf(error) }],
    };
  }
});

for (const result of results) {
  const lines = [`${result.title} ${result.status}. ${result.summary}`, ...workflowCommands(result, workspace)];
  process.stdout.write(`${lines.join("\n")}\n`);
}
if (env.GITHUB_STEP_SUMMARY) appendFileSync(env.GITHUB_STEP_SUMMARY, jobSummary(results, workspace));
if (env.GITHUB_OUTPUT && existsSync(job.sarif)) appendFileSync(env.GITHUB_OUTPUT, `sarif=${job.sarif}\n`);
process.exitCode = Number(results.some(({ status }) => status === "failed"));
