import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { Project } from "../project/project";
import { bullets, escapeMarkdown, joined, page, table } from "../system/markdown";
import { count } from "../system/text";
import type { Inventory } from "./inventory";

/** Where clients keep a user's standing instructions, from the home folder. */
const RULE_FILES = [
  ...["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules", ".codex/AGENTS.md", ".gemini/GEMINI.md"],
  ...[".copilot/copilot-instructions.md", ".cursor/rules", ".codeium/windsurf/memories/global_rules.md"],
];

/** What the export says of the machine, beside the inventory. */
export interface Setup {
  clients: { label: string; installed: boolean }[];
  mcp: { label: string; registered: boolean }[];
  rules: { global: string[] };
  sync: { repo: boolean; changes: number | null };
}

export function ruleFiles({ host }: Project, isPublic: boolean): string[] {
  const present = RULE_FILES.filter((path) => existsSync(join(host.home, path)));
  return present.map((path) => (isPublic ? path : join(host.home, path)));
}

/** The nearest project config: its lists and the names of its variables, never their values. */
export function projectConfigSummary(project: Project, isPublic: boolean): object | null {
  const layer = project.config().layers.find(({ scope }) => scope === "project");
  if (!layer) return null;
  const { sets = {}, enabledSets = [], excludeSkills = [], clients = [], tools } = layer.settings;
  const { allow = [], deny = [], env = [], timeoutMs = null, scoped = {} } = tools ?? {};
  return {
    path: isPublic ? basename(layer.file) : layer.file,
    trusted: layer.trusted,
    sets: Object.keys(sets),
    enabledSets,
    excludeSkills,
    clients,
    tools: tools
      ? { allow, deny, envKeys: env.map((key) => key.split("=")[0]), timeoutMs, scopedKeys: Object.keys(scoped) }
      : null,
  };
}

export function ecosystemPage({ skills, sets, profiles }: Inventory, { clients, mcp, rules, sync }: Setup): string {
  const section = (title: string, heading: string[], rows: string[][]): string[] => [
    `## ${title}`,
    table(
      heading,
      rows.map((row) => row.map(escapeMarkdown)),
    ),
  ];
  const tools = skills.flatMap((skill) =>
    skill.tools.map(({ name, language, risk }) => [name, skill.name, language, risk]),
  );
  const labels = (items: { label: string }[]): string => joined([...new Set(items.map(({ label }) => label))]);
  return page(
    "# Skill inventory",
    `${count(skills.length, "skill")}, ${count(tools.length, "tool")}, ${count(sets.length, "set")} and ${count(profiles.length, "profile")}.`,
    section(
      "Skills",
      ["Skill", "Scope", "Description"],
      skills.map(({ name, scope, enabled, description }) => [name, enabled ? scope : `${scope}, off`, description]),
    ),
    section("Tools", ["Tool", "Skill", "Language", "Risk"], tools),
    section(
      "Sets",
      ["Set", "Purpose", "Members"],
      sets.map(({ name, desc, members }) => [name, desc, joined(members)]),
    ),
    section(
      "Profiles",
      ["Profile", "Purpose", "Sets"],
      profiles.map(({ name, desc, sets }) => [name, desc, joined(sets)]),
    ),
    "## Setup",
    bullets(
      [
        `Clients with Skilldeck's skill: ${labels(clients.filter(({ installed }) => installed))}`,
        `Clients with its MCP server: ${labels(mcp.filter(({ registered }) => registered))}`,
        `Rule files: ${joined(rules.global)}`,
        `Backup: ${sync.repo ? `${count(sync.changes ?? 0, "file")} to push` : "not set up"}`,
      ].map(escapeMarkdown),
    ),
  );
}
