import { join } from "node:path";
import * as z from "zod";
import { History } from "../core/evals/records/history";
import { reportPage } from "../core/evals/report/page";
import { findTarget } from "../core/evals/targets";
import { writeAtomically } from "../core/system/disk";
import { oneSkill, typedPath } from "./evals-input";
import { defineOperation } from "./operation";

/** Writes the latest run of a skill's whole suite as one HTML page. */
export const reportEvals = defineOperation(
  oneSkill.omit({ evals: true }).extend({ out: z.string().min(1).optional() }),
  async (project, { cwd, out, dryRun, ...input }, { progress }) => {
    const { skill } = await findTarget(project, input.skill, { cwd, progress });
    const run = new History(project.host, skill).latest();
    const file = typedPath(project, cwd, out) ?? join(run.workspace, "review.html");
    if (!dryRun) await writeAtomically(file, reportPage(run));
    return {
      skill: skill.name,
      file,
      verdict: run.verdict,
      date: run.date,
      stale: run.stamp !== skill.stamp,
      dry_run: dryRun,
    };
  },
);
