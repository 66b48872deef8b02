import { existsSync } from "node:fs";
import { join } from "node:path";
import { CLIENTS, MAIN_CLIENTS } from "../known-clients/all";
import { projectSkillsIn, skillsIn } from "../known-clients/places";
import type { Host } from "../system/host";
import { INSTALLED_LIST, switchedPluginRoots } from "./plugins";
import type { SkillRoot } from "./skill";

/** Relative to a project, in order of precedence. */
export const PROJECT_SKILL_FOLDERS: string[] = [
  ...new Set([...projectSkillsIn(".agents"), ...CLIENTS.flatMap(({ folders }) => folders?.project ?? [])]),
];

/**
 * Every client's user folder and then its plugins' folders, in order of precedence. A plugin can be installed or
 * switched off for one project only, so `folders` gives the project's folder and those above it in its repository.
 */
export function globalSkillRoots(host: Host, folders: string[] = []): SkillRoot[] {
  const paths = new Set([
    ...skillsIn(host.home, "Documents/.agents", ".agents"),
    // A missing root still costs a look and a watch, which the many smaller clients are spared.
    ...CLIENTS.flatMap((client) =>
      (client.folders?.user(host) ?? []).filter((path) => MAIN_CLIENTS.includes(client) || existsSync(path)),
    ),
  ]);
  return [
    ...[...paths].map((path) => ({ path, scope: "global" as const })),
    ...CLIENTS.flatMap((client) => switchedPluginRoots(client, host, folders)),
  ];
}

/** The files that a client writes when a plugin is installed or removed. */
export function pluginRecords(host: Host): string[] {
  return CLIENTS.flatMap(({ plugins, settings }) => {
    if (!plugins) return [];
    return plugins.layout === "installed-list"
      ? join(plugins.folder(host), INSTALLED_LIST)
      : (settings?.user(host) ?? []);
  });
}
