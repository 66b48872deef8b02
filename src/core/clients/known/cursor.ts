import type { Client } from "../client";
import { projectSkillsIn, skillsIn } from "../places";

export const cursor: Client = {
  id: "cursor",
  label: "Cursor",
  folders: {
    project: projectSkillsIn(".agents", ".cursor", ".claude", ".codex"),
    user: (host) => skillsIn(host.home, ".agents", ".cursor", ".claude", ".codex"),
  },
};
