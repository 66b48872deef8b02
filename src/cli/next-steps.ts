import { quote } from "shlex";
import type { NextStep } from "../core/system/next-step";
import type { Command } from "./command";
import { FIRST_WORDS, loadCommands } from "./command-table";
import { spellingOf } from "./flags";
import { type Field, fieldsOf } from "./syntax";

/** The command that takes a step, with a placeholder for each argument that the user must fill in. */
export async function commandFor({ operation, input = {} }: NextStep): Promise<string | undefined> {
  const command = (await loadCommands(FIRST_WORDS)).find(
    (candidate) => candidate.operation?.name === operation && agreesWith(candidate, input),
  );
  if (!command) return undefined;
  const fields = fieldsOf(command);
  const words = fields.flatMap((field) => (field.argument ? wordsFor(field, input[field.key]) : []));
  const flags = fields.flatMap((field) => (field.argument ? [] : flagFor(field, input[field.key])));
  const mode = command.mode && !flags.includes(command.mode) ? [command.mode] : [];
  return ["skilldeck", command.name, ...mode, ...words, ...flags].join(" ");
}

export async function commandsFor(steps: readonly NextStep[] = []): Promise<string[]> {
  return [...new Set(await Promise.all(steps.map(commandFor)))].filter((command) => command !== undefined);
}

function agreesWith({ fixed = {} }: Command, input: Record<string, unknown>): boolean {
  return Object.entries(fixed).every(([key, value]) => (input[key] ?? value) === value);
}

function wordsFor({ argument }: Field, value: unknown): string[] {
  if (value === undefined) return argument!.startsWith("<") ? [argument!] : [];
  return [value].flat().map((word) => quote(String(word)));
}

function flagFor(field: Field, value: unknown): string[] {
  if (value === undefined || value === false || value === field.default) return [];
  if (field.choices) return field.choices[String(value)]?.flags.slice(0, 1) ?? [];
  const flag = field.flags?.[0] ?? spellingOf(field.key);
  if (value === true) return [flag];
  const items = [value].flat().map(String);
  return (field.repeats || items.length === 0 ? items : [items.join(",")]).flatMap((item) => [flag, quote(item)]);
}
