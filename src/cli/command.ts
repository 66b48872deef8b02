import type { Project } from "../core/project/project";
import type { Caller } from "../core/system/caller";
import type { NextStep } from "../core/system/next-step";
import type { InputOf, Operation, ResultOf } from "../operations/operation";
import type { Flags, FlagValues, GLOBAL_FLAGS } from "./flags";
import type { Style } from "./style";

export interface Invocation<Declared extends Flags = Flags, Input = Record<string, unknown>> {
  project: Project;
  /** Asks on the terminal, or agrees for `--yes`. Its signal fires on Ctrl-C and SIGTERM. */
  caller: Caller;
  /** The operation's input, as far as the arguments and flags give it. */
  input: Input;
  /** The arguments, with those after `--` last. */
  words: string[];
  /** Just those after `--`. */
  passed: string[];
  /** The command's own `flags`, and those that every command takes. */
  flags: FlagValues<Declared & typeof GLOBAL_FLAGS>;
  /** The working directory, from which a typed path starts. */
  cwd: string;
  /** For output that comes while the command runs. With `--json`, standard output belongs to the result. */
  write(stream: "stdout" | "stderr", text: string): void;
  /** The commands that take these next steps. */
  commandsFor(steps: readonly NextStep[] | undefined): Promise<string[]>;
}

/** An operation on the command line. Its arguments, flags and summary come from the operation. */
export interface Command<Given extends Operation = Operation, Declared extends Flags = Flags, Result = unknown> {
  /** `list`, or with an action `tools run`. */
  name: string;
  /** Of the commands that share a name, this flag chooses this one, as `--purge` does for `tools ledger`. */
  mode?: string;
  /** The bare first word runs this action. */
  isDefault?: boolean;
  operation?: Given;
  /** Input that the command decides itself, and that therefore has no flag. */
  fixed?: Partial<InputOf<Given>>;
  /** In place of the operation's description. */
  summary?: string;
  /** As help shows them, for a command that reads `words` itself. */
  arguments?: string;
  /** Flags beyond the operation's. One that has a field's name takes that field's place. */
  flags?: Declared;
  /** Each without the leading `skilldeck`. */
  examples: string[];
  /** The exit code for missing or conflicting arguments, if it is not 1. Released scripts rely on it. */
  usageExitCode?: number;
  /** In place of just running the operation. The result is what `--json` prints, and undefined prints nothing. */
  run?(invocation: Invocation<Declared, InputOf<Given>>): Promise<Result>;
  /** The result for a person. Its strings arrive free of control characters. Without this, JSON is printed. */
  print?(result: Result, style: Style, invocation: Invocation<Declared, InputOf<Given>>): string | string[];
  exitCode?(result: Result, invocation: Invocation<Declared, InputOf<Given>>): number;
  /** After Ctrl-C it gets a moment to save the work that it had finished. */
  keepsFinishedWork?: boolean;
  /** Print JSON on one line, for a result whose size is bounded. */
  compact?: boolean;
}

export function defineCommand<Given extends Operation, Declared extends Flags, Result = ResultOf<Given>>(
  command: Command<Given, Declared, Result>,
): Command {
  return command as unknown as Command;
}

export function runCommand(command: Command, invocation: Invocation): Promise<unknown> {
  const { project, input, caller } = invocation;
  return command.run ? command.run(invocation) : command.operation!.run(project, input, caller);
}

/** `tools ledger --purge`. */
export function titleOf({ name, mode }: Command): string {
  return mode ? `${name} ${mode}` : name;
}

export function summaryOf({ summary, operation }: Command): string {
  return summary ?? operation!.description;
}
