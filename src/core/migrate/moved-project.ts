/**
 * Skilldeck keys its state by real path, so a renamed project or a new git worktree starts with none. This file finds
 * the folder that such a project came from, and carries that folder's state over.
 */
import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import * as z from "zod";
import { trustFile } from "../config/trust";
import { copyHistories, testsToCarry } from "../evals/records/moved-history";
import { verdictsFile } from "../evals/records/verdicts";
import { examplesFile, type StoredExamples } from "../examples/store";
import type { Project } from "../project/project";
import { journalFile } from "../settings/journal";
import { projectFolders } from "../skills/roots";
import { folderIdentity, togglesFile } from "../skills/toggles";
import { trashed } from "../skills/trash";
import { readTextIfPresent, sha256 } from "../system/disk";
import { quietly } from "../system/errors";
import { ancestors, isInside, movedPath, realPath, withPathsMoved } from "../system/paths";
import { StoredFile } from "../system/stored";
import { approvalsFile } from "../tools/approvals";

const MAX_FILE_BYTES = 1024 * 1024;

/** What an earlier folder has that this project lacks. Each path is the one in this project. */
export interface EarlierState {
  from: string;
  /** The skills that were switched on or off. */
  switches: string[];
  /** The configs and links that were trusted. */
  trusted: string[];
  /** The skills that have approved scripts. */
  approved: string[];
  /** The skills that have a verdict, runs or a baseline. */
  tested: string[];
  /** The skills that have stored example requests. */
  examples: string[];
}

/** The state to offer: that of a folder which this project seems to have been, or of which it is a git worktree. */
export function findEarlierState(project: Project): EarlierState | undefined {
  if (project.isHome) return undefined;
  const { projects, identities = {} } = togglesFile(project.host).read();
  const identity = folderIdentity(project.folder);
  const renamed = Object.keys(identities).filter((folder) => identities[folder] === identity && !existsSync(folder));
  // A project with switches of its own has been set up, so a guess is no longer worth the user's attention.
  const guesses = Object.hasOwn(projects, project.folder) ? [] : [...mainWorktree(project), ...lookAlikes(project)];
  return [...new Set([...renamed, ...guesses])]
    .map((from) => earlierState(project, from))
    .find(({ from, ...lists }) => Object.values(lists).some((paths) => paths.length > 0));
}

export function earlierState({ host, folder }: Project, from: string): EarlierState {
  const missing = (table: Record<string, unknown>): string[] => Object.keys(carried(table, from, folder));
  const { everywhere, projects } = togglesFile(host).read();
  const { configs, links } = trustFile(host).read();
  const inProject = Object.keys(withPathsMoved(projects[from] ?? {}, from, folder));
  return {
    from,
    switches: [...missing(everywhere), ...inProject.filter((skill) => projects[folder]?.[skill] === undefined)],
    trusted: [...missing(configs), ...missing(links)],
    approved: missing(approvalsFile(host).read().skills),
    tested: testsToCarry(host, from, folder),
    examples: Object.keys(examplesToCarry(examplesFile(host).read().skills, from, folder)),
  };
}

/** Carries the test records and the example requests. They allow nothing, so nobody is asked. */
export async function carryTestsAndExamples({ host, folder }: Project, from: string): Promise<void> {
  await copyHistories(host, from, folder);
  const [verdicts, examples] = [verdictsFile(host), examplesFile(host)];
  if (existsSync(verdicts.path)) await verdicts.update(({ skills }) => carry(skills, from, folder));
  if (!existsSync(examples.path)) return;
  await examples.update(({ skills }) => {
    Object.assign(skills, examplesToCarry(skills, from, folder));
    carry(skills, from, folder);
  });
}

/** The new entry of each skill under `to` that lacks some of its requests under `from`. Its own requests stay. */
function examplesToCarry(
  skills: Record<string, StoredExamples>,
  from: string,
  to: string,
): Record<string, StoredExamples> {
  const entries = Object.entries(skills).flatMap(([path, old]): [string, StoredExamples][] => {
    const here = movedPath(path, from, to);
    const own = skills[here]?.requests ?? [];
    // A model's requests are one set, written for one version of the skill.
    const lacking = old.requests.filter(({ text, source }) =>
      own.every((other) => other.text !== text && !(source === "model" && other.source === "model")),
    );
    return lacking.length > 0 ? [[here, { ...old, ...skills[here], requests: [...lacking, ...own] }]] : [];
  });
  return Object.fromEntries(entries);
}

/** Copies the switches. If `from` is gone, they are moved, and the trash and the record of clients' files follow. */
export async function carrySwitches({ host, folder }: Project, from: string): Promise<void> {
  await togglesFile(host).update((toggles) => {
    const { everywhere, projects } = toggles;
    if (projects[from]) projects[folder] = { ...withPathsMoved(projects[from], from, folder), ...projects[folder] };
    for (const table of [everywhere, projects]) carry(table, from, folder);
    (toggles.identities ??= {})[folder] = folderIdentity(folder);
    if (!existsSync(from)) Reflect.deleteProperty(toggles.identities, from);
  });
  if (existsSync(from)) return;
  const follow = (value: object): object => Object.assign(value, withPathsMoved(value, from, folder));
  await journalFile(host).update(follow);
  for (const { entry, removal } of trashed(host))
    if ([removal.folder ?? [], Object.keys(removal.links)].flat().some((path) => isInside(from, path)))
      await new StoredFile(join(entry, "removed.json"), 1, z.looseObject({})).update(follow);
}

/** Each is bound to a digest or a target, so it holds here only for what is still exactly as the user saw it. */
export async function carryTrustAndApprovals({ host, folder }: Project, from: string): Promise<void> {
  await trustFile(host).update(({ configs, links }) => [configs, links].forEach((table) => carry(table, from, folder)));
  await approvalsFile(host).update(({ skills }) => carry(skills, from, folder));
}

/** The entries of a table keyed by path that lie under `from`, as they would be under `to`, where it has none yet. */
function carried(table: Record<string, unknown>, from: string, to: string): Record<string, unknown> {
  const entries = Object.entries(table).filter(([path]) => !Object.hasOwn(table, movedPath(path, from, to)));
  return withPathsMoved(Object.fromEntries(entries), from, to);
}

function carry(table: Record<string, unknown>, from: string, to: string): void {
  Object.assign(table, carried(table, from, to));
  if (existsSync(from)) return;
  for (const path of Object.keys(table)) if (isInside(from, path)) Reflect.deleteProperty(table, path);
}

/** In a linked worktree, `.git` is a file that names a folder in the main worktree's `.git/worktrees`. */
function mainWorktree({ folder, host }: Project): string[] {
  const root = projectFolders(folder, host).at(-1)!;
  const pointer = quietly(() => readTextIfPresent(join(root, ".git"), MAX_FILE_BYTES));
  const named = /^gitdir: (.+)$/m.exec(pointer ?? "")?.[1];
  const gitFolder = named && dirname(dirname(resolve(root, named)));
  if (!gitFolder || basename(gitFolder) !== ".git") return [];
  return [realPath(join(dirname(gitFolder), relative(root, folder)))];
}

/**
 * The folders that are gone, and that had a recorded skill, or the very same config, in the same place as this project.
 * A folder whose identity is on record is not guessed at.
 */
function lookAlikes({ folder, host }: Project): string[] {
  const { everywhere, projects, identities = {} } = togglesFile(host).read();
  const { configs } = trustFile(host).read();
  const bySkill = [approvalsFile(host), verdictsFile(host), examplesFile(host)].map((file) => file.read().skills);
  const tables = [everywhere, ...Object.values(projects), configs, ...bySkill];
  const isAlike = (path: string, here: string): boolean =>
    path in configs
      ? sha256(readTextIfPresent(here, MAX_FILE_BYTES) ?? "") === configs[path]
      : existsSync(join(here, "SKILL.md"));
  const gone = tables.flatMap((table) => Object.keys(table)).filter((path) => !existsSync(dirname(path)));
  return gone.flatMap((path) =>
    ancestors(dirname(path)).filter(
      (old) => !existsSync(old) && !(old in identities) && isAlike(path, join(folder, relative(old, path))),
    ),
  );
}
