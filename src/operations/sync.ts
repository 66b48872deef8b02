import { join } from "node:path";
import * as z from "zod";
import { OWN_SKILL_NAME } from "../core/clients/own-skill";
import type { Project } from "../core/project";
import { type Change, type Comparison, withComparisons } from "../core/sync/compare";
import { applyMerge, type Merge, planMerge, saveLocalSide } from "../core/sync/pull";
import { checkPush, outgoing, push } from "../core/sync/push";
import { findRepository, mainFolder, type Repository, setUp } from "../core/sync/repository";
import type { Caller } from "../core/system/caller";
import { UserError } from "../core/system/errors";
import { stateFolder } from "../core/system/host";
import { isInside, realPath } from "../core/system/paths";
import { maskSecrets } from "../core/system/redact";
import { count } from "../core/system/text";
import { defineOperation } from "./operation";

const MAX_LISTED = 20;

const dryRun = z.boolean().default(false);

export const initSync = defineOperation(
  z.object({ address: z.string().regex(/^[^-\s]/, "give the address of a git repository"), dryRun }),
  async ({ host }, { address, dryRun }, caller) => {
    const previous = dryRun ? (await findRepository(host, caller))?.remote : await setUp(host, caller, address);
    return { root: mainFolder(host), remote: maskSecrets(address), previous_remote: previous ?? null, dry_run: dryRun };
  },
);

export const pushSkills = defineOperation(
  z.object({ /** Files, as absolute paths. */ allowSecrets: z.array(z.string()).default([]), dryRun }),
  async (project, { allowSecrets, dryRun }, caller) => {
    const repository = await requireRepository(project, caller);
    return withComparisons(project, repository, { dryRun }, async (comparisons) => {
      const changed = comparisons.filter((comparison) => outgoing(comparison).length > 0);
      await checkPush(changed, allowSecrets.map(realPath));
      if (!dryRun) for (const comparison of changed) await push(repository, comparison);
      return {
        remote: repository.remote,
        changes: changed.flatMap((comparison) => located(comparison, outgoing(comparison))),
        not_backed_up: await skillsOutside(project, comparisons),
        dry_run: dryRun,
      };
    });
  },
);

export const pullSkills = defineOperation(
  z.object({ prefer: z.enum(["local", "remote"]).optional(), dryRun }),
  async (project, { prefer, dryRun }, caller) => {
    const repository = await requireRepository(project, caller);
    return withComparisons(project, repository, { dryRun }, async (comparisons) => {
      const merges = await planMerges(comparisons, prefer);
      const conflicts = conflictsIn(merges);
      if (conflicts.length > 0 && !prefer) throw conflictError(conflicts);
      const stamp = project.host.now().toISOString().replaceAll(":", "-");
      const saved =
        conflicts.length > 0 && prefer === "remote" ? join(stateFolder(project.host), "sync-conflicts", stamp) : null;
      for (const merge of dryRun ? [] : merges) {
        if (saved) saveLocalSide(merge, saved);
        await applyMerge(repository, merge);
        for (const { path } of located(merge.comparison, merge.changes)) project.changed(path);
      }
      return { remote: repository.remote, changes: incomingIn(merges), conflicts, saved, dry_run: dryRun };
    });
  },
);

/** Asks the remote, and falls back on what was last known of it. It changes nothing. */
export const syncStatus = defineOperation(z.object({}), async (project, _input, caller) => {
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
});

export interface BackupState {
  repo: boolean;
  branch: string | null;
  /** How many files wait for a push. */
  changes: number | null;
  root: string | null;
  remote: string | null;
}

/** For the inventory. It contacts nobody, and a repository that git cannot read counts as none. */
export async function backupState(project: Project, caller: Caller): Promise<BackupState> {
  try {
    const repository = await requireRepository(project, caller);
    const changes = await withComparisons(project, repository, { dryRun: true, offline: true }, (comparisons) => {
      return comparisons.flatMap(outgoing).length;
    });
    return {
      repo: true,
      branch: repository.branch,
      changes,
      root: mainFolder(project.host),
      remote: repository.remote,
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { repo: false, branch: null, changes: null, root: null, remote: null };
  }
}

interface Status {
  outgoing: Change[];
  incoming: Change[];
  conflicts: string[];
  not_backed_up: string[];
  /** Why the remote could not be asked. */
  unreachable: string | null;
}

async function requireRepository({ host }: Project, caller: Caller): Promise<Repository> {
  const repository = await findRepository(host, caller);
  if (repository) return repository;
  throw new UserError("no-backup", 'No backup is set up. Start with "skilldeck sync --init <git address>".');
}

async function planMerges(comparisons: Comparison[], prefer?: "local" | "remote"): Promise<Merge[]> {
  const merges: Merge[] = [];
  for (const comparison of comparisons) if (comparison.behind) merges.push(await planMerge(comparison, prefer));
  return merges;
}

function located({ path: folder }: Comparison, changes: Change[]): Change[] {
  return changes.map(({ path, change }) => ({ path: join(folder, path), change }));
}

function incomingIn(merges: Merge[]): Change[] {
  return merges.flatMap(({ comparison, changes }) => located(comparison, changes));
}

function conflictsIn(merges: Merge[]): string[] {
  return merges.flatMap(({ comparison, conflicts }) => conflicts.map((path) => join(comparison.path, path)));
}

function conflictError(conflicts: string[]): UserError {
  const lines = [
    `Nothing was pulled: ${count(conflicts.length, "file is", "files are")} in conflict, changed both here and on the remote.`,
    ...conflicts.slice(0, MAX_LISTED).map((path) => `  ${path}`),
    '"skilldeck sync --pull --prefer local" keeps yours, and the remote\'s stays in its history.',
    '"skilldeck sync --pull --prefer remote" takes the remote\'s, and saves a copy of yours to merge from.',
  ];
  return new UserError("conflict", lines.join("\n"));
}

/** Global skills whose files lie elsewhere: behind a link, or in a folder that the config adds. */
async function skillsOutside(project: Project, comparisons: Comparison[]): Promise<string[]> {
  const { skills } = await project.library();
  return skills
    .filter(({ name, scope, root }) => scope === "global" && !root.plugin && name !== OWN_SKILL_NAME)
    .filter(({ realPath }) => !comparisons.some(({ path }) => isInside(path, realPath)))
    .map(({ name }) => name);
}
