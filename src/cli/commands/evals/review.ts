import { summaryTable } from "../../../core/evals/grading/benchmark";
import { isCandidate } from "../../../core/evals/grading/grade";
import { oneLine } from "../../../core/system/text";
import { gradeEvals } from "../../../operations/evals/grade";
import { reportEvals } from "../../../operations/evals/report";
import { defineCommand } from "../../command";
import { usageError } from "../../flags";
import { modelFlags } from "../../model-flags";
import { modelIn } from "./flags";
import { printRun, printVerdict } from "./print";

export const reviewCommands = [
  defineCommand({
    name: "evals grade",
    operation: gradeEvals,
    arguments: "[skill] <workspace>",
    flags: modelFlags,
    examples: ["evals grade release-notes-workspace", "evals grade release-notes ../runs/iteration-2"],
    async run(invocation) {
      const { project, input, words, caller } = invocation;
      const [workspace, skill, ...rest] = [...words, ...(input.workspace ? [input.workspace] : [])].reverse();
      if (workspace === undefined || rest.length > 0)
        throw usageError("Name the workspace, after the skill if you name one.");
      return gradeEvals.run(project, { ...input, skill, workspace, model: await modelIn(invocation) }, caller);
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
    operation: reportEvals,
    examples: ["evals report release-notes", "evals report release-notes --out report.html"],
    print: ({ file, stale, dry_run }, style) => [
      `${dry_run ? "Would write" : "Wrote"} ${style.path(file)}`,
      ...(stale ? [style.yellow("SKILL.md has changed since that run.")] : []),
    ],
  }),
];
