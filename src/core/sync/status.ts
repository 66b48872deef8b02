import { join } from "node:path";
import { OWN_SKILL_NAME } from "../skills/skill";
import type { Project } from "../project/project";
import type { Caller } from "../system/caller";
import { UserError } from "../system/errors";
import { isInside } from "../system/paths";
import { count } from "../system/text";
import { type Change, type Comparison, withComparisons } from "./compare";
import { type Merge, planMerge, type Side } from "./pull";
import { outgoing } from "./push";
import { findRepository, mainFolder, type Repository } from "./repository";

const MAX_LISTED = 20;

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

export interface Status {
  outgoing: Change[];
  incoming: Change[];
  conflicts: string[];
  not_backed_up: string[];
  /** Why the remote could not be asked. */
  unreachable: string | null;
}

export async function requireRepository({ host }: Project, caller: Caller): Promise<Repository> {
  const repository = await findRepository(host, caller);
  if (repository) return repository;
  throw new UserError("no-backup", "No backup is set up.").suggest("initSync");
}

export async function planMerges(comparisons: Comparison[], prefer?: Side): Promise<Merge[]> {
  const merges: Merge[] = [];
  for (const comparison of comparisons) if (comparison.behind) merges.push(await planMerge(comparison, prefer));
  return merges;
}

export function located({ path: folder }: Comparison, changes: Change[]): Change[] {
  return changes.map(({ path, change }) => ({ path: join(folder, path), change }));
}

export function incomingIn(merges: Merge[]): Change[] {
  return merges.flatMap(({ comparison, changes }) => located(comparison, changes));
}

export function conflictsIn(merges: Merge[]): string[] {
  return merges.flatMap(({ comparison, conflicts }) => conflicts.map((path) => join(comparison.path, path)));
}

export function conflictError(conflicts: string[]): UserError {
  const lines = [
    `Nothing was pulled: ${count(conflicts.length, "file is", "files are")} in conflict, changed both here and on the remote.`,
    ...conflicts.slice(0, MAX_LISTED).map((path) => `  ${path}`),
    "If you keep yours, the remote's side stays in its history. If you take the remote's, a copy of yours is saved.",
  ];
  return new UserError("conflict", lines.join("\n"))
    .suggest("pullSkills", { prefer: "local" }, "Keep Mine")
    .suggest("pullSkills", { prefer: "remote" }, "Take the Remote's");
}

/** Global skills whose files lie elsewhere: behind a link, or in a folder that the config adds. */
export async function skillsOutside(project: Project, comparisons: Comparison[]): Promise<string[]> {
  const { skills } = await project.library();
  return skills
    .filter(({ name, scope, root }) => scope === "global" && !root.plugin && name !== OWN_SKILL_NAME)
    .filter(({ realPath }) => !comparisons.some(({ path }) => isInside(path, realPath)))
    .map(({ name }) => name);
}
