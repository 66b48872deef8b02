import { join } from "node:path";
import type { Client } from "./client";
import { projectSkillsIn, skillsIn } from "./places";

const FOLDERS = [".cursor", ".agents", ".claude", ".codex"];

export const cursor: Client = {
  id: "cursor",
  label: "Cursor",
  home: ({ home }) => join(home, ".cursor"),
  signs: { program: "cursor" },
  folders: {
    project: projectSkillsIn(...FOLDERS),
    user: ({ home }) => skillsIn(home, ...FOLDERS),
    reach: "project",
    depth: Infinity,
    clash: "unknown",
  },
  mcp: {
    user: ({ home }) => [join(home, ".cursor", "mcp.json")],
    project: [".cursor/mcp.json"],
    // As in parasite-skill.
    usual: "workspace",
    key: "mcpServers",
  },
  transcripts: { folders: ({ home }) => [join(home, ".cursor", "projects")], file: /\/agent-transcripts\/.*\.jsonl$/ },
};
