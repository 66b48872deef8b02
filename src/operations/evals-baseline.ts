import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { contentsOf } from "../core/evals/package";
import { History, writeResult } from "../core/evals/records/history";
import { writeSummary } from "../core/evals/records/journal";
import { verdictsFile } from "../core/evals/records/verdicts";
import { keysOf } from "../core/evals/run/keys";
import { planRun } from "../core/evals/run/plan";
import { checksIn, decide, tally } from "../core/evals/run/verdict";
import { findTarget } from "../core/evals/targets";
import { messageOf, UserError } from "../core/system/errors";
import { oneSkill } from "./evals-input";
import { defineOperation } from "./operation";

/** Makes the latest run of the whole suite the baseline, which accepts any regression in it. */
export const setBaseline = defineOperation(
  oneSkill.omit({ evals: true }),
  async (project, { cwd, dryRun, ...input }, { progress }) => {
    const { skill } = await findTarget(project, input.skill, { cwd, progress });
    const history = new History(project.host, skill);
    const run = history.latest();
    const checks = checksIn(run.tests);
    const { passed, total } = tally(checks);
    if (run.verdict === "NOT MEASURED" || total === 0) {
      throw new UserError("not-measured", `The latest run of "${skill.name}" was NOT MEASURED, so the baseline stays.`);
    }
    const { suite } = planRun(project, skill, { evals: run.suite });
    const changed = run.stamp !== skill.stamp;
    const notes = changed ? ["SKILL.md has changed since that run, so no snapshot of it was taken."] : [];
    const accepted = run.baseline?.regressions ?? [];
    const result = { skill: skill.name, date: run.date, verdict: run.verdict, passed, total, accepted, notes };
    if (dryRun) return { ...result, dry_run: true };

    const shipped = changed ? [] : contentsOf(skill, project.registry()).files;
    const inSuite = keysOf(suite);
    const baseline = await history.saveBaseline(run, (key) => inSuite.has(key));
    rmSync(history.snapshot, { recursive: true, force: true });
    for (const { path, real } of shipped) writeResult(join(history.snapshot, path), readFileSync(real));

    const store = verdictsFile(project.host);
    const verdict = await store.update(({ skills }) => {
      const passing = new Set(baseline.checks.filter((check) => check.passed).map(({ key }) => key));
      const open = (skills[skill.realPath]?.open ?? []).map(({ key, regression }) => ({
        key,
        regression: regression && passing.has(key),
      }));
      const own = decide({ ...run, baseline: null }, checks, false).verdict;
      const standing = open.some(({ regression }) => regression) ? "REGRESSION" : own;
      skills[skill.realPath] = { verdict: standing, date: run.date, stamp: run.stamp, open };
      return standing;
    });
    await writeSummary(skill, suite.files.folder, { run, verdict, baseline }).catch((error: unknown) =>
      notes.push(`EVALS.md was not written: ${messageOf(error)}`),
    );
    project.changed(store.path);
    return { ...result, dry_run: false };
  },
);
