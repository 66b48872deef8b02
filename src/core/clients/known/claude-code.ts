import type { Client } from "../client";
import { movable, projectSkillsIn, skillsIn } from "../places";

const home = movable("CLAUDE_CONFIG_DIR", ".claude");

export const claudeCode: Client = {
  id: "claude-code",
  label: "Claude Code",
  folders: { project: projectSkillsIn(".claude"), user: (host) => skillsIn(host.home, home(host)) },
};
