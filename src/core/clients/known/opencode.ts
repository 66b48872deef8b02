import type { Client } from "../client";
import { configHome, projectSkillsIn, skillsIn } from "../places";

export const opencode: Client = {
  id: "opencode",
  label: "OpenCode",
  folders: {
    project: projectSkillsIn(".opencode", ".claude", ".agents"),
    user: (host) => skillsIn(host.home, `${configHome(host)}/opencode`, ".claude", ".agents"),
  },
};
