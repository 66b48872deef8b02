import { description } from "../../package.json";
import type { Command } from "./command";
import { COMMAND_GROUPS, loadCommands } from "./command-table";
import { type Flags, GLOBAL_FLAGS, spellingOf } from "./flags";

export async function overview(): Promise<string> {
  const sections = [description, "Usage: skilldeck <command> [flags]"];
  for (const [heading, group] of Object.entries(COMMAND_GROUPS)) {
    const commands = await loadCommands(Object.keys(group));
    sections.push(
      section(
        heading,
        commands.map(({ name, summary }) => [name, summary]),
        18,
      ),
    );
  }
  sections.push(section("Flags for every command", flagRows(GLOBAL_FLAGS), 18));
  sections.push('Start with: skilldeck compose "<your task>"\nMore on a command: skilldeck <command> --help');
  return sections.filter(Boolean).join("\n\n");
}

/** The help of one command, or the list of a word's actions. */
export function helpFor(commands: Command[]): string {
  const [command] = commands as [Command];
  if (commands.length > 1) {
    const actions = section(
      "Actions",
      commands.map(({ name, summary }) => [name, summary]),
    );
    return `${actions}\n\nMore on an action: skilldeck ${commands.at(-1)!.name} --help`;
  }
  return [
    command.summary,
    `Usage: ${usageOf(command)}`,
    section("Flags", flagRows({ ...command.flags, ...GLOBAL_FLAGS, ...command.flags })),
    ["Examples", ...command.examples.map((example) => `  skilldeck ${example}`)].join("\n"),
  ].join("\n\n");
}

export function usageOf(command: Command): string {
  return ["skilldeck", command.name, command.arguments].filter(Boolean).join(" ");
}

export function flagRows(flags: Flags): [string, string][] {
  return Object.entries(flags).map(([key, { aliases, placeholder, help }]) => [
    `${[spellingOf(key), ...aliases].join(", ")} ${placeholder}`.trim(),
    help,
  ]);
}

function section(heading: string, rows: [string, string][], minimum = 0): string {
  if (rows.length === 0) return "";
  const width = Math.max(minimum, ...rows.map(([term]) => term.length));
  return [heading, ...rows.map(([term, meaning]) => `  ${term.padEnd(width)}  ${meaning}`)].join("\n");
}
