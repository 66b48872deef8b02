import { join } from "node:path";
import type { Host } from "../system/host";
import type { Client } from "./client";
import { projectSkillsIn, skillsIn } from "./places";

const home = (host: Host): string => join(host.home, ".codeium", "windsurf");

export const windsurf: Client = {
  id: "windsurf",
  label: "Windsurf",
  home,
  signs: { program: "windsurf" },
  folders: {
    project: projectSkillsIn(".windsurf", ".agents"),
    user: (host) => skillsIn(host.home, home(host), ".agents"),
    perhaps: [".claude"],
    reach: "project",
    depth: 1,
    clash: "unknown",
  },
  mcp: { user: (host) => [join(home(host), "mcp_config.json")], key: "mcpServers" },
};
