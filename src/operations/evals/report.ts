import { join } from "node:path";
import { History } from "../../core/evals/records/history";
import { reportPage } from "../../core/evals/report/page";
import { findTarget } from "../../core/evals/targets";
import { writeUserFile } from "../../core/project/user-files";
import { optionalPath } from "../fields";
import { defineOperation } from "../operation";
import { oneSkill, typedOutput } from "./input";

export const reportEvals = defineOperation({
  name: "reportEvals",
  description: "Write a skill's latest runs as one HTML page",
  input: oneSkill
    .omit({ evals: true })
    .extend({ out: optionalPath("file", "The default is review.html in the workspace.", "--out", "-o", "--output") }),
  changes: true,
  async run(project, { cwd, out, dryRun, ...input }, { progress }) {
    const { skill } = await findTarget(project, input.skill, { cwd, progress });
    const runs = new History(project.host, skill).latestOfEach();
    const run = runs[0]!;
    const file = typedOutput(project, cwd, out) ?? join(run.workspace, "review.html");
    if (!dryRun) await writeUserFile(project, file, reportPage(runs, skill.stamp));
    return {
      skill: skill.name,
      file,
      verdict: run.verdict,
      date: run.date,
      stale: run.stamp !== skill.stamp,
      dry_run: dryRun,
    };
  },
});
