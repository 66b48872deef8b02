import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Config, configFileIn } from "../config/config";
import type { Host } from "../system/host";
import { ancestors, isInside, realPath, resolveTyped } from "../system/paths";
import type { SkillRoot } from "./skill";
import { globalSkillRoots, PROJECT_SKILL_FOLDERS } from "./skill-folders";

export const DEFAULT_SKILL_FOLDER = join(".agents", "skills");

export interface SearchPlan {
  /** In order of precedence. */
  roots: SkillRoot[];
  /** The real folders that a workspace link may lead into. */
  allowed: string[];
  /** Links beyond those that the person has trusted, each with its target. */
  trustedLinks: Record<string, string>;
}

/** The nearest folder at or above `start` that has a config, a skills folder or a repository; else `start` itself. */
export function findProjectFolder(start: string, host: Host): string {
  const folder = realPath(start);
  const isMarked = (candidate: string): boolean =>
    configFileIn(candidate) !== undefined ||
    [".git", ...PROJECT_SKILL_FOLDERS].some((marker) => existsSync(join(candidate, marker)));
  return belowHome(folder, host).find(isMarked) ?? folder;
}

/** The project's folder and, as clients do, those above it up to the root of its repository. */
export function projectFolders(folder: string, host: Host): string[] {
  const candidates = belowHome(folder, host);
  const repository = candidates.findIndex((candidate) => existsSync(join(candidate, ".git")));
  return repository === -1 ? [folder] : candidates.slice(0, repository + 1);
}

/** `dirs` are the folders that the person named, which replace those in the config. */
export function planSearch(host: Host, folder: string, config: Config, dirs: string[] | undefined): SearchPlan {
  const folders = projectFolders(folder, host);
  const added = dirs
    ? dirs.map((path) => ({ path, scope: "workspace" as const, trusted: true }))
    : config.layers.flatMap(({ file, scope, trusted, settings }) =>
        (settings.dirs ?? []).map((typed) => ({
          path: resolveTyped(typed, dirname(file), host.home),
          scope: scope === "user" ? ("global" as const) : ("workspace" as const),
          trusted,
        })),
      );
  const roots: SkillRoot[] = [
    ...globalSkillRoots(host, folders),
    ...folders.flatMap((base) =>
      PROJECT_SKILL_FOLDERS.map((name) => ({ path: join(base, name), scope: "workspace" as const })),
    ),
    ...added.map(({ path, scope }) => ({ path, scope, added: true })),
  ];
  const global = roots.filter(({ scope }) => scope === "global");
  return {
    roots: [...global, ...roots.filter(({ scope }) => scope === "workspace")],
    allowed: [
      folders.at(-1)!,
      ...[...global, ...added.filter(({ trusted }) => trusted)].map(({ path }) => realPath(path)),
    ],
    trustedLinks: config.trust.links,
  };
}

/** Whether the workspace path `link`, which really is `target`, may be read and written. */
export function mayFollow({ allowed, trustedLinks }: SearchPlan, link: string, target: string): boolean {
  return trustedLinks[link] === target || allowed.some((folder) => isInside(folder, target));
}

function belowHome(folder: string, host: Host): string[] {
  const home = realPath(host.home);
  return ancestors(folder).filter((candidate) => !isInside(candidate, home));
}
