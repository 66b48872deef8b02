import type { Client } from "../client";
import { movable, projectSkillsIn, skillsIn } from "../places";

const home = movable("CLINE_DIR", ".cline");

export const cline: Client = {
  id: "cline",
  label: "Cline",
  folders: {
    project: projectSkillsIn(".agents", ".claude", ".cline", ".clinerules"),
    user: (host) => skillsIn(host.home, ".agents", home(host)),
  },
};
