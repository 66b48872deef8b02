import { closest, distance } from "fastest-levenshtein";
import type { UserError } from "../core/system/errors";
import { type Command, summaryOf, titleOf } from "./command";
import { FIRST_WORDS, loadCommands } from "./command-table";
import { GLOBAL_FLAGS, spelled, type SpelledFlag, switchFlag, usageError } from "./flags";
import { argumentsOf, flagsOf } from "./syntax";

/** No command passes over one of these, because the answer would not be the one that was asked for. */
const NEVER_IGNORED = ["--dry-run", "--all", "--client", "--global", "--fix"];

/** These select or preview, so a command that changes something would do more than was asked if it passed over them. */
const SELECTING = [
  ...NEVER_IGNORED,
  ...["--skill", "--name", "--names", "--project", "--dest", "--set", "--profiles", "--case", "--keep", "--risk"],
  ...["--status", "--since", "--until", "--here", "--limit", "--age", "--ledger-age", "--ledger-keep"],
  ...["--tool-dry-run", "--no-tools", "--no-default", "--allow", "--deny", "--enabled-sets", "--exclude-skills"],
  ...["--network", "--read", "--write", "--scoped", "--unused", "--check", "--frozen"],
];

const MAX_TYPING_SLIPS = 2;

const COMMON_FLAGS = spelled({
  ...GLOBAL_FLAGS,
  help: { ...switchFlag(""), aliases: ["-h"] },
  version: { ...switchFlag(""), aliases: ["-v"] },
});

export type Parsed =
  | { kind: "overview"; isFull: boolean }
  | { kind: "help"; commands: Command[] }
  | { kind: "version" }
  | {
      kind: "run";
      command: Command;
      words: string[];
      passed: string[];
      /** By each flag's key. */
      values: Record<string, unknown>;
      /** Other commands' flags that were given and are harmless here. */
      ignored: string[];
    };

interface Reading {
  words: string[];
  /** Each flag that was given, with the spelling that was used and its values. */
  typed: Map<SpelledFlag, { spelling: string; values: (string | true)[] }>;
  unknown: string | undefined;
}

/** Flags may stand anywhere before `--`, also ahead of the command. */
export async function parseArguments(argv: readonly string[]): Promise<Parsed> {
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  const [own, passed] = [argv.slice(0, end), argv.slice(end + 1)];
  const { candidates, rough } = await readRoughly(own);
  const asksHelp = has(rough, "--help") || rough.words[0] === "help";
  const [first, second] = rough.words.slice(rough.words[0] === "help" ? 1 : 0);
  if (has(rough, "--version")) return { kind: "version" };
  if (first === undefined && !asksHelp && rough.unknown) throw unknownFlag(rough.unknown);
  if (first === undefined) return { kind: "overview", isFull: has(rough, "--all") };

  const family = candidates.filter(({ name }) => name.split(" ")[0] === first);
  if (family.length === 0) throw await unknownCommand(first);
  const action = family.filter(({ name }) => name === `${first} ${second}`);
  if (asksHelp) return { kind: "help", commands: action.length > 0 ? action : family };
  const modes = action.length > 0 ? action : bareCommands(family, first, second);
  const command = chooseMode(modes, own);

  // 0.1.0 and parasite-skill let any command take any flag, so a script may pass one that belongs to another.
  const declared = [...flagsOf(command), ...COMMON_FLAGS];
  const siblings = modes.flatMap(flagsOf);
  let reading = readFlags(own, [...declared, ...siblings]);
  if (reading.unknown)
    reading = readFlags(own, [...declared, ...siblings, ...(await loadCommands(FIRST_WORDS)).flatMap(flagsOf)]);
  if (reading.unknown) throw unknownFlag(reading.unknown, command);

  const foreign = [...reading.typed].filter(([flag]) => !declared.includes(flag));
  for (const [flag, { spelling }] of foreign) {
    const refused = command.operation?.changes ? SELECTING : siblings.includes(flag) ? [] : NEVER_IGNORED;
    if ((command.operation?.changes ? flag.spellings : [spelling]).some((known) => refused.includes(known)))
      throw usageError(`"${titleOf(command)}" does not take ${spelling}. Nothing was done.`);
  }
  const words = [...reading.words.slice(action.length > 0 ? 2 : 1), ...passed];
  if (words.length > 0 && !argumentsOf(command)) throw needlessWord(command, words[0]!);
  const ignored = foreign.map(([, { spelling }]) => spelling);
  return { kind: "run", command, words, passed, values: valuesIn(reading, declared), ignored };
}

/** Finds the command's words. The other commands are loaded only if one of their flags might stand in the way. */
async function readRoughly(own: string[]): Promise<{ candidates: Command[]; rough: Reading }> {
  const readAmong = async (firstWords: string[]): ReturnType<typeof readRoughly> => {
    const candidates = await loadCommands(firstWords);
    return { candidates, rough: readFlags(own, [...candidates.flatMap(flagsOf), ...COMMON_FLAGS], true) };
  };
  const attempt = await readAmong(
    FIRST_WORDS.includes(own[0]!) ? [own[0]!] : FIRST_WORDS.filter((word) => own.includes(word)),
  );
  return attempt.rough.unknown ? readAmong(FIRST_WORDS) : attempt;
}

function bareCommands(family: Command[], first: string, second: string | undefined): Command[] {
  const commands = family.filter(({ name, isDefault }) => name === first || isDefault);
  const actions = [...new Set(family.flatMap(({ name }) => name.split(" ")[1] ?? []))];
  if (commands[0] && (second === undefined || actions.length === 0 || argumentsOf(commands[0]))) return commands;
  const fault = second === undefined ? "needs an action" : `has no action "${second}"`;
  // parasite-skill exits 1 for `tools` and 2 for the others.
  throw usageError(`"${first}" ${fault}. Use one of: ${actions.join(", ")}.`, first === "tools" ? 1 : 2);
}

function chooseMode(commands: Command[], own: string[]): Command {
  const given = commands.filter((command) => command.mode && has(readFlags(own, flagsOf(command), true), command.mode));
  const [command, rival] = given.length > 0 ? given : commands.filter(({ mode }) => !mode);
  if (command && !rival) return command;
  const modes = (rival ? given : commands).map(({ mode }) => mode).join(", ");
  throw usageError(`Give ${rival ? "only " : ""}one of ${modes}.`, commands[0]!.usageExitCode ?? 1);
}

/**
 * Where several flags have one spelling, the first decides what it takes. Until the command is known that may be the
 * wrong one, so a `rough` reading lets any value be missing.
 */
function readFlags(argv: string[], flags: SpelledFlag[], rough = false): Reading {
  const reading: Reading = { words: [], typed: new Map(), unknown: undefined };
  const flagFor = (spelling: string): SpelledFlag | undefined =>
    flags.find((flag) => flag.spellings.includes(spelling));
  const rest = [...argv];
  while (rest.length > 0) {
    const word = rest.shift()!;
    if (!looksLikeFlag(word)) {
      reading.words.push(word);
      continue;
    }
    // Text may be attached to a flag, as in `--top=3`, `-n3` and `-yh`.
    const [, spelling = word, attached] = /^(--[^=]+)=(.*)$/s.exec(word) ?? /^(-[^-])(.+)$/s.exec(word) ?? [];
    const flag = flagFor(spelling);
    if (!flag || (attached !== undefined && !flag.placeholder && spelling.startsWith("--"))) {
      reading.unknown ??= word;
      continue;
    }
    if (attached && !flag.placeholder) rest.unshift(`-${attached}`);
    const isRequired = flag.placeholder.startsWith("<") && !rough;
    const takesNext = isRequired || !looksLikeFlag(rest[0] ?? "");
    const value = flag.placeholder ? (attached ?? (takesNext ? rest.shift() : undefined)) : undefined;
    if (isRequired && value === undefined)
      throw usageError(`${spelling} needs a value: ${spelling} ${flag.placeholder}.`);
    reading.typed.set(flag, { spelling, values: [...(reading.typed.get(flag)?.values ?? []), value ?? true] });
  }
  return reading;
}

/** A negative number is not a flag. Nor is a request pasted from a list, since no flag holds a space before its "=". */
function looksLikeFlag(word: string): boolean {
  return /^-./s.test(word) && !/^-[^=]*\s/.test(word) && !/^-(?:\d+|\d*\.\d+)(?:e[+-]?\d+)?$/.test(word);
}

function has({ typed }: Reading, spelling: string): boolean {
  return [...typed.keys()].some((flag) => flag.spellings.includes(spelling));
}

function valuesIn({ typed }: Reading, declared: SpelledFlag[]): Record<string, unknown> {
  const given = [...typed].filter(([flag]) => declared.includes(flag));
  return Object.fromEntries(
    given.map(([flag, { spelling, values }]) => {
      const rival = given.find(([other]) => other !== flag && other.key === flag.key);
      if (rival) throw usageError(`Give ${spelling} or ${rival[1].spelling}, not both.`);
      return [flag.key, flag.parse(values, spelling)];
    }),
  );
}

function needlessWord(command: Command, word: string): UserError {
  const error = usageError(`"${titleOf(command)}" takes no arguments, but got "${word}".`);
  // Other tools use these two words for adding and removing somebody's skills.
  if (command.name === "install") error.suggest("addSkills", { source: word });
  if (command.name === "uninstall") error.suggest("removeSkills", { names: [word] });
  return error;
}

function unknownFlag(flag: string, command?: Command): UserError {
  const help = `skilldeck ${command ? `${command.name} ` : ""}--help`;
  return usageError(`There is no flag ${flag.split("=")[0]}. See "${help}".`);
}

/** The word may be an action without its first word, a slip of the finger, or a word for what the command does. */
async function unknownCommand(word: string): Promise<UserError> {
  const commands = await loadCommands(FIRST_WORDS);
  const nearest = closest(word, FIRST_WORDS);
  const guess =
    commands.find(({ name }) => name.split(" ")[1] === word)?.name ??
    (distance(word, nearest) <= MAX_TYPING_SLIPS ? nearest : undefined) ??
    commands.filter((command) => summaryOf(command).toLowerCase().split(/\W+/).includes(word)).map(titleOf)[0];
  const hint = guess ? `Did you mean "${guess}"?` : 'See "skilldeck help --all".';
  return usageError(`There is no command "${word}". ${hint}`);
}
