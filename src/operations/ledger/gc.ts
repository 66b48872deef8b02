import * as z from "zod";
import { describeConfigProblem } from "../../core/config/config";
import { autoSweep, hasLimits, ignoredPolicies, retentionPolicy, scheduleOf, sweep } from "../../core/ledger/retention";
import { clearCopies } from "../../core/ledger/saved-copies";
import { isModel } from "../../core/system/caller";
import { UserError } from "../../core/system/errors";
import { dryRun, field, noInput } from "../fields";
import { defineOperation } from "../operation";

export const UNTRUSTED_POLICY = 'The "gc" block of this project\'s config counts only once you trust the project.';

const days = z.number().nonnegative().optional();
const records = z.int().nonnegative().optional();

/** Each limit that is given replaces the config's. */
export const collectGarbage = defineOperation({
  name: "collectGarbage",
  description: "Remove old ledger records and profile reports, and all saved payloads and plans",
  input: z.object({
    ageDays: field(days, "Remove what is older than this many days.", { flags: ["--age"] }),
    keep: field(records, "Keep only this many of the newest."),
    ledgerAgeDays: field(days, "The age limit for the ledger alone.", { flags: ["--ledger-age"] }),
    ledgerKeep: field(records, "How many to keep of the ledger alone."),
    dryRun,
  }),
  changes: true,
  async run(project, { ageDays, keep, ledgerAgeDays, ledgerKeep, dryRun }) {
    const given = { ageDays, keep, ledger: { ageDays: ledgerAgeDays, keep: ledgerKeep } };
    const config = project.config();
    if (config.problems[0] && !dryRun) {
      const problem = describeConfigProblem(config.problems[0]);
      throw new UserError("invalid-config", `Nothing is removed until this is fixed: ${problem}`, 2);
    }
    const policy = retentionPolicy(config, given);
    const copies = clearCopies(project.registry(config), { dryRun });
    if (!hasLimits(policy) && copies === 0) {
      const error = new UserError("no-limit", 'Give an age or a number of records to keep, or set "gc" in the config.');
      if (ignoredPolicies(config).length === 0) throw error;
      throw new UserError(error.code, `${error.message} ${UNTRUSTED_POLICY}`).suggest("trustProject");
    }
    const sources = [hasLimits(given) && "cli", hasLimits(retentionPolicy(config)) && "project gc policy"];
    return {
      dry_run: dryRun,
      source: sources.filter(Boolean).join(" + "),
      ...(await sweep(project, policy, { dryRun })),
      /** The saved payloads and plans, which all go whatever the limits are. */
      saved_copies: copies,
    };
  },
});

export const gcStatus = defineOperation({
  name: "gcStatus",
  description: "Report how long records are kept, and what is past that",
  input: noInput,
  changes: false,
  async run(project) {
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
  },
});

/** For `scan` and `export`. Returns what it removed, if anything. A model never starts one. */
export const autoGc = defineOperation({
  name: "autoGc",
  description: "Apply the config's automatic clean-up",
  input: noInput,
  changes: true,
  run: (project, _input, caller) => (isModel(caller) ? undefined : autoSweep(project)),
});
