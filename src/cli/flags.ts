import { UserError } from "../core/system/errors";

export interface Flag<Value> {
  /** As help shows it: `<n>` for a required value, `[name]` for an optional one, nothing for a switch. */
  placeholder: string;
  help: string;
  /** Other spellings, with their dashes. */
  aliases: string[];
  /** `typed` has one item for each time that the flag was given: its text, or true if it had none. */
  parse(typed: (string | true)[], spelling: string): Value;
}

/** Keys are camelCase: `maxChars` is typed `--max-chars`. */
export type Flags = Record<string, Flag<unknown>>;

export type FlagValues<Declared extends Flags> = { [Key in keyof Declared]?: ReturnType<Declared[Key]["parse"]> };

export function toggle(help: string, ...aliases: string[]): Flag<boolean> {
  return { placeholder: "", help, aliases, parse: () => true };
}

export function text(placeholder: string, help: string, ...aliases: string[]): Flag<string> {
  return { placeholder: `<${placeholder}>`, help, aliases, parse: (typed) => String(typed.at(-1)) };
}

export function optionalText(placeholder: string, help: string): Flag<string | true> {
  return { placeholder: `[${placeholder}]`, help, aliases: [], parse: (typed) => typed.at(-1)! };
}

/** May be given several times; a comma is part of the value. */
export function repeated(placeholder: string, help: string, ...aliases: string[]): Flag<string[]> {
  return { placeholder: `<${placeholder}>`, help, aliases, parse: (typed) => typed.map(String) };
}

/** Separated by commas, or given several times. */
export function list(placeholder: string, help: string, ...aliases: string[]): Flag<string[]> {
  const parse = (typed: (string | true)[]): string[] => splitList(typed.join(","));
  return { placeholder: `<${placeholder}>`, help, aliases, parse };
}

export function number(placeholder: string, help: string, ...aliases: string[]): Flag<number> {
  const parse = (typed: (string | true)[], spelling: string): number => {
    const value = String(typed.at(-1));
    if (value.trim() && Number.isFinite(Number(value))) return Number(value);
    throw usageError(`${spelling} takes a number, not "${value}".`);
  };
  return { placeholder: `<${placeholder}>`, help, aliases, parse };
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

export function usageError(message: string): UserError {
  return new UserError("usage", message, 2);
}

export const dryRun = toggle("show what would happen, and change nothing");
export const yes = toggle("do not ask first", "-y");

export const GLOBAL_FLAGS = {
  json: toggle("print one JSON value"),
  dirs: list("a,b", "search these folders for skills too"),
  registry: text("dir", "keep the ledger, caches and reports here"),
  force: toggle("rebuild the index first"),
};
