import { join } from "node:path";
import * as z from "zod";
import { withComparisons } from "../../core/sync/compare";
import { applyMerge, saveLocalSide } from "../../core/sync/pull";
import { checkPush, outgoing, push } from "../../core/sync/push";
import { findRepository, mainFolder, setUp } from "../../core/sync/repository";
import { pullQuestion } from "../../core/sync/review";
import {
  conflictError,
  conflictsIn,
  incomingIn,
  located,
  planMerges,
  requireRepository,
  skillsOutside,
  type Status,
} from "../../core/sync/status";
import { requireConsent } from "../../core/system/caller";
import { UserError } from "../../core/system/errors";
import { stateFolder } from "../../core/system/host";
import { realPath } from "../../core/system/paths";
import { maskSecrets } from "../../core/system/redact";
import { dryRun, field, nameList, noInput, toggle } from "../fields";
import { defineOperation } from "../operation";

export const initSync = defineOperation({
  name: "initSync",
  description: "Choose the git repository that the global skills are backed up to",
  input: z.object({
    address: field(z.string().regex(/^[^-\s]/, "Give the address of a git repository."), "The repository.", {
      argument: "<address>",
      flags: ["--repo"],
    }),
    dryRun,
  }),
  changes: true,
  async run({ host }, { address, dryRun }, caller) {
    const previous = dryRun ? (await findRepository(host, caller))?.remote : await setUp(host, caller, address);
    return { root: mainFolder(host), remote: maskSecrets(address), previous_remote: previous ?? null, dry_run: dryRun };
  },
});

export const pushSkills = defineOperation({
  name: "pushSkills",
  description: "Send this machine's global skills to the backup",
  input: z.object({
    allowSecrets: nameList("Send this file although it seems to hold a secret.", {
      flags: ["--allow-secret"],
      placeholder: "file",
      isPath: true,
      repeats: true,
    }),
    squash: toggle("Send the files as they are now, without the commits that you made by hand."),
    dryRun,
  }),
  changes: true,
  async run(project, { allowSecrets, squash, dryRun }, caller) {
    const repository = await requireRepository(project, caller);
    return withComparisons(project, repository, { dryRun }, async (comparisons) => {
      const changed = comparisons.filter((comparison) => outgoing(comparison).length > 0);
      await checkPush(changed, { allowed: allowSecrets.map(realPath), squash });
      if (!dryRun) for (const comparison of changed) await push(repository, comparison, squash);
      return {
        remote: repository.remote,
        changes: changed.flatMap((comparison) => located(comparison, outgoing(comparison))),
        not_backed_up: await skillsOutside(project, comparisons),
        dry_run: dryRun,
      };
    });
  },
});

export const pullSkills = defineOperation({
  name: "pullSkills",
  description: "Take the backup's changes to the global skills",
  input: z.object({
    prefer: z.enum(["local", "remote"]).optional().describe("Settle conflicts for this side."),
    dryRun,
  }),
  changes: true,
  async run(project, { prefer, dryRun }, caller) {
    const repository = await requireRepository(project, caller);
    return withComparisons(project, repository, { dryRun }, async (comparisons) => {
      const merges = await planMerges(comparisons, prefer);
      const conflicts = conflictsIn(merges);
      if (conflicts.length > 0 && !prefer) throw conflictError(conflicts);
      const changes = incomingIn(merges);
      // The editor shows every pull first. A terminal asks only before deleting, and a script is never stopped.
      const needsReview = changes.some(({ change }) => change === "deleted" || caller.surface === "editor");
      if (needsReview && !dryRun && caller.confirm)
        await requireConsent(caller, await pullQuestion(merges, repository.remote, project.host.home));
      const stamp = project.host.now().toISOString().replaceAll(":", "-");
      const saved =
        conflicts.length > 0 && prefer === "remote" ? join(stateFolder(project.host), "sync-conflicts", stamp) : null;
      for (const merge of dryRun ? [] : merges) {
        if (saved) saveLocalSide(merge, saved);
        await applyMerge(repository, merge);
        for (const { path } of located(merge.comparison, merge.changes)) project.changed(path);
      }
      return { remote: repository.remote, changes, conflicts, saved, dry_run: dryRun };
    });
  },
});

/** Asks the remote, and falls back on what was last known of it. It changes nothing. */
export const syncStatus = defineOperation({
  name: "syncStatus",
  description: "Show what a push to the backup and a pull from it would do",
  input: noInput,
  changes: false,
  async run(project, _input, caller) {
    const repository = await requireRepository(project, caller);
    const statusOf = (unreachable: string | null): Promise<Status> =>
      withComparisons(project, repository, { dryRun: true, offline: unreachable !== null }, async (comparisons) => {
        const merges = await planMerges(comparisons);
        return {
          outgoing: comparisons.flatMap((comparison) => located(comparison, outgoing(comparison))),
          incoming: incomingIn(merges),
          conflicts: conflictsIn(merges),
          not_backed_up: await skillsOutside(project, comparisons),
          unreachable,
        };
      });
    const status = await statusOf(null).catch((error: unknown) => {
      if (error instanceof UserError && error.code === "git-failed") return statusOf(error.message);
      throw error;
    });
    return { root: mainFolder(project.host), branch: repository.branch, remote: repository.remote, ...status };
  },
});
