import manifest from "../package.json";
import { type Command, summaryOf } from "../src/cli/command";
import { COMMAND_GROUPS, loadCommands } from "../src/cli/command-table";
import { GLOBAL_FLAGS, spelled } from "../src/cli/flags";
import { flagRows, ownFlagRows, usageOf } from "../src/cli/help";
import { CHAT_TOOLS, MCP_TOOLS } from "../src/model-tools/offered";
import { OLDER_TOOLS } from "../src/model-tools/older";
import { inputSchemaOf, type ModelTool } from "../src/model-tools/tool";

const FLAG_COLUMNS = ["Flag", "Meaning"];

const INTRODUCTION = `# Reference

<!-- Written by \`npm run generate\` from the definitions in src. Change those, not this page. -->

## Command line

Flags may stand anywhere before \`--\`. With \`--json\`, standard output holds one JSON value, and a failure is \`{"ok": false, "code", "error"}\`. The exit code is 0 for success, 1 for a failure, 2 for a wrong command line, an unreadable file or a refusal, and 3 for a script's invalid arguments. \`SKILLDECK_DEBUG=1\` adds a stack trace to an error.

Every command takes these flags:`;

export async function referencePage(commands: { title: string; command: string }[]): Promise<string> {
  const parts = [INTRODUCTION, table(FLAG_COLUMNS, flagCells(flagRows(spelled(GLOBAL_FLAGS))))];
  for (const [heading, group] of Object.entries(COMMAND_GROUPS)) {
    parts.push(`### ${heading}`, ...(await loadCommands(Object.keys(group))).flatMap(commandSection));
  }
  parts.push("## Tools for models", ...[...MCP_TOOLS, ...OLDER_TOOLS].flatMap(toolSection));
  const { configuration } = manifest.contributes;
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
    `${summaryOf(command)}.`,
    table(FLAG_COLUMNS, flagCells(ownFlagRows(command))),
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

function flagCells(rows: [string, string][]): string[][] {
  return rows.map(([flag, help]) => [code(flag), help]);
}

function table(heading: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return rows.length === 0 ? "" : [heading, heading.map(() => "---"), ...rows].map(line).join("\n");
}

function code(text: string): string {
  return `\`${text}\``;
}
