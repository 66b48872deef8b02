import manifest from "../package.json";
import type { Command } from "../src/cli/command";
import { COMMAND_GROUPS, loadCommands } from "../src/cli/command-table";
import { type Flags, GLOBAL_FLAGS } from "../src/cli/flags";
import { flagRows, usageOf } from "../src/cli/help";
import { inputSchemaOf, type ModelTool } from "../src/operations/model-tool";
import { CHAT_TOOLS, MCP_TOOLS } from "../src/operations/model-tools";
import { OLDER_TOOLS } from "../src/operations/older-model-tools";

const INTRODUCTION = `# Reference

<!-- Written by \`npm run generate\` from the definitions in src. Change those, not this page. -->

## Command line

Flags may stand anywhere before \`--\`. With \`--json\`, standard output holds one JSON value, and a failure is \`{"ok": false, "code", "error"}\`. The exit code is 0 for success, 1 for a failure, 2 for a wrong command line, an unreadable file or a refusal, and 3 for a script's invalid arguments. \`SKILLDECK_DEBUG=1\` adds a stack trace to an error.

Every command takes these flags:`;

export async function referencePage(): Promise<string> {
  const parts = [INTRODUCTION, flagTable(GLOBAL_FLAGS)];
  for (const [heading, group] of Object.entries(COMMAND_GROUPS)) {
    parts.push(`### ${heading}`, ...(await loadCommands(Object.keys(group))).flatMap(commandSection));
  }
  parts.push("## Tools for models", ...[...MCP_TOOLS, ...OLDER_TOOLS].flatMap(toolSection));
  const { commands, configuration } = manifest.contributes;
  const settings = Object.entries<{ default?: unknown; description?: string; markdownDescription?: string }>(
    configuration.properties,
  );
  parts.push(
    "## VS Code",
    table(
      ["Command", "Id"],
      commands.map(({ title, command }) => [title, code(command)]),
    ),
    table(
      ["Setting", "Default", "Meaning"],
      settings.map(([key, setting]) => [
        code(key),
        code(JSON.stringify(setting.default)),
        setting.description ?? setting.markdownDescription?.replace(/\[(.*?)\]\(command:.*?\)/g, "$1") ?? "",
      ]),
    ),
  );
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function commandSection(command: Command): string[] {
  const examples = command.examples.map((example) => `skilldeck ${example}`).join("\n");
  return [
    `#### ${code(usageOf(command))}`,
    `${command.summary}.`,
    flagTable(command.flags ?? {}),
    `\`\`\`sh\n${examples}\n\`\`\``,
  ];
}

function toolSection(tool: ModelTool): string[] {
  const { properties = {}, required = [] } = inputSchemaOf(tool) as {
    properties?: Record<string, { description?: string }>;
    required?: string[];
  };
  const where = CHAT_TOOLS.includes(tool)
    ? "In VS Code's chat and over MCP."
    : OLDER_TOOLS.includes(tool)
      ? "With `mcp --all-tools`."
      : "Over MCP.";
  const rows = Object.entries(properties).map(([name, { description = "" }]) => [
    code(name) + (required.includes(name) ? " (required)" : ""),
    description,
  ]);
  return [`### ${code(tool.name)}`, `${where} ${tool.description}`, table(["Argument", "Meaning"], rows)];
}

function flagTable(flags: Flags): string {
  return table(
    ["Flag", "Meaning"],
    flagRows(flags).map(([flag, help]) => [code(flag), help]),
  );
}

function table(heading: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return rows.length === 0 ? "" : [heading, heading.map(() => "---"), ...rows].map(line).join("\n");
}

function code(text: string): string {
  return `\`${text}\``;
}
