import { join, resolve } from "node:path";
import type { Host } from "../system/host";

/** The folder that the environment variable names, or else `fallback` under the home folder. */
export function movable(variable: string, fallback: string): (host: Host) => string {
  return ({ env, home }) => (env[variable] ? resolve(home, env[variable]) : join(home, fallback));
}

export const configHome = movable("XDG_CONFIG_HOME", ".config");

/** The `skills` folder in each of `folders`, which start at `base` unless they are absolute. */
export function skillsIn(base: string, ...folders: string[]): string[] {
  return folders.map((folder) => resolve(base, folder, "skills"));
}

export function projectSkillsIn(...folders: string[]): string[] {
  return folders.map((folder) => join(folder, "skills"));
}
