import type { Client } from "../client";
import { projectSkillsIn, skillsIn } from "../places";

export const vscode: Client = {
  id: "vscode",
  label: "VS Code",
  folders: {
    project: projectSkillsIn(".github", ".agents", ".claude"),
    user: (host) => skillsIn(host.home, ".copilot", ".agents", ".claude"),
  },
};
