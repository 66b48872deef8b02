/** The steps that `add` and `update` share: work out each skill's change, and ask the person. */
import { requireConsent } from "../system/caller";
import { messageOf, UserError } from "../system/errors";
import type { NextStep } from "../system/next-step";
import { checkpoint } from "../system/progress";
import type { Candidate, Installer } from "./installer";
import type { Conflict } from "./merge";
import type { Review, ReviewAnswer, ReviewContext, ReviewItem } from "./review";
import { diffOf, questionFor, summaryOf } from "./review-text";

export interface Skipped {
  name: string;
  status: "current" | "exists" | "edited" | "missing" | "failed";
  reason: string;
  conflicts?: Conflict[];
  next_steps?: NextStep[];
}

export type Skip = Omit<Skipped, "name">;

export interface Proposal {
  candidate: Candidate;
  item: ReviewItem;
}

export interface Plan {
  proposals: Proposal[];
  skipped: Skipped[];
}

/** A skill that was written, or would be. The texts of its files are left out, since `diff` has what changed. */
export type Written = Omit<ReviewItem, "changes" | "instructions" | "conflicts"> & { summary: string; diff?: string };

/** Decides on each skill in turn. One that fails holds back no other. */
export async function planEach<Item extends { name: string }>(
  { caller }: Installer,
  items: Item[],
  decide: (item: Item) => Promise<Proposal | Skip>,
): Promise<Plan> {
  const plan: Plan = { proposals: [], skipped: [] };
  for (const [done, item] of items.entries()) {
    await checkpoint(caller, { message: `Checking ${item.name}`, done, total: items.length });
    const outcome = await decide(item).catch((error: unknown): Skip => {
      caller.signal?.throwIfAborted();
      return {
        status: "failed",
        reason: messageOf(error),
        next_steps: error instanceof UserError ? error.nextSteps : [],
      };
    });
    if ("status" in outcome) plan.skipped.push({ name: item.name, ...outcome });
    else plan.proposals.push(outcome);
  }
  return plan;
}

/** As `planEach`, for the locked skills with these names, or for all of them. */
export function planLocked(
  installer: Installer,
  names: string[],
  decide: (name: string) => Promise<Proposal | Skip>,
): Promise<Plan> {
  const items = installer.lockedNames(names).map((name) => ({ name }));
  return planEach(installer, items, ({ name }) => decide(name));
}

export function inConflict(conflicts: Conflict[], next_steps: NextStep[]): Skip {
  const paths = conflicts.map(({ path }) => path).join(", ");
  const reason = `Your edits conflict with the source's in ${paths}, so nothing was changed.`;
  return { status: "edited", reason, conflicts, next_steps };
}

/** Asks through `review`, or else with a yes-or-no question made of the same data. Throws if nothing is chosen. */
export async function askAbout(
  { caller, project }: Installer,
  proposals: Proposal[],
  context: ReviewContext,
  review: Review | undefined,
): Promise<ReviewAnswer> {
  const items = proposals.map(({ item }) => item);
  if (!review) {
    const writable = items.filter(({ conflicts }) => conflicts.length === 0);
    await requireConsent(caller, questionFor(writable, context, project.host.home));
    return { names: writable.map(({ name }) => name) };
  }
  const answer = await review(items, context);
  if (answer.names.length === 0) throw new UserError("declined", "Cancelled. Nothing was changed.");
  return answer;
}

export function writtenOf({ item, candidate }: Proposal): Written {
  const { changes, instructions, conflicts, ...rest } = item;
  return { ...rest, summary: summaryOf(item), diff: candidate.installed && diffOf(item) };
}
