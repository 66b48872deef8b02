import type { Project } from "../core/project";
import type { Caller } from "../core/system/caller";
import { UserError } from "../core/system/errors";
import type { Flags, FlagValues, GLOBAL_FLAGS } from "./flags";
import type { Style } from "./style";

export interface Invocation<Declared extends Flags = Flags> {
  project: Project;
  /** Asks on the terminal, or agrees for `--yes`. Its signal fires on Ctrl-C and SIGTERM. */
  caller: Caller;
  /** The arguments, with those after `--` last. */
  words: string[];
  /** Just those after `--`. */
  passed: string[];
  flags: FlagValues<Declared & typeof GLOBAL_FLAGS>;
  /** The working directory, from which a typed path starts. */
  cwd: string;
  /** For output that comes while the command runs. With `--json`, standard output belongs to the result. */
  write(stream: "stdout" | "stderr", text: string): void;
}

export interface Command<Declared extends Flags = Flags, Result = unknown> {
  /** `list`, or with an action `tools run`. */
  name: string;
  /** The bare first word runs this action. */
  isDefault?: boolean;
  /** As help shows them. A command without any refuses words. */
  arguments?: string;
  summary: string;
  flags?: Declared;
  /** Each without the leading `skilldeck`. */
  examples: string[];
  /** The result is what `--json` prints. Undefined prints nothing. */
  run(invocation: Invocation<Declared>): Promise<Result>;
  /** The result for a person. Its strings arrive free of control characters. Without this, JSON is printed. */
  print?(result: Result, style: Style, invocation: Invocation<Declared>): string | string[];
  exitCode?(result: Result, invocation: Invocation<Declared>): number;
  /** Print JSON on one line, for a result whose size is bounded. */
  compact?: boolean;
}

export function defineCommand<Declared extends Flags, Result>(command: Command<Declared, Result>): Command {
  return command as unknown as Command;
}

/** The one argument of a command. `what` completes "Name …". */
export function oneWord(words: string[], what: string): string {
  if (words.length === 1) return words[0]!;
  throw new UserError("usage", words.length === 0 ? `Name ${what}.` : `Name ${what} in one word, not ${words.length}.`);
}
