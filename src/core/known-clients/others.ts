import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../system/host";
import type { Client } from "./client";
import { NO_HEADER } from "./common";
import { applicationData, configHome, packagedApplicationData, projectSkillsIn, skillsIn } from "./places";

const FREEBUFF_FOLDERS = [".freebuff", ".config/freebuff", ".local/share/freebuff"];

const freebuff: Client = {
  id: "freebuff",
  label: "Freebuff",
  aliases: ["codebuff"],
  home: ({ home }) => join(home, ".config", "manicode"),
  signs: { program: "freebuff" },
  folders: {
    project: projectSkillsIn(".agents", ".claude"),
    user: ({ home }) => skillsIn(home, ".agents", ".claude"),
    reach: "project",
    depth: 1,
    clash: "workspace",
  },
  reading: {
    skips: [...NO_HEADER, "name-invalid", "name-too-long", "name-mismatch"],
    tolerates: ["description-too-long", "linked-file", "linked-folder"],
    yaml: "forgiving",
    knownBy: "name",
    hides: ["disable-model-invocation"],
  },
  mcp: { user: ({ home }) => [join(home, ".agents", "mcp.json")], project: [".agents/mcp.json"], key: "mcpServers" },
  transcripts: {
    folders: ({ home }) =>
      [".config/manicode/projects", ...FREEBUFF_FOLDERS, "AppData/Roaming/Freebuff", "AppData/Local/Freebuff"].map(
        (folder) => join(home, folder),
      ),
    file: /(?:history|chat|session|conversation|transcript)[^/]*\.(?:jsonl?|ndjson|txt|md|log)$/i,
  },
};

const claudeDesktopFolders = (host: Host): string[] =>
  [applicationData(host), ...packagedApplicationData(host, "Claude")].map((folder) => join(folder, "Claude"));

const claudeDesktop: Client = {
  id: "claude-desktop",
  label: "Claude Desktop",
  home: (host) => claudeDesktopFolders(host).findLast((folder) => existsSync(folder)) ?? claudeDesktopFolders(host)[0]!,
  mcp: {
    user(host) {
      const files = claudeDesktopFolders(host).map((folder) => join(folder, "claude_desktop_config.json"));
      // A package sees the usual file as long as it has none of its own, and a new one would hide that file's servers.
      return existsSync(files[0]!) ? files : files.slice(-1);
    },
    key: "mcpServers",
  },
};

/** Clients of which little more is known than their folders, which are those that `npx skills` installs into. */
export const OTHER_CLIENTS: Client[] = [
  freebuff,
  claudeDesktop,
  {
    ...byFolder("continue", "Continue", ".continue"),
    mcp: { user: ({ home }) => [join(home, ".continue", "config.json")], key: "mcpServers", unconfirmed: true },
  },
  byFolder("amp", "Amp", ".config/amp", ".agents", ".config/agents"),
  byFolder("antigravity", "Antigravity", ".gemini/antigravity", ".agents"),
  byFolder("augment", "Augment", ".augment"),
  byFolder("codebuddy", "CodeBuddy", ".codebuddy"),
  byFolder("crush", "Crush", ".config/crush", ".crush"),
  byFolder("devin", "Devin", ".config/devin", ".devin"),
  byFolder("droid", "Droid", ".factory", ".agents"),
  byFolder("goose", "Goose", ".config/goose", ".goose"),
  byFolder("junie", "Junie", ".junie"),
  { ...byFolder("kilo", "Kilo Code", ".kilo", ".agents"), aliases: ["kilocode"] },
  byFolder("kimi-code", "Kimi Code", ".kimi", ".agents", ".agents"),
  { ...byFolder("kiro", "Kiro", ".kiro"), aliases: ["kiro-cli"] },
  byFolder("openhands", "OpenHands", ".openhands"),
  byFolder("pi", "Pi", ".pi", ".agents", ".agents"),
  byFolder("qwen-code", "Qwen Code", ".qwen"),
  { ...byFolder("roo", "Roo Code", ".roo"), aliases: ["roo-code"] },
  byFolder("trae", "Trae", ".trae"),
  byFolder("warp", "Warp", ".warp", ".agents", ".agents"),
  byFolder("zed", "Zed", ".config/zed", ".agents", ".agents"),
];

function byFolder(id: string, label: string, home: string, project = home, user = home): Client {
  const underHome = (folder: string): Client["home"] =>
    folder.startsWith(".config/")
      ? (host) => join(configHome(host), folder.slice(".config/".length))
      : (host) => join(host.home, folder);
  return {
    id,
    label,
    home: underHome(home),
    folders: {
      project: projectSkillsIn(project),
      user: (host) => skillsIn(host.home, underHome(user)(host)),
      reach: "project",
      depth: 1,
      clash: "unknown",
    },
  };
}
