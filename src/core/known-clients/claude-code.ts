import { join, resolve } from "node:path";
import type { Host } from "../system/host";
import type { Client } from "./client";
import { escapeXml, positiveNumber } from "./common";
import { movable, projectSkillsIn, skillsIn } from "./places";

const home = movable("CLAUDE_CONFIG_DIR", ".claude");
const stateFile = (host: Host): string => join(host.env.CLAUDE_CONFIG_DIR ? home(host) : host.home, ".claude.json");
const SMALL_WINDOW = /haiku|claude-3|-4-(?:[015]\b|\d{8})(?!.*\[1m\])/;

export const claudeCode: Client = {
  id: "claude-code",
  label: "Claude Code",
  aliases: ["claude"],
  observedOn: "2.1.358",
  home,
  signs: { program: "claude" },
  folders: {
    project: projectSkillsIn(".claude"),
    user: (host) => skillsIn(host.home, home(host)),
    reach: "upward",
    depth: 1,
    entersDotFolders: true,
    commands: "commands",
    clash: "global",
  },
  reading: { skips: [], yaml: "forgiving", knownBy: "folder", hides: ["disable-model-invocation", "paths"] },
  settings: {
    user: (host) => [join(home(host), "settings.json")],
    project: [".claude/settings.json"],
    personal: ".claude/settings.local.json",
  },
  offSwitch: {
    shape: "states",
    key: ["skillOverrides"],
    on: "on",
    off: "off",
    hidden: "user-invocable-only",
    nameOnly: "name-only",
  },
  catalog: {
    unit: "characters",
    countsColumns: true,
    limit(setting, { env }) {
      const onePercent = SMALL_WINDOW.test(String(env.ANTHROPIC_MODEL ?? setting("model"))) ? 8000 : 30_000;
      const fraction = positiveNumber(setting("skillListingBudgetFraction")) ?? 0.01;
      return positiveNumber(env.SLASH_COMMAND_TOOL_CHAR_BUDGET) ?? Math.round(onePercent * 100 * fraction);
    },
    entry: ({ name, description }) => `- ${name}: ${description.replace(/[<>]/g, escapeXml)}\n`,
    bareEntry: ({ name }) => `- ${name}\n`,
    descriptionLength: (setting) => positiveNumber(setting("skillListingMaxDescChars")) ?? 1536,
    alsoSends: ["when_to_use"],
    first: "global",
    overflow: "keeps-what-fits",
    reserved: 6450,
    useCounts(host, read) {
      const usage = Object.entries<{ usageCount?: unknown } | null>(Object(read(stateFile(host)).skillUsage));
      return new Map(usage.map(([name, used]) => [name, positiveNumber(used?.usageCount) ?? 0]));
    },
    note: () =>
      "Claude Code's limit follows the model: 8,000 characters for a 200,000-token window, 30,000 by default. Its own skills take about 6,450. It keeps the descriptions of the skills that you use most.",
  },
  plugins: {
    layout: "installed-list",
    folder: (host) => resolve(host.home, host.env.CLAUDE_CODE_PLUGIN_CACHE_DIR || join(home(host), "plugins")),
    switchKey: (plugin) => ["enabledPlugins", plugin],
    isOn: (plugin, setting) => setting("enabledPlugins", plugin) === true,
    howToEnable: (plugin) => `claude plugin enable ${plugin}`,
    switchable: false,
  },
  mcp: {
    user: (host) => [stateFile(host)],
    project: [".mcp.json"],
    key: "mcpServers",
    extra: { type: "stdio" },
  },
  transcripts: { folders: (host) => [join(home(host), "projects")], file: /\.jsonl$/ },
};
