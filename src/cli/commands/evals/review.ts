import { summaryTable } from "../../../core/evals/grading/benchmark";
import { isCandidate } from "../../../core/evals/grading/grade";
import { oneLine } from "../../../core/system/text";
import { gradeEvals } from "../../../operations/evals-grade";
import { reportEvals } from "../../../operations/evals-report";
import { defineCommand } from "../../command";
import { dryRun, text, usageError } from "../../flags";
import { evals, modelIn, onlySkill, sessionFlags } from "./flags";
import { printRun, printVerdict } from "./print";

export const reviewCommands = [
  defineCommand({
    name: "evals grade",
    arguments: "[skill] <workspace>",
    summary: "Grade the outputs that another agent left in a skill-creator workspace",
    flags: { workspace: text("dir", "the workspace, or one iteration of it"), evals, ...sessionFlags, dryRun },
    examples: ["evals grade release-notes-workspace", "evals grade release-notes ../runs/iteration-2"],
    async run(invocation) {
      const { project, words, flags, cwd, caller } = invocation;
      const [workspace, skill, ...rest] = [...words, ...(flags.workspace ? [flags.workspace] : [])].reverse();
      if (workspace === undefined || rest.length > 0)
        throw usageError("Name the workspace, after the skill if you name one.");
      return gradeEvals(project, { ...flags, skill, workspace, cwd, model: await modelIn(invocation) }, caller);
    },
    print({ run, graded, benchmark, notes, verdict, iteration, dry_run }, style) {
      if (dry_run) return notes;
      const [heading = [], ...rows] = benchmark?.configurations.length ? summaryTable(benchmark) : [];
      const figures = rows.length > 0 ? [style.table(heading, rows), ""] : [];
      if (run) return [...figures, ...printRun(run, style)];
      const failures = graded
        .filter(({ configuration }) => isCandidate(configuration))
        .flatMap(({ eval_id, expectations }) =>
          expectations
            .filter(({ passed }) => passed === false)
            .map((line) => `${style.red("failed")}: case ${eval_id}: ${line.text} — ${oneLine(line.evidence)}`),
        );
      const closing = `${style.path(iteration)}: ${printVerdict(verdict, style)}`;
      return [...figures, ...failures, ...notes.map((note) => style.dim(note)), closing];
    },
    exitCode: ({ verdict, dry_run }) => (verdict === "PASS" || dry_run ? 0 : 1),
  }),
  defineCommand({
    name: "evals report",
    arguments: "<skill>",
    summary: "Write a skill's latest run as one HTML page",
    flags: { out: text("file", "where to write it (default: review.html in the workspace)", "-o", "--output"), dryRun },
    examples: ["evals report release-notes", "evals report release-notes --out report.html"],
    run: ({ project, words, flags, cwd, caller }) =>
      reportEvals(project, { ...flags, skill: onlySkill(words), cwd }, caller),
    print: ({ file, stale, dry_run }, style) => [
      `${dry_run ? "Would write" : "Wrote"} ${style.path(file)}`,
      ...(stale ? [style.yellow("SKILL.md has changed since that run.")] : []),
    ],
  }),
];
