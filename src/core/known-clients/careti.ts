import { join } from "node:path";
import type { Host } from "../system/host";
import type { Client } from "./client";
import { NO_HEADER } from "./common";
import { editorProfile, projectSkillsIn, skillsIn } from "./places";

const home = (host: Host): string => join(editorProfile(host), "globalStorage", "caretive.caret");

export const careti: Client = {
  id: "careti",
  label: "Careti",
  home,
  signs: { extension: "caretive." },
  folders: {
    project: projectSkillsIn(".agents"),
    user: (host) => skillsIn(host.home, "Documents/.agents"),
    reach: "project",
    depth: 1,
    clash: "global",
  },
  reading: {
    skips: [...NO_HEADER, "name-missing", "name-mismatch", "description-missing", "invalid-yaml"],
    tolerates: ["name-invalid", "name-too-long", "description-too-long", "body-empty", "linked-file", "linked-folder"],
    yaml: "forgiving",
    knownBy: "name",
  },
  manualSwitch: "Careti keeps its switch inside the extension, where only its own list of skills can change it.",
  mcp: {
    user: (host) => [join(home(host), "settings", "caret_mcp_settings.json")],
    key: "mcpServers",
    unconfirmed: true,
  },
  transcripts: { folders: (host) => [join(home(host), "tasks")], file: /\/api_conversation_history\.json$/ },
};
