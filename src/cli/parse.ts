import { Command as Parser, CommanderError, Option } from "commander";
import { closest } from "fastest-levenshtein";
import { UserError } from "../core/system/errors";
import type { Command } from "./command";
import { FIRST_WORDS, loadCommands } from "./command-table";
import { type Flags, GLOBAL_FLAGS, spellingOf, toggle, usageError } from "./flags";

/** Ignoring one of these would do more, or other, than the person asked. */
const NEVER_IGNORED = ["dryRun", "all", "client", "global", "fix"];

export type Parsed =
  | { kind: "help"; commands: Command[] | undefined }
  | { kind: "version" }
  | {
      kind: "run";
      command: Command;
      words: string[];
      passed: string[];
      flags: Record<string, unknown>;
      ignored: string[];
    };

/** Flags may stand anywhere before `--`, also ahead of the command. */
export async function parseArguments(argv: readonly string[]): Promise<Parsed> {
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  const [own, passed] = [argv.slice(0, end), argv.slice(end + 1)];
  const { candidates, rough } = await readRoughly(own);
  const asksHelp = rough.help || rough.words[0] === "help";
  const [first, second] = rough.words.slice(rough.words[0] === "help" ? 1 : 0);
  if (rough.version) return { kind: "version" };
  if (first === undefined && (asksHelp || rough.unknown === undefined)) return { kind: "help", commands: undefined };
  if (first === undefined) throw unknownFlag(rough.unknown!);

  const family = candidates.filter(({ name }) => name.split(" ")[0] === first);
  if (family.length === 0)
    throw usageError(`There is no command "${first}". Did you mean "${closest(first, FIRST_WORDS)}"?`);
  const action = family.find(({ name }) => name === `${first} ${second}`);
  if (asksHelp) return { kind: "help", commands: action ? [action] : family };
  const command = action ?? bareCommand(family, first, second);

  // parasite-skill lets any command take any flag, so one that belongs to another command is only noted.
  const declared = command.flags ?? {};
  let read = readFlags(own, [declared]);
  if (read.unknown)
    read = readFlags(own, [declared, ...(await loadCommands(FIRST_WORDS)).map(({ flags = {} }) => flags)]);
  if (read.unknown) throw unknownFlag(read.unknown, command);
  const known: Flags = { ...GLOBAL_FLAGS, ...declared };
  const ignored = [...read.typed.keys()].filter((key) => !(key in known));
  const refused = ignored.find((key) => NEVER_IGNORED.includes(key));
  if (refused) throw usageError(`"${command.name}" does not take ${spellingOf(refused)}. Nothing was done.`);

  const words = [...read.words.slice(action ? 2 : 1), ...passed];
  if (words.length > 0 && !command.arguments)
    throw usageError(`"${command.name}" takes no arguments, but got "${words[0]}".`);
  const values = [...read.typed].flatMap(([key, typed]) =>
    known[key] ? [[key, known[key].parse(typed, spellingOf(key))]] : [],
  );
  return { kind: "run", command, words, passed, flags: Object.fromEntries(values), ignored: ignored.map(spellingOf) };
}

/** Finds the command's words. The others are loaded only if one of their flags might stand in the way. */
async function readRoughly(own: string[]): Promise<{ candidates: Command[]; rough: Read }> {
  const likely = FIRST_WORDS.includes(own[0]!) ? [own[0]!] : FIRST_WORDS.filter((word) => own.includes(word));
  const attempt = await readAmong(likely, own);
  return attempt.rough.unknown ? readAmong(FIRST_WORDS, own) : attempt;
}

async function readAmong(firstWords: string[], own: string[]): Promise<{ candidates: Command[]; rough: Read }> {
  const candidates = await loadCommands(firstWords);
  const declared = candidates.map(({ flags = {} }) => flags);
  return { candidates, rough: readFlags(own, declared, true) };
}

function bareCommand(family: Command[], first: string, second: string | undefined): Command {
  const command = family.find(({ name, isDefault }) => name === first || isDefault);
  const hasActions = family.some(({ name }) => name !== first);
  if (command && (second === undefined || !hasActions || command.arguments)) return command;
  const actions = family.flatMap(({ name }) => name.split(" ")[1] ?? []).join(", ");
  const fault = second === undefined ? "needs an action" : `has no action "${second}"`;
  // parasite-skill exits 1 for `tools` and 2 for the others.
  throw new UserError("usage", `"${first}" ${fault}. Use one of: ${actions}.`, first === "tools" ? 1 : 2);
}

interface Read {
  words: string[];
  typed: Map<string, (string | true)[]>;
  unknown: string | undefined;
  help: boolean;
  version: boolean;
}

/**
 * Where several tables have one spelling, the first decides what it takes. Until the command is known that may be
 * the wrong one, so a `rough` reading lets any value be missing.
 */
function readFlags(argv: string[], tables: Flags[], rough = false): Read {
  const parser = new Parser().exitOverride().configureOutput({ outputError: () => undefined });
  const typed: Read["typed"] = new Map();
  const taken = new Set<string>();
  const builtIn: Flags = { help: toggle("", "-h"), version: toggle("", "-v") };
  for (const [key, flag] of [...tables, GLOBAL_FLAGS, builtIn].flatMap((table) => Object.entries(table))) {
    for (const spelling of [spellingOf(key), ...flag.aliases].filter((candidate) => !taken.has(candidate))) {
      taken.add(spelling);
      const option = new Option(`${spelling} ${rough && flag.placeholder ? "[value]" : flag.placeholder}`.trim());
      parser.addOption(option).on(`option:${option.name()}`, (value?: string | null) => {
        typed.set(key, [...(typed.get(key) ?? []), value ?? true]);
      });
    }
  }
  try {
    // A request pasted from a list starts with "- ", and no flag holds a space before its "=".
    const { operands, unknown } = parser.parseOptions(argv.map((word) => (/^-[^=]*\s/.test(word) ? ` ${word}` : word)));
    const words = [...operands, ...unknown.filter((word) => !word.startsWith("-"))];
    return { words, typed, unknown: unknown[0], help: typed.delete("help"), version: typed.delete("version") };
  } catch (error) {
    throw error instanceof CommanderError ? usageError(`${error.message.replace(/^error: o/, "O")}.`) : error;
  }
}

function unknownFlag(flag: string, command?: Command): UserError {
  return usageError(
    `There is no flag ${flag.split("=")[0]}. See "skilldeck ${command ? `${command.name} ` : ""}--help".`,
  );
}
