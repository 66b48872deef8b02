/** Carries the baselines and the runs of a project's skills over to the project's new folder. */
import { cpSync, existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { BASELINE_FILE, historyFolder, SNAPSHOT_FOLDER, verdictsFile } from "./verdicts";
import type { Host } from "../../system/host";
import { movedPath, withPathsMoved } from "../../system/paths";
import { StoredFile } from "../../system/stored";

const LATEST_RUN = /^latest.*\.json$/;
const ITERATION = /^iteration-\d+$/;

/** The skills, by their paths under `to`, that have a verdict or a baseline under `from` and lack it here. */
export function testsToCarry(host: Host, from: string, to: string): string[] {
  const { skills } = verdictsFile(host).read();
  const hasBaseline = (path: string): boolean => existsSync(join(historyFolder(host, path), BASELINE_FILE));
  return testedSkills(host, from, to)
    .filter(([old, now]) => !skills[now] || (hasBaseline(old) && !hasBaseline(now)))
    .map(([, now]) => now);
}

/** What was recorded in the new folder stays. So do the old files, since the journal links to them. */
export async function copyHistories(host: Host, from: string, to: string): Promise<void> {
  for (const [old, now] of testedSkills(host, from, to)) {
    const [source, target] = [historyFolder(host, old), historyFolder(host, now)];
    if (!existsSync(source)) continue;
    const runs = readdirSync(source).filter((name) => LATEST_RUN.test(name) && !existsSync(join(target, name)));
    // The files of two snapshots, or of two iterations, must not be mixed.
    const isWhole = (path: string): boolean => basename(path) === SNAPSHOT_FOLDER || ITERATION.test(basename(path));
    const filter = (_: string, path: string): boolean => !(isWhole(path) && existsSync(path));
    cpSync(source, target, { recursive: true, force: false, verbatimSymlinks: true, filter });
    for (const name of runs) {
      await new StoredFile(join(target, name), 1, z.looseObject({})).update((run) =>
        Object.assign(run, withPathsMoved(withPathsMoved(run, source, target), from, to)),
      );
    }
  }
}

function testedSkills(host: Host, from: string, to: string): [old: string, now: string][] {
  return Object.keys(verdictsFile(host).read().skills)
    .map((old): [string, string] => [old, movedPath(old, from, to)])
    .filter(([old, now]) => old !== now);
}
