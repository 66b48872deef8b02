import { join } from "node:path";
import type { Client, Setting } from "./client";
import { NO_HEADER, positiveNumber } from "./common";
import { movable, projectSkillsIn, skillsIn } from "./places";

const home = movable("CODEX_HOME", ".codex");
const sendsDescriptions = (setting: Setting): boolean => setting("features", "omit_skill_descriptions") === false;

export const codex: Client = {
  id: "codex",
  label: "Codex",
  observedOn: "0.177.3",
  home,
  signs: { program: "codex" },
  folders: {
    project: projectSkillsIn(".codex", ".agents"),
    user: (host) => skillsIn(host.home, home(host), ".agents"),
    reach: "upward",
    depth: 6,
    entersSkills: true,
    maxFolders: 2000,
    clash: "both",
  },
  reading: {
    skips: [
      ...NO_HEADER,
      ...["header-unclosed", "byte-order-mark", "utf-16", "not-utf-8", "linked-file", "tab-indent"],
      ...["name-too-long", "description-missing"],
    ],
    yaml: { quotes: /^( *[^\s:#][^:\n]*:[ \t]+)((?![|>'"])\S.*: .*|[[{@`].*)$/gm, repeatedKeys: true },
    accepts: {
      name: ["text", "absent", "empty", "number", "boolean", "date"],
      description: ["text", "number", "boolean", "date"],
      metadata: ["map", "absent", "empty"],
    },
    knownBy: "name",
    hides: ["openai.yaml"],
  },
  // A project's config.toml is left out: Codex ignores skill switches there, even when it trusts the project.
  settings: { user: (host) => [join(home(host), "config.toml")], project: [] },
  offSwitch: { shape: "entries", key: ["skills", "config"] },
  catalog: {
    unit: "tokens",
    limit(setting) {
      const chosen = positiveNumber(setting("skills", "max_context_tokens"));
      const window = positiveNumber(setting("model_context_window")) ?? 272_000;
      return chosen ? Math.min(chosen, 10_000) : Math.floor(window / 50);
    },
    entry: ({ name, description, shortPath }) =>
      `- ${name}:${description && ` ${description.replace(/\s+/g, " ")}`} (file: r1/${shortPath})\n`,
    descriptionLength: (setting) => (sendsDescriptions(setting) ? 1024 : 0),
    first: "workspace",
    byName: true,
    overflow: "shortens-all",
    bundled: {
      folder: (host) => join(home(host), "skills", ".system"),
      lengths: { imagegen: 570, "openai-docs": 624, "skill-creator": 106, "skill-installer": 225 },
    },
    note: (setting) =>
      sendsDescriptions(setting)
        ? undefined
        : "Codex 0.177 sends no descriptions at all, unless config.toml sets omit_skill_descriptions = false under [features].",
  },
  plugins: {
    layout: "cache-folders",
    folder: (host) => join(home(host), "plugins", "cache"),
    switchKey: (plugin) => ["plugins", plugin, "enabled"],
    isOn: (plugin, setting) => Boolean(setting("plugins", plugin)) && setting("plugins", plugin, "enabled") !== false,
    howToEnable: (plugin) => `Set enabled = true under [plugins."${plugin}"] in Codex's config.toml.`,
    switchable: true,
  },
  mcp: {
    user: (host) => [join(home(host), "config.toml")],
    project: [".codex/config.toml"],
    key: "mcp_servers",
    passedVariables: "env_vars",
  },
  transcripts: {
    folders: (host) => ["sessions", "archived_sessions"].map((name) => join(home(host), name)),
    file: /rollout-[^/]*\.jsonl$/,
  },
};
