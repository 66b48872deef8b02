import { existsSync, statSync } from "node:fs";
import { dirname, sep } from "node:path";
import { ancestors, isInside, realPath } from "../../system/paths";

/** What a sandboxed script may do. Each system's sandbox is built from this, and allows nothing else. All are real paths. */
export interface Confinement {
  cwd: string;
  network: boolean;
  readable: string[];
  writable: string[];
  /** These stay read-only where they lie inside a writable folder. They need not exist. */
  guarded: string[];
}

/** A home folder, a root, and whatever holds the home, are too wide to hand to a script. */
export function isTooWide(folder: string, home: string): boolean {
  return dirname(folder) === folder || isInside(folder, realPath(home));
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

export function isInsideAny(folders: readonly string[], path: string): boolean {
  return folders.some((folder) => isInside(folder, path));
}

/** Drops each path that lies inside another. */
export function outermost(paths: readonly string[]): string[] {
  const kept: string[] = [];
  for (const path of new Set(paths.toSorted((left, right) => left.length - right.length))) {
    if (!kept.some((folder) => path.startsWith(folder + sep))) kept.push(path);
  }
  return kept;
}

/** The writable folders on the way to `paths`. A script that could rename one could put its own in that place. */
export function writableParents(paths: readonly string[], writable: readonly string[]): string[] {
  const parents = new Set(paths.flatMap((path) => ancestors(path).slice(1)));
  return [...parents].filter((folder) => isInsideAny(writable, folder));
}
