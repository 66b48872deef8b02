import * as z from "zod";
import { describeConfigProblem } from "../core/config/config";
import { gcSchema } from "../core/config/gc";
import {
  autoSweep,
  hasLimits,
  ignoredPolicies,
  retentionPolicy,
  scheduleOf,
  sweep,
  type Sweep,
} from "../core/ledger/retention";
import { UserError } from "../core/system/errors";
import { count } from "../core/system/text";
import type { Check } from "./check";
import { isModel } from "./is-model";
import { defineOperation } from "./operation";

export const UNTRUSTED_POLICY = 'The "gc" block of this project\'s config counts only after "skilldeck trust".';

/** Each limit that is given replaces the config's. */
export const collectGarbage = defineOperation(
  gcSchema.pick({ ageDays: true, keep: true, ledger: true }).extend({ dryRun: z.boolean().default(false) }),
  async (project, { dryRun, ...given }) => {
    const config = project.config();
    if (config.problems[0] && !dryRun) {
      const problem = describeConfigProblem(config.problems[0]);
      throw new UserError("invalid-config", `Nothing is removed until this is fixed: ${problem}`, 2);
    }
    const policy = retentionPolicy(config, given);
    if (!hasLimits(policy)) {
      const hint = ignoredPolicies(config).length > 0 ? UNTRUSTED_POLICY : 'Or set "gc" in the config.';
      throw new UserError("no-limit", `Give a limit: --age, --keep, --ledger-age or --ledger-keep. ${hint}`);
    }
    const sources = [hasLimits(given) && "cli", hasLimits(retentionPolicy(config)) && "project gc policy"];
    return {
      dry_run: dryRun,
      source: sources.filter(Boolean).join(" + "),
      ...(await sweep(project, policy, { dryRun })),
    };
  },
);

export const gcStatus = defineOperation(z.object({}), async (project) => {
  const config = project.config();
  const policy = retentionPolicy(config);
  const ledger = hasLimits(policy.ledger ?? {}) ? policy.ledger! : null;
  return {
    policy: hasLimits(policy) || policy.auto ? { ...policy, ledger } : null,
    ...scheduleOf(project, policy),
    stale: (await sweep(project, policy, { dryRun: true })).totals,
    /** Config files whose limits wait for `trust`. */
    ignored: ignoredPolicies(config),
  };
});

/** For `scan` and `export`. Returns what it removed, if anything. A model never starts one. */
export const autoGc = defineOperation(z.object({}), (project, _input, caller) =>
  isModel(caller) ? undefined : autoSweep(project),
);

/** Runs the automatic sweep first, so Doctor need not. */
export const gcCheck: Check = async (project, caller) => {
  const removed = await autoGc(project, {}, caller);
  const { policy, stale, ignored } = await gcStatus(project, {}, caller);
  const sentences = [
    !policy && "No limit is set, so every record is kept.",
    removed && `Removed ${describeTotals(removed)}.`,
    policy && !removed && `Past their limits: ${describeTotals(stale)}.`,
    ignored.length > 0 && UNTRUSTED_POLICY,
  ];
  const isWaiting = stale.agent_files + stale.ledger_entries > 0;
  return {
    ok: true,
    detail: sentences.filter(Boolean).join(" "),
    next: isWaiting ? 'Run "skilldeck tools gc".' : undefined,
  };
};

export function describeTotals({ agent_files, ledger_entries }: Sweep["totals"]): string {
  return `${count(agent_files, "report file")} and ${count(ledger_entries, "ledger record")}`;
}
