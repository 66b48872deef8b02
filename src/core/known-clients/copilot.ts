import { join, resolve } from "node:path";
import { isInside, realPath } from "../system/paths";
import type { Client } from "./client";
import { NO_HEADER, positiveNumber, xmlEntry } from "./common";
import { movable, projectSkillsIn, skillsIn } from "./places";

const home = movable("COPILOT_HOME", ".copilot");

export const copilot: Client = {
  id: "copilot",
  label: "Copilot CLI",
  aliases: ["github-copilot"],
  observedOn: "1.0.102",
  home,
  signs: { program: "copilot" },
  folders: {
    project: projectSkillsIn(".github", ".agents", ".claude"),
    user: (host) => [
      ...skillsIn(host.home, home(host), ...(home(host) === join(host.home, ".copilot") ? [".agents"] : [])),
      ...(host.env.COPILOT_SKILLS_DIRS?.split(",") ?? []).filter(Boolean).map((path) => resolve(host.home, path)),
    ],
    configured: (setting) => setting("skillDirectories"),
    reach: "upward",
    depth: Infinity,
    clash: "workspace",
  },
  reading: {
    skips: [...NO_HEADER, "header-unclosed", "utf-16", "tab-indent", "name-too-long"],
    yaml: {},
    accepts: {
      name: ["text", "absent", "date"],
      description: ["text", "absent", "date"],
      "argument-hint": ["text", "absent", "empty", "date"],
      "allowed-tools": ["text", "list", "absent", "empty"],
      "disable-model-invocation": ["boolean", "absent", "empty"],
      "user-invocable": ["boolean", "absent", "empty"],
    },
    knownBy: "name",
    name: { pattern: /^[A-Za-z0-9][\w.: -]*$/, rule: "ASCII letters and digits, and after the first also . : _ -" },
    hyphenates: / /g,
    maxDescriptionLength: 1024,
    hides: ["disable-model-invocation"],
  },
  settings: {
    user: (host) => [join(home(host), "settings.json")],
    project: [".github/copilot/settings.json", ".github/copilot/settings.local.json"],
    projectCaveat: '"copilot -p" ignores a project\'s switches, and heeds only a switch for every project.',
  },
  trust: {
    guards: "settings",
    holds(host, folder, read) {
      if (host.env.COPILOT_ALLOW_ALL === "true") return true;
      const config = read(join(home(host), "config.json"));
      const trusted = [config.trustedFolders, config.trusted_folders].flat();
      return trusted.some((path) => typeof path === "string" && isInside(realPath(path), folder));
    },
  },
  offSwitch: { shape: "names", key: ["disabledSkills"] },
  catalog: {
    unit: "characters",
    limit: (_setting, host) => positiveNumber(host.env.SKILL_CHAR_BUDGET) ?? 15_000,
    entry: ({ name, description, scope }) => xmlEntry(name, description, scope === "global" ? "user" : "project"),
    first: "workspace",
    overflow: "stops",
  },
  mcp: {
    user: (host) => [join(home(host), "mcp-config.json")],
    project: [".github/mcp.json"],
    key: "mcpServers",
    extra: { type: "local", tools: ["*"] },
  },
  transcripts: { folders: (host) => [join(home(host), "session-state")], file: /events\.jsonl$/ },
};
