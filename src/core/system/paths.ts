import { existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { quietly } from "./errors";

/** Whether anything has this path. Unlike `existsSync`, it counts a link that leads nowhere. */
export function exists(path: string): boolean {
  return quietly(() => lstatSync(path, { throwIfNoEntry: false })) !== undefined;
}

export function isLink(path: string): boolean {
  return quietly(() => lstatSync(path, { throwIfNoEntry: false }))?.isSymbolicLink() ?? false;
}

/** Whether `path` is `folder` or lies under it. Pass real paths where links matter. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Follows the links in as much of `path` as exists. */
export function realPath(path: string): string {
  // Asked first, because an exception costs far more, and the sandbox resolves many paths that are not there.
  const real = existsSync(path) && quietly(() => realpathSync.native(path));
  if (real) return real;
  const parent = dirname(path);
  return parent === path ? path : join(realPath(parent), basename(path));
}

/** `folder`, its parent, and so on up to the root. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

/** Resolves a path as a person typed it: `~` is the home folder, and anything relative starts at `base`. */
export function resolveTyped(typed: string, base: string, home: string): string {
  return /^~($|[\\/])/.test(typed) ? join(home, typed.slice(1)) : resolve(base, typed);
}

/** Where `path` is once the folder `from` has moved to `to`. Any other text comes back as it is. */
export function movedPath(path: string, from: string, to: string): string {
  if (!isAbsolute(path) || !isInside(from, path)) return path;
  // A git worktree may lie inside the folder that it came from, and its own paths stay.
  return isInside(from, to) && isInside(to, path) ? path : join(to, relative(from, path));
}

/** A copy of JSON data in which each key and each string has been through `movedPath`. */
export function withPathsMoved<T>(value: T, from: string, to: string): T {
  if (typeof value === "string") return movedPath(value, from, to) as T;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => withPathsMoved(item, from, to)) as T;
  return Object.fromEntries(withPathsMoved(Object.entries(value), from, to)) as T;
}

export function toPosix(path: string): string {
  return path.split(sep).join("/");
}

/** A path for a person to read: relative inside `base`, with `~` under the home folder. */
export function displayPath(path: string, base: string | undefined, home: string): string {
  if (base !== undefined && isInside(base, path)) return relative(base, path) || ".";
  return isInside(home, path) ? join("~", relative(home, path)) : path;
}
