import { dirname, join } from "node:path";
import type { Host } from "../system/host";
import { isInside, realPath } from "../system/paths";
import type { Client } from "./client";
import { NO_HEADER, xmlEntry } from "./common";
import { movable, projectSkillsIn, skillsIn } from "./places";

const base = movable("GEMINI_CLI_HOME", "");
const home = (host: Host): string => join(base(host), ".gemini");
const userSettings = (host: Host): string[] => [join(home(host), "settings.json")];

export const gemini: Client = {
  id: "gemini",
  label: "Gemini CLI",
  aliases: ["gemini-cli"],
  observedOn: "0.72.0",
  home,
  signs: { program: "gemini" },
  folders: {
    project: projectSkillsIn(".agents", ".gemini"),
    user: (host) => skillsIn(base(host), ".agents", ".gemini"),
    own: ".gemini",
    reach: "project",
    depth: 1,
    clash: "workspace",
  },
  reading: {
    skips: [...NO_HEADER, "header-unclosed", "name-missing"],
    yaml: "forgiving",
    accepts: { description: ["text", "empty", "number", "boolean", "date", "list", "map"] },
    knownBy: "name",
    hyphenates: /[:\\/<>*?"|]/g,
  },
  settings: { user: userSettings, project: [".gemini/settings.json"] },
  trust: {
    guards: "skills and settings",
    holds(host, folder, read) {
      if (host.env.GEMINI_CLI_TRUST_WORKSPACE) return host.env.GEMINI_CLI_TRUST_WORKSPACE === "true";
      const { security } = read(userSettings(host)[0]!) as { security?: { folderTrust?: { enabled?: unknown } } };
      if (security?.folderTrust?.enabled === false) return true;
      const [nearest] = Object.entries(read(join(home(host), "trustedFolders.json")))
        .filter(([path, level]) => isInside(realPath(level === "TRUST_PARENT" ? dirname(path) : path), folder))
        .sort(([left], [right]) => right.length - left.length);
      return nearest !== undefined && nearest[1] !== "DO_NOT_TRUST";
    },
  },
  offSwitch: { shape: "names", key: ["skills", "disabled"], ignoresCase: true },
  masterSwitch: ["skills", "enabled"],
  catalog: {
    unit: "characters",
    limit: () => undefined,
    entry: ({ name, description, path }) => xmlEntry(name, description, path),
  },
  mcp: { user: userSettings, project: [".gemini/settings.json"], key: "mcpServers" },
  transcripts: { folders: (host) => [join(home(host), "tmp")], file: /\/chats\/.*\.jsonl?$/ },
};
