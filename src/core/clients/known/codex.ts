import type { Client } from "../client";
import { movable, projectSkillsIn, skillsIn } from "../places";

const home = movable("CODEX_HOME", ".codex");

export const codex: Client = {
  id: "codex",
  label: "Codex",
  folders: {
    project: projectSkillsIn(".agents", ".codex"),
    user: (host) => skillsIn(host.home, ".agents", home(host)),
  },
};
