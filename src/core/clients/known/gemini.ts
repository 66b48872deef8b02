import type { Client } from "../client";
import { movable, projectSkillsIn, skillsIn } from "../places";

const home = movable("GEMINI_CLI_HOME", "");

export const gemini: Client = {
  id: "gemini",
  label: "Gemini CLI",
  folders: {
    project: projectSkillsIn(".agents", ".gemini"),
    user: (host) => skillsIn(home(host), ".agents", ".gemini"),
  },
};
