import { split } from "shlex";
import { messageOf, UserError } from "../system/errors";
import type { Host } from "../system/host";
import { isMap } from "../system/json";
import { compareText, formatNumber } from "../system/text";
import type { Tool } from "../tools/tool";

/** Below what Linux takes as one argument, whatever the characters. */
const MAX_ARGUMENT_BYTES = 120_000;

/** Noncharacters, which stand in for a backslash and a tilde while a line is split. */
const [BACKSLASH, TILDE] = ["\uffff", "\ufffe"];

type Machine = Pick<Host, "platform" | "home">;

export interface ToolArguments {
  /** One line, split at spaces outside quotes; or the arguments themselves. */
  args?: string | string[];
  /** An object, or its JSON. It takes the place of `args`. */
  jsonArgs?: unknown;
}

/** What the script receives after its own path. */
export async function argumentsFor(tool: Tool, given: ToolArguments, host: Machine): Promise<string[]> {
  const values = given.jsonArgs === undefined ? undefined : parseJsonArguments(given.jsonArgs);
  // Models send an empty object for "none".
  const isNamed = values !== undefined && (Object.keys(values).length > 0 || (tool.argsSchema && !given.args?.length));
  const words = isNamed ? await namedArguments(tool, values) : plainArguments(tool, given.args ?? [], host);
  if (words.some((word) => word.includes("\0"))) throw invalidArguments("An argument holds a NUL character.");
  if (Buffer.byteLength(words.join(" ")) > MAX_ARGUMENT_BYTES) {
    throw invalidArguments(`The arguments are over ${formatNumber(MAX_ARGUMENT_BYTES)} bytes. Pass a file instead.`);
  }
  return words;
}

export function parseJsonArguments(given: unknown): Record<string, unknown> {
  let values: unknown;
  try {
    values = typeof given === "string" ? JSON.parse(given) : given;
  } catch (error) {
    throw invalidArguments(`The JSON arguments are not valid JSON: ${messageOf(error)}`);
  }
  if (!isMap(values)) throw invalidArguments('The JSON arguments must be an object, such as {"port": 80}.');
  return values;
}

/** Honours quotes and a leading `~`, and nothing else that a shell would: no variables, globs or pipes. */
export function splitArguments(args: string | string[], { platform, home }: Machine): string[] {
  if (Array.isArray(args)) return args;
  // On Windows, a backslash is part of a path.
  const line = platform === "win32" ? args.replaceAll("\\", BACKSLASH) : args;
  try {
    // A marked tilde that was inside quotes does not end up at the start of a word.
    return split(line.replace(/(?<=^|[ \t\r\n])~(?=$|[\s/\uffff])/g, TILDE)).map((word) =>
      (word.startsWith(TILDE) ? home + word.slice(1) : word).replaceAll(TILDE, "~").replaceAll(BACKSLASH, "\\"),
    );
  } catch {
    throw invalidArguments(
      "The argument line ends inside a quote or after a backslash. Close the quote, or put double quotes around a word that has an apostrophe.",
    );
  }
}

/** Quotes only what needs it, so that the line can be typed again. */
export function joinArguments(words: readonly string[]): string {
  return words.map((word) => (/^(?!~)[^\s"'\\]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`)).join(" ");
}

async function namedArguments({ name, argsSchema }: Tool, values: Record<string, unknown>): Promise<string[]> {
  if (!argsSchema) throw invalidArguments(`${name} declares no argsSchema, so it takes plain arguments and no JSON.`);
  const { faultsIn } = await import("./args-schema");
  const faults = faultsIn(values, argsSchema);
  if (faults.length > 0) throw invalidArguments(`Invalid arguments for ${name}: ${faults.slice(0, 8).join("; ")}.`);
  return Object.entries(values)
    .sort(([left], [right]) => compareText(left, right))
    .map(([key, value]) => `${key}=${typeof value === "string" ? value : JSON.stringify(value)}`);
}

function plainArguments({ name, argsSchema = {} }: Tool, args: string | string[], host: Machine): string[] {
  const { required, properties } = argsSchema;
  if (Array.isArray(required) && required.length > 0) {
    throw invalidArguments(`${name} needs JSON arguments with: ${required.join(", ")}.`);
  }
  const limit = isMap(properties) && isMap(properties.args) ? properties.args.maxLength : undefined;
  if (typeof limit === "number" && [args].flat().join(" ").length > limit) {
    throw invalidArguments(`Invalid arguments for ${name}: "args" has a maxLength of ${limit} characters.`);
  }
  return splitArguments(args, host);
}

function invalidArguments(message: string): UserError {
  return new UserError("invalid-arguments", message, 3);
}
