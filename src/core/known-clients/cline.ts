import { join, resolve } from "node:path";
import type { Host } from "../system/host";
import type { Client } from "./client";
import { editorProfile, movable, projectSkillsIn, skillsIn } from "./places";

const EXTENSION = "saoudrizwan.claude-dev";
const home = movable("CLINE_DIR", ".cline");
const data = (host: Host): string => resolve(host.home, host.env.CLINE_DATA_DIR || join(home(host), "data"));

export const cline: Client = {
  id: "cline",
  label: "Cline",
  observedOn: "3.0.76",
  home,
  signs: { program: "cline", extension: EXTENSION },
  folders: {
    project: projectSkillsIn(".agents", ".claude", ".cline", ".clinerules"),
    user: (host) => skillsIn(host.home, ".agents", home(host)),
    own: ".cline",
    reach: "repository",
    depth: 1,
    entersDotFolders: true,
    clash: "global",
  },
  reading: {
    skips: ["body-empty", "tab-indent"],
    dropsHeader: ["header-not-first", "header-unclosed", "utf-16"],
    yaml: {},
    accepts: { name: ["text", "absent", "empty", "date"], description: ["text", "absent", "empty", "date"] },
    knownBy: "name",
  },
  offSwitch: { shape: "header" },
  catalog: {
    unit: "characters",
    limit: () => undefined,
    entry: ({ name }) => `${name}, `,
    descriptionLength: () => 0,
    note: () => "Cline lists names only.",
  },
  mcp: {
    user: (host) => [
      resolve(host.home, host.env.CLINE_MCP_SETTINGS_PATH || join(data(host), "settings", "cline_mcp_settings.json")),
    ],
    key: "mcpServers",
  },
  transcripts: {
    folders: (host) => [data(host), join(editorProfile(host), "globalStorage", EXTENSION, "tasks")],
    file: /(?:\.messages|\/api_conversation_history)\.json$/,
  },
};
