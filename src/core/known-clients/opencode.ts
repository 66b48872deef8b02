import { join, resolve } from "node:path";
import type { Host } from "../system/host";
import type { Client } from "./client";
import { NO_HEADER, xmlEntry } from "./common";
import { configHome, dataHome, projectSkillsIn, skillsIn } from "./places";

const CONFIG_NAMES = ["opencode.json", "opencode.jsonc"];
const home = (host: Host): string => join(configHome(host), "opencode");
const namedBy = (variable: string, host: Host): string[] =>
  host.env[variable] ? [resolve(host.home, host.env[variable])] : [];
const filesIn = (folders: string[]): string[] =>
  folders.flatMap((folder) => CONFIG_NAMES.map((name) => join(folder, name)));
// Both variables add to the usual folder, and neither replaces it.
const addedFolder = (host: Host): string[] => namedBy("OPENCODE_CONFIG_DIR", host);
const userSettings = (host: Host): string[] => [
  ...filesIn([home(host)]),
  ...namedBy("OPENCODE_CONFIG", host),
  ...filesIn(addedFolder(host)),
];

export const opencode: Client = {
  id: "opencode",
  label: "OpenCode",
  observedOn: "1.19.5",
  home,
  signs: { program: "opencode" },
  folders: {
    project: [...projectSkillsIn(".opencode", ".claude", ".agents"), join(".opencode", "skill")],
    user: (host) => [
      ...skillsIn(host.home, home(host), ...addedFolder(host), ".claude", ".agents"),
      ...[home(host), ...addedFolder(host)].map((folder) => join(folder, "skill")),
    ],
    dropped({ env }) {
      const isSet = (name: string): boolean => /^(?:1|true)$/i.test(env[`OPENCODE_DISABLE_${name}`] ?? "");
      if (isSet("EXTERNAL_SKILLS")) return [".claude", ".agents"];
      return isSet("CLAUDE_CODE_SKILLS") || isSet("CLAUDE_CODE") ? [".claude"] : [];
    },
    configured: (setting) => setting("skills", "paths"),
    reach: "upward",
    depth: Infinity,
    entersSkills: true,
    entersDotFolders: true,
    // It loads files concurrently, and identical runs choose different copies.
    clash: "unknown",
  },
  reading: {
    skips: [...NO_HEADER, "utf-16"],
    yaml: { quotes: /^([A-Za-z_]\w*[ \t]*:[ \t]*)((?![|>'"\s]).*:.*(?:\n +.*)*)$/gm },
    accepts: { name: ["text"], description: ["text", "absent"] },
    knownBy: "name",
    hides: ["no-description"],
  },
  settings: { user: userSettings, project: CONFIG_NAMES, overriding: (host) => filesIn(addedFolder(host)) },
  offSwitch: { shape: "states", key: ["permission", "skill"], on: "allow", off: "deny", wildcards: true },
  catalog: {
    unit: "characters",
    limit: () => undefined,
    entry: ({ name, description, path }) => xmlEntry(name, description, path),
  },
  mcp: {
    user: userSettings,
    project: CONFIG_NAMES,
    key: "mcp",
    shape: "joined",
    extra: { type: "local", enabled: true },
  },
  transcripts: { folders: (host) => [join(dataHome(host), "opencode")], file: /\/opencode[^/]*\.db$/ },
};
