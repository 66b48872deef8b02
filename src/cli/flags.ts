import { UserError } from "../core/system/errors";

export interface Flag<Value = unknown> {
  /** As help shows it: `<n>` for a required value, `[name]` for an optional one, nothing for a switch. */
  placeholder: string;
  help: string;
  /** `typed` has one item for each time that the flag was given: its text, or true if it had none. */
  parse(typed: (string | true)[], spelling: string): Value;
}

/** Flags that no operation's input describes. Keys are camelCase: `apiKey` is typed `--api-key`. */
export type Flags = Record<string, Flag & { aliases?: string[] }>;

export type FlagValues<Declared extends Flags> = { [Key in keyof Declared]?: ReturnType<Declared[Key]["parse"]> };

export interface SpelledFlag extends Flag {
  /** The name of the value that it sets. */
  key: string;
  /** With their dashes, the usual one first. */
  spellings: string[];
}

export function spelled(flags: Flags): SpelledFlag[] {
  return Object.entries(flags).map(([key, { aliases = [], ...flag }]) => ({
    ...flag,
    key,
    spellings: [spellingOf(key), ...aliases],
  }));
}

export function switchFlag(help: string): Flag<boolean> {
  return { placeholder: "", help, parse: () => true };
}

export function textFlag(placeholder: string, help: string): Flag<string> {
  return { placeholder: `<${placeholder}>`, help, parse: (typed) => String(typed.at(-1)) };
}

export function optionalTextFlag(placeholder: string, help: string): Flag<string | true> {
  return { placeholder: `[${placeholder}]`, help, parse: (typed) => typed.at(-1)! };
}

/** May be given several times. A comma is part of the value. */
export function repeatedFlag(placeholder: string, help: string): Flag<string[]> {
  return { placeholder: `<${placeholder}>`, help, parse: (typed) => typed.map(String) };
}

/** Separated by commas, or given several times. */
export function listFlag(placeholder: string, help: string): Flag<string[]> {
  return { placeholder: `<${placeholder}>`, help, parse: (typed) => splitList(typed.join(",")) };
}

export function numberFlag(placeholder: string, help: string): Flag<number> {
  const parse = (typed: (string | true)[], spelling: string): number => {
    const value = String(typed.at(-1));
    if (value.trim() && Number.isFinite(Number(value))) return Number(value);
    throw usageError(`${spelling} takes a number, not "${value}".`);
  };
  return { placeholder: `<${placeholder}>`, help, parse };
}

export function splitList(typed: string): string[] {
  return typed
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

export function spellingOf(key: string): string {
  return `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

export function usageError(message: string, exitCode = 2): UserError {
  return new UserError("usage", message, exitCode);
}

export const yes = { ...switchFlag("Agree without being asked."), aliases: ["-y"] };

/** For a command that decides itself what a preview means. */
export const dryRunFlag = switchFlag("Show what would happen, and change nothing.");

export const GLOBAL_FLAGS = {
  json: switchFlag("Print one JSON value."),
  dirs: listFlag("a,b", "Search these folders for skills too."),
  registry: textFlag("dir", "Keep the ledger, caches and reports here."),
  force: switchFlag("Rebuild the index first."),
};
