import type { Client } from "../client";
import { movable, projectSkillsIn, skillsIn } from "../places";

const home = movable("COPILOT_HOME", ".copilot");

export const copilot: Client = {
  id: "copilot",
  label: "Copilot CLI",
  folders: {
    project: projectSkillsIn(".github", ".agents", ".claude"),
    user: (host) => skillsIn(host.home, home(host), ...(host.env.COPILOT_HOME ? [] : [".agents"])),
  },
};
