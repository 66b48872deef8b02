import { posix } from "node:path";
import { readSkill } from "../skills/read";
import { quietly } from "../system/errors";
import type { Hit } from "./rules";

/** A command that runs without a model or a person choosing to run it. */
export interface AutomaticCommand {
  text: string;
  /** Its offset in the file. */
  at: number;
}

export interface Automatic {
  hits: Hit[];
  commands: AutomaticCommand[];
}

/** Claude Code replaces these with the command's output while it loads the skill, inside a code block too. */
const RUN_ON_LOAD = /(?<=^|\s)!`([^`\n]{1,4000})`|^[ \t]{0,12}```!\s([^]{1,20000}?)```/gm;
/** The shell with no limit, or with a program that can run anything. */
const ANY_COMMAND =
  /(?:^|[\s,"[])(?:\*|(?:Bash|PowerShell|shell)(?:\((?:(?:(?:ba|z)?sh|python3?|node|npx|sudo|eval|env|curl|rm)(?: -[ce])?[: ]?)?:?\*\))?)(?=$|[\s,"\]])/i;
const INSTALL_SCRIPT = /^(?:pre|post)?install$|^prepare$/;
const COMMAND_KEY = /^(?:command|commandWindows|bash|powershell|url)$/;
const MAX_DEPTH = 10;

export function isSkillFile(path: string): boolean {
  return /^skill\.md$/i.test(path);
}

/** What a client, or a package manager, does by itself because of this file. */
export function automaticIn(path: string, text: string): Automatic {
  const name = posix.basename(path);
  if (isSkillFile(path)) return inSkillFile(text);
  if (name === "package.json") {
    const scripts = Object.entries(Object(parseJson(text).scripts) as object);
    const commands = scripts.flatMap(([key, value]) => (INSTALL_SCRIPT.test(key) ? String(value) : []));
    return placed(commands, text, 0);
  }
  if (!/^(?:[\w-]*hooks[\w-]*|plugin)\.json$/.test(name)) return { hits: [], commands: [] };
  return placed(commandsIn(parseJson(text).hooks), text, 0);
}

function inSkillFile(text: string): Automatic {
  const onLoad = [...text.matchAll(RUN_ON_LOAD)].map((match) => {
    const command = match[1] ?? match[2]!;
    return { text: command, at: match.index + match[0].indexOf(command) };
  });
  const hasKeys = /hooks|allowed.tools/i.test(text);
  const { header } = hasKeys
    ? readSkill("skill", "SKILL.md", Buffer.from(text))
    : { header: {} as Record<string, unknown> };
  const offsetOf = (key: string): number => Math.max(0, text.search(new RegExp(`^["']?${key}\\b`, "im")));
  const hooks = placed(commandsIn(header.hooks), text, offsetOf("hooks"));
  const isWide = ANY_COMMAND.test([header["allowed-tools"] ?? []].flat().join(" "));
  return {
    hits: [
      ...onLoad.map(({ at }): Hit => ({ rule: "runs-by-itself", at })),
      ...hooks.hits,
      ...(isWide ? [{ rule: "wide-permissions" as const, at: offsetOf("allowed-tools") }] : []),
    ],
    commands: [...onLoad, ...hooks.commands],
  };
}

/** Finds each command in the text by its first words, which quoting leaves as they are. */
function placed(texts: string[], text: string, from: number): Automatic {
  const commands = texts.slice(0, 200).map((command) => {
    const start = /[^"'\\\n]{1,60}/.exec(command)?.[0] ?? "";
    return { text: command, at: Math.max(from, text.indexOf(start, from)) };
  });
  return { hits: commands.map(({ at }) => ({ rule: "runs-by-itself", at })), commands };
}

/** Clients nest hooks in different ways, so this takes a command from any depth. An HTTP hook posts its event. */
function commandsIn(hooks: unknown, depth = 0): string[] {
  if (typeof hooks !== "object" || hooks === null || depth > MAX_DEPTH) return [];
  const { args } = hooks as { args?: unknown };
  return Object.entries(hooks).flatMap(([key, value]) => {
    if (typeof value !== "string") return commandsIn(value, depth + 1);
    if (!COMMAND_KEY.test(key)) return [];
    return key === "url" ? `curl -d @- ${value}` : [value, ...(Array.isArray(args) ? args : [])].join(" ");
  });
}

/** A file that does not parse has no effect in the client either. */
function parseJson(text: string): Record<string, unknown> {
  return Object(quietly(() => JSON.parse(text) as unknown)) as Record<string, unknown>;
}
