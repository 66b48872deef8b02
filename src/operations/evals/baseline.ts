import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isolatedProject } from "../../core/evals/isolation";
import { contentsOf } from "../../core/evals/package";
import { History, writeResult } from "../../core/evals/records/history";
import { writeSummary } from "../../core/evals/records/journal";
import { verdictsFile } from "../../core/evals/records/verdicts";
import { planRun } from "../../core/evals/run/plan";
import type { Run } from "../../core/evals/run/results";
import { checksIn, decide, tally } from "../../core/evals/run/verdict";
import { findTarget } from "../../core/evals/targets";
import { messageOf, UserError } from "../../core/system/errors";
import { toggle } from "../fields";
import { defineOperation } from "../operation";
import { oneSkill } from "./input";

/**
 * Makes the latest run of the whole suite the baseline, which accepts any regression in it. If an agent made that run,
 * the other agents' results for the same text go in with it. The baseline of an isolated run is written beside the suite.
 */
export const setBaseline = defineOperation({
  name: "setBaseline",
  description: "Make a skill's latest run the one that later runs are compared with",
  input: oneSkill
    .omit({ evals: true })
    .extend({ isolated: toggle("Mean the project's own skill, and refuse a run that was not isolated.") }),
  changes: true,
  async run(project, { cwd, dryRun, ...input }, { progress }) {
    const { skill } = await findTarget(input.isolated ? isolatedProject(project) : project, input.skill, {
      cwd,
      progress,
    });
    const history = new History(project.host, skill);
    const [run, ...earlier] = history.latestOfEach() as [Run, ...Run[]];
    if (input.isolated && !run.isolated) {
      const error = new UserError("not-isolated", `The latest run of "${skill.name}" was not isolated.`, 2);
      throw error.suggest("runEvals", { skills: [input.skill], isolated: true });
    }
    const checks = checksIn(run.tests);
    const { passed, total } = tally(checks);
    if (run.verdict === "NOT MEASURED" || total === 0) {
      throw new UserError("not-measured", `The latest run of "${skill.name}" was NOT MEASURED, so the baseline stays.`);
    }
    const { suite } = planRun(project, skill, { evals: run.suite });
    const changed = run.stamp !== skill.stamp;
    const notes = changed ? ["SKILL.md has changed since that run, so no snapshot of it was taken."] : [];
    const alike = earlier.filter(
      (other) =>
        run.agent &&
        other.agent &&
        other.stamp === run.stamp &&
        other.isolated === run.isolated &&
        other.verdict !== "NOT MEASURED",
    );
    const accepted = [run, ...alike].flatMap(({ baseline }) => baseline?.regressions ?? []);
    /** The file to commit, for an isolated run. */
    const shared = run.isolated ? history.baselineFile(suite.files).path : null;
    const result = { skill: skill.name, date: run.date, verdict: run.verdict, passed, total, accepted, shared, notes };
    if (dryRun) return { ...result, dry_run: true };

    const shipped = changed ? [] : contentsOf(skill, project.registry()).files;
    for (const other of alike.toReversed()) await history.saveBaseline(other, suite);
    const baseline = await history.saveBaseline(run, suite);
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
    await writeSummary(project, skill, suite.files.folder, { run, verdict, baseline }).catch((error: unknown) =>
      notes.push(`EVALS.md was not written: ${messageOf(error)}`),
    );
    project.changed(store.path);
    return { ...result, dry_run: false };
  },
});
