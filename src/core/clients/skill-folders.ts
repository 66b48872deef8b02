import { join } from "node:path";
import type { SkillRoot } from "../skills/skill";
import type { Host } from "../system/host";

/** Relative to a project, in order of precedence. */
export const PROJECT_SKILL_FOLDERS: string[] =
  ".agents .github .claude .codex .gemini .opencode .clinerules .cline .cursor .windsurf"
    .split(" ")
    .map((folder) => join(folder, "skills"));

/** Every client's user folder, in order of precedence. */
export function globalSkillRoots({ home }: Host): SkillRoot[] {
  return "Documents/.agents .agents .copilot .claude .codex .gemini .config/opencode .cline .cursor .codeium/windsurf"
    .split(" ")
    .map((folder) => ({ path: join(home, folder, "skills"), scope: "global" }));
}
