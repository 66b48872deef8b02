import { impactOf } from "./evidence";
import type { Scoring } from "./scoring";
import { headStrengthOf } from "./weigh";

/** A skill that is already chosen does a job if it has this share of the best score for it. */
const ALSO_DOES_IT = 0.3;
/** Below this `ownShare`, a second skill is a near-copy of one already chosen. */
const OWN_SHARE = 0.2;

/**
 * Adds to `chosen` a skill for each job that those skills cannot do, and returns them all in the order of the work.
 * `jobs` holds the scores for each clause of the request. Skills are known by their position.
 */
export function coverJobs(chosen: readonly number[], jobs: readonly Scoring[], limit: number): number[] {
  const selected = [...chosen];
  for (const job of jobs) {
    const [best] = job.best(1);
    if (selected.length >= limit || best === undefined || job.confidenceIn(best) < 1) continue;
    const isCovered = selected.some((other) => job.scoreOf(other) >= ALSO_DOES_IT * job.scoreOf(best));
    if (!isCovered && ownShare(job, best, selected) >= OWN_SHARE) selected.push(best);
  }
  const turnOf = (position: number): number => {
    const scores = jobs.map((job) => job.scoreOf(position));
    return scores.indexOf(Math.max(...scores));
  };
  return selected.sort((left, right) => turnOf(left) - turnOf(right));
}

/** How much of the job the skill advertises in its name or description, and none of the `others` does. */
function ownShare({ evidence: { terms } }: Scoring, position: number, others: number[]): number {
  let [own, all] = [0, 0];
  for (const term of terms) {
    const advertises = (skill: number): boolean => headStrengthOf(impactOf(term, skill)) > 0;
    all += term.weight;
    if (advertises(position) && !others.some(advertises)) own += term.weight;
  }
  return own / all;
}
