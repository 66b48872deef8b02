import type { Client } from "../client";
import { projectSkillsIn, skillsIn } from "../places";

export const careti: Client = {
  id: "careti",
  label: "Careti",
  folders: { project: projectSkillsIn(".agents"), user: (host) => skillsIn(host.home, "Documents/.agents") },
};
