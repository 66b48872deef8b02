import { description } from "../../package.json";
import { type Command, summaryOf, titleOf } from "./command";
import { COMMAND_GROUPS, EVERYDAY_COMMANDS, loadCommands } from "./command-table";
import { GLOBAL_FLAGS, spelled, type SpelledFlag } from "./flags";
import { argumentsOf, flagsOf } from "./syntax";

const NAME_WIDTH = 18;

/** The everyday commands, or all of them. */
export async function overview(isFull: boolean): Promise<string> {
  const sections = [description, "Usage: skilldeck <command> [flags]"];
  if (isFull) {
    for (const [heading, group] of Object.entries(COMMAND_GROUPS))
      sections.push(section(heading, commandRows(await loadCommands(Object.keys(group)))));
    sections.push(section("Flags for every command", flagRows(spelled(GLOBAL_FLAGS))));
  } else {
    const commands = await loadCommands([...new Set(EVERYDAY_COMMANDS.map((name) => name.split(" ")[0]!))]);
    const everyday = EVERYDAY_COMMANDS.flatMap((title) => commands.filter((command) => titleOf(command) === title));
    sections.push(section("Everyday commands", commandRows(everyday)));
  }
  return [...sections, "More on a command: skilldeck <command> --help\nEvery command: skilldeck help --all"].join(
    "\n\n",
  );
}

/** The help of one command with its modes, or the list of a word's actions. */
export function helpFor(commands: Command[]): string {
  if (commands.some(({ name }) => name !== commands[0]!.name)) {
    const actions = section("Actions", commandRows(commands));
    return `${actions}\n\nMore on an action: skilldeck ${commands.at(-1)!.name} --help`;
  }
  const taken = commands.flatMap(flagsOf).flatMap(({ spellings }) => spellings);
  const common = spelled(GLOBAL_FLAGS).filter(({ spellings }) => !taken.includes(spellings[0]!));
  return [
    ...commands.map((command) =>
      section(
        `${usageOf(command)}\n  ${summaryOf(command)}.${ownFlagRows(command).length > 0 ? "\n" : ""}`,
        ownFlagRows(command),
      ),
    ),
    section("Flags for every command", flagRows(common)),
    ["Examples", ...commands.flatMap(({ examples }) => examples).map((example) => `  skilldeck ${example}`)].join("\n"),
  ].join("\n\n");
}

export function usageOf(command: Command): string {
  const mode = flagsOf(command).find(({ spellings }) => spellings.includes(command.mode!));
  return ["skilldeck", titleOf(command), mode?.placeholder, argumentsOf(command)].filter(Boolean).join(" ");
}

export function ownFlagRows(command: Command): [string, string][] {
  return flagRows(flagsOf(command).filter(({ key }) => key !== "mode"));
}

export function flagRows(flags: SpelledFlag[]): [string, string][] {
  return flags.map(({ spellings, placeholder, help }) => [`${spellings.join(", ")} ${placeholder}`.trim(), help]);
}

function commandRows(commands: Command[]): [string, string][] {
  return commands.map((command) => [titleOf(command), summaryOf(command)]);
}

function section(heading: string, rows: [string, string][]): string {
  const width = Math.max(NAME_WIDTH, ...rows.map(([term]) => term.length));
  return [heading, ...rows.map(([term, meaning]) => `  ${term.padEnd(width)}  ${meaning}`)].join("\n");
}
