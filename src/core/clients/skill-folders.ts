import type { SkillRoot } from "../skills/skill";
import type { Host } from "../system/host";
import { CLIENTS } from "./clients";
import { projectSkillsIn, skillsIn } from "./places";

/** Relative to a project, in order of precedence. */
export const PROJECT_SKILL_FOLDERS: string[] = [
  ...new Set([...projectSkillsIn(".agents"), ...CLIENTS.flatMap(({ folders }) => folders?.project ?? [])]),
];

/** Every client's user folder, in order of precedence. */
export function globalSkillRoots(host: Host): SkillRoot[] {
  const shared = skillsIn(host.home, "Documents/.agents", ".agents");
  const paths = new Set([...shared, ...CLIENTS.flatMap(({ folders }) => folders?.user(host) ?? [])]);
  return [...paths].map((path) => ({ path, scope: "global" }));
}
