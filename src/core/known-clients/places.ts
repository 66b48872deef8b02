import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { entriesOf } from "../system/disk";
import type { Host } from "../system/host";

/** The folder that the environment variable names, or else `fallback` under the home folder. */
export function movable(variable: string, fallback: string): (host: Host) => string {
  return ({ env, home }) => (env[variable] ? resolve(home, env[variable]) : join(home, fallback));
}

export const configHome = movable("XDG_CONFIG_HOME", ".config");
export const dataHome = movable("XDG_DATA_HOME", ".local/share");

/** Where a desktop application keeps its settings. */
export function applicationData(host: Host): string {
  if (host.platform === "darwin") return join(host.home, "Library", "Application Support");
  return host.platform === "win32" ? movable("APPDATA", "AppData/Roaming")(host) : configHome(host);
}

/** Windows gives an application that was installed as an MSIX package a private `%APPDATA%`. Empty if it has none. */
export function packagedApplicationData(host: Host, packageName: string): string[] {
  if (host.platform !== "win32") return [];
  const packages = join(movable("LOCALAPPDATA", "AppData/Local")(host), "Packages");
  return entriesOf(packages)
    .filter(({ name }) => name.startsWith(`${packageName}_`))
    .map(({ name }) => join(packages, name, "LocalCache", "Roaming"));
}

/** The `User` folder of the first build of VS Code that has one. */
export function editorProfile(host: Host): string {
  const profiles = [
    ...["Code", "Code - Insiders", "VSCodium"].map((build) => join(applicationData(host), build, "User")),
    join(host.home, ".vscode-server", "data", "User"),
    join(dataHome(host), "code-server", "User"),
  ];
  return profiles.find((profile) => existsSync(profile)) ?? profiles[0]!;
}

export function extensionFolders(host: Host): string[] {
  const builds = [".vscode", ".vscode-insiders", ".vscode-oss", ".vscode-server", join(dataHome(host), "code-server")];
  return builds.map((build) => resolve(host.home, build, "extensions"));
}

/** The `skills` folder in each of `folders`, which start at `base` unless they are absolute. */
export function skillsIn(base: string, ...folders: string[]): string[] {
  return folders.map((folder) => resolve(base, folder, "skills"));
}

export function projectSkillsIn(...folders: string[]): string[] {
  return folders.map((folder) => join(folder, "skills"));
}
