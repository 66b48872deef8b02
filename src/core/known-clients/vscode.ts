import { join } from "node:path";
import type { Client } from "./client";
import { escapeXml } from "./common";
import { editorProfile, projectSkillsIn, skillsIn } from "./places";

export const vscode: Client = {
  id: "vscode",
  label: "VS Code",
  home: editorProfile,
  signs: { program: "code" },
  folders: {
    project: projectSkillsIn(".github", ".agents", ".claude"),
    user: (host) => skillsIn(host.home, ".copilot", ".agents", ".claude"),
    configured: (setting) =>
      Object.entries(setting("chat.agentSkillsLocations") ?? {}).flatMap(([path, isOn]) => (isOn ? [path] : [])),
    reach: "project",
    depth: 1,
    clash: "workspace",
  },
  // Releases differ on a missing, invalid or mismatched name, and on a missing description.
  reading: { skips: [], tolerates: [], yaml: "forgiving", knownBy: "folder", hides: ["disable-model-invocation"] },
  settings: { user: (host) => [join(editorProfile(host), "settings.json")], project: [".vscode/settings.json"] },
  masterSwitch: ["chat.useAgentSkills"],
  manualSwitch: "VS Code keeps its switch in the profile, where only its own list of skills can change it.",
  catalog: {
    unit: "characters",
    limit: (setting) => (setting("github.copilot.chat.skillTool.enabled") === true ? 15_000 : undefined),
    entry: ({ name, description, path }) =>
      `<skill>\n<name>${name}</name>\n<description>${escapeXml(description)}</description>\n<file>${path}</file>\n</skill>\n`,
    first: "workspace",
    overflow: "stops",
  },
  mcp: {
    user: (host) => [join(editorProfile(host), "mcp.json")],
    project: [".vscode/mcp.json"],
    key: "servers",
    extra: { type: "stdio" },
  },
  transcripts: {
    folders: (host) => [join(editorProfile(host), "workspaceStorage")],
    file: /\/GitHub\.copilot-chat\/transcripts\/[^/]*\.jsonl$/i,
  },
};
