import type { Client } from "../client";
import { projectSkillsIn, skillsIn } from "../places";

export const windsurf: Client = {
  id: "windsurf",
  label: "Windsurf",
  folders: {
    project: projectSkillsIn(".windsurf", ".agents"),
    user: (host) => skillsIn(host.home, ".codeium/windsurf", ".agents"),
  },
};
