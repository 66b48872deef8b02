import { existsSync } from "node:fs";
import type { SkillRoot } from "../skills/skill";
import type { Host } from "../system/host";
import { CLIENTS, MAIN_CLIENTS } from "./clients";
import { projectSkillsIn, skillsIn } from "./places";
import { pluginRoots } from "./plugins";

/** Relative to a project, in order of precedence. */
export const PROJECT_SKILL_FOLDERS: string[] = [
  ...new Set([...projectSkillsIn(".agents"), ...CLIENTS.flatMap(({ folders }) => folders?.project ?? [])]),
];

/** Every client's user folder and then its plugins', in order of precedence. A plugin may be for one `project` only. */
export function globalSkillRoots(host: Host, project?: string): SkillRoot[] {
  const paths = new Set([
    ...skillsIn(host.home, "Documents/.agents", ".agents"),
    // A missing root still costs a look and a watch, which the many smaller clients are spared.
    ...CLIENTS.flatMap((client) =>
      (client.folders?.user(host) ?? []).filter((path) => MAIN_CLIENTS.includes(client) || existsSync(path)),
    ),
  ]);
  return [
    ...[...paths].map((path) => ({ path, scope: "global" as const })),
    ...CLIENTS.flatMap(({ plugins }) => (plugins ? pluginRoots(plugins, host, project) : [])),
  ];
}
