/** Derives a command's arguments and flags from its operation's input, and turns what was typed into that input. */
import type * as z from "zod";
import { resolveTyped } from "../core/system/paths";
import { formatNumber } from "../core/system/text";
import { type Spelling, spellings } from "../operations/fields";
import { type Command, summaryOf } from "./command";
import {
  type Flag,
  listFlag,
  numberFlag,
  repeatedFlag,
  spelled,
  type SpelledFlag,
  spellingOf,
  switchFlag,
  textFlag,
  usageError,
} from "./flags";

/** A field of the operation's input that the user gives. */
export interface Field extends Spelling {
  key: string;
  description: string;
  /** Its type, without the `optional` or `default` around it. */
  type: string;
  values?: string[];
  default?: unknown;
}

export function fieldsOf({ operation, fixed = {}, flags = {} }: Command): Field[] {
  return Object.entries<z.ZodType>(operation?.input.shape ?? {}).flatMap(([key, schema]) =>
    schema.description && !(key in fixed) && !(key in flags)
      ? [{ key, description: schema.description, ...shapeOf(schema), ...spellings.get(schema) }]
      : [],
  );
}

export function flagsOf(command: Command): SpelledFlag[] {
  const flags = [...fieldsOf(command).flatMap(flagsFor), ...spelled(command.flags ?? {})];
  const { mode } = command;
  if (!mode || flags.some((flag) => flag.spellings.includes(mode))) return flags;
  return [{ ...switchFlag(`${summaryOf(command)}.`), key: "mode", spellings: [mode] }, ...flags];
}

/** As help shows them, or nothing for a command that takes none. */
export function argumentsOf(command: Command): string {
  return (
    command.arguments ??
    fieldsOf(command)
      .flatMap(({ argument }) => argument ?? [])
      .join(" ")
  );
}

/** `values` are the parsed flags, by key. */
export function inputFrom(
  command: Command,
  values: Record<string, unknown>,
  words: string[],
  { cwd, home }: { cwd: string; home: string },
): Record<string, unknown> {
  const fields = fieldsOf(command);
  const typed = { ...(command.arguments ? {} : readWords(command, fields, values, words)), ...values };
  const resolved = (value: unknown, field: Field): unknown => {
    if (Array.isArray(value)) return value.map((item) => resolved(item, field));
    const isPath = value && (field.isPath || (field.mayBePath && /[\\/]/.test(String(value))));
    return isPath ? resolveTyped(String(value), cwd, home) : value;
  };
  const given = fields.map((field) => [field.key, resolved(typed[field.key], field)]);
  return { cwd, ...Object.fromEntries(given), ...command.fixed };
}

/** What the user calls the field at `path` in this command. */
export function nameOfField(command: Command, path: string[]): string {
  const [key] = path;
  const argument = fieldsOf(command).find((field) => field.key === key)?.argument;
  return argument ?? flagsOf(command).find((flag) => flag.key === key)?.spellings[0] ?? `"${path.join(".")}"`;
}

function readWords(
  { name, usageExitCode = 1 }: Command,
  fields: Field[],
  values: Record<string, unknown>,
  words: string[],
): Record<string, unknown> {
  const rest = [...words];
  const given: Record<string, unknown> = {};
  for (const { key, argument, type } of fields) {
    if (!argument || key in values) continue;
    if (type === "array") given[key] = rest.splice(0);
    else if (argument.includes("...")) given[key] = rest.splice(0).join(" ");
    else if (rest.length > 0) given[key] = rest.shift();
    else if (argument.startsWith("<")) throw usageError(`"${name}" needs ${argument}.`, usageExitCode);
  }
  if (rest.length > 0) throw usageError(`"${name}" has one argument too many: "${rest[0]}".`, usageExitCode);
  return given;
}

function flagsFor(field: Field): SpelledFlag[] {
  const { key, argument, choices, flags } = field;
  if (choices) {
    return Object.entries(choices).map(([value, choice]) => ({
      ...switchFlag(choice.help),
      key,
      spellings: choice.flags,
      parse: () => value,
    }));
  }
  return argument && !flags ? [] : [{ ...flagOfType(field), key, spellings: flags ?? [spellingOf(key)] }];
}

function flagOfType({ key, type, values, description, placeholder, repeats, isPath, ...field }: Field): Flag {
  const usual = typeof field.default === "number" ? formatNumber(field.default) : values && field.default;
  const help = usual ? `${description} The default is ${String(usual)}.` : description;
  if (type === "boolean") return switchFlag(help);
  if (type === "number") return numberFlag(key.endsWith("Ms") ? "ms" : "n", help);
  if (type === "array") return (repeats ? repeatedFlag : listFlag)(placeholder ?? "a,b", help);
  if (!values) return textFlag(placeholder ?? (isPath ? "path" : "text"), help);
  return { ...textFlag(values.join("|"), help), parse: (typed) => String(typed.at(-1)).toLowerCase() };
}

function shapeOf(schema: z.ZodType): Pick<Field, "type" | "values" | "default"> {
  const def = schema.def as { type: string; innerType?: z.ZodType; in?: z.ZodType; defaultValue?: unknown };
  const inner = def.innerType ?? def.in;
  if (inner) return { ...shapeOf(inner), ...(def.type === "default" && { default: def.defaultValue }) };
  return { type: def.type, values: def.type === "enum" ? (schema as z.ZodEnum).options.map(String) : undefined };
}
