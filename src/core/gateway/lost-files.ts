/** Which of the files that did not outlast a sandboxed run were asked for by its arguments. */
import { extname, join, resolve, sep } from "node:path";
import { isInside, realPath } from "../system/paths";
import type { RunPlan } from "./plan";
import type { Aftermath } from "./sandbox/confine";

const MAX_PATH_LENGTH = 4096;
const SETTINGS_FOLDERS = [
  ".local/share",
  ".local/state",
  ".config",
  ".cache",
  "Library/Application Support",
  "Library/Caches",
  "Library/Preferences",
];
const PACKAGE_CACHES = [
  ...[".npm", ".yarn", ".bun", ".pnpm-store", ".local/share/pnpm", ".cargo/registry", "/tmp/node-compile-cache"],
  ...["pip", "uv", "yarn", "pnpm", "deno"].map((name) => `.cache/${name}`),
];

/** The folders in which each program keeps a folder of its own settings or caches. */
export function settingsFolders(home: string): string[] {
  return SETTINGS_FOLDERS.map((folder) => join(home, folder));
}

/** Whether a package manager keeps the file as a cache or a log. */
export function isPackageCache(home: string, file: string): boolean {
  return PACKAGE_CACHES.some((folder) => isInside(resolve(home, folder), file));
}

/** The real paths that the arguments would name if each, or what follows its `=`, were one. */
export function namedPaths({ args, cwd }: RunPlan): string[] {
  const words = new Set(args.flatMap((word) => [word, word.slice(word.indexOf("=") + 1)]));
  return [...words].filter((word) => word.length <= MAX_PATH_LENGTH).map((word) => realPath(resolve(cwd, word)));
}

/** An argument can name a file, the folder that holds it, or the start of its name, as `out` does for `out-1.png`. */
export function lostFiles(plan: RunPlan, home: string, { discarded, withheld }: Aftermath): string[] {
  if (discarded.length + withheld.length === 0) return [];
  const paths = namedPaths(plan);
  const names = (path: string, file: string): boolean => {
    // Naming the home folder as the place for output does not ask for the settings in it.
    if (settingsFolders(home).some((folder) => isInside(folder, file) && !isInside(folder, path))) return false;
    const endings = extname(path) ? [sep] : [sep, ".", "-", "_"];
    return file === path || endings.some((ending) => file.startsWith(path + ending));
  };
  return [
    ...discarded.filter((file) => paths.some((path) => names(path, file))),
    ...withheld.flatMap(({ path, keptAt }) => (keptAt && paths.includes(path) ? path : [])),
  ];
}
