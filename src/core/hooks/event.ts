import { resolve } from "node:path";
import type { Host } from "../system/host";
import { dialectOf } from "./dialects/all";
import { type Dialect, fieldOf, type Moment, textOf, type ToolUse } from "./dialects/dialect";

/** A client's event, in the terms that all clients share. */
export interface HookEvent {
  dialect: Dialect;
  /** "typed" means that the user loaded a skill by typing its name as a command. */
  moment: Moment | "typed";
  /** The client's id for the conversation. Empty if it gave none. */
  conversation: string;
  cwd: string;
  /** Where the client was started, if it says so. */
  projectFolder: string | undefined;
  prompt: string;
  /** The skills that the user has loaded by typing them into the prompt. */
  typedSkills: string[];
  tool: ToolUse["kind"] | undefined;
  /** The tool call's commands, skill names or paths. */
  subjects: string[];
  /** The event as the client sent it. */
  raw: unknown;
}

/** Undefined for an event that Skilldeck has no use for, and for one that another of its hooks gets too. */
export function readEvent(registered: Dialect, raw: unknown, { env, platform }: Host): HookEvent | undefined {
  const sender = registered.sender?.(raw, env);
  const dialect = (sender && dialectOf(sender)) || registered;
  // A client that merely borrows another's hooks has its own registration, which would count the event again.
  if (dialect !== registered && dialect.registration.homeOf !== registered.id) return undefined;

  const { fields, typedEvent, typedInPrompt, projectVariable } = dialect;
  const name = textOf(raw, fields.event);
  const moment = name === typedEvent?.name ? "typed" : own(dialect.events, name);
  if (!moment) return undefined;
  const tool = own(dialect.tools, textOf(raw, fields.tool));
  const subjectField = moment === "typed" ? typedEvent?.skill : tool?.subject;
  // On Windows, Cursor writes a folder as the path of a URL: /c:/work.
  const folderIn = (field: string): string =>
    platform === "win32" ? textOf(raw, field).replace(/^\/(?=[a-z]:)/i, "") : textOf(raw, field);
  const cwd = resolve(folderIn(fields.cwd));
  const prompt = textOf(raw, fields.prompt);
  return {
    dialect,
    moment,
    conversation: textOf(raw, fields.conversation),
    cwd: tool?.cwd ? resolve(cwd, folderIn(tool.cwd)) : cwd,
    projectFolder:
      (projectVariable && env[projectVariable]) || (tool?.cwd && textOf(raw, fields.cwd) ? cwd : undefined),
    prompt: dialect.notPrompt ? prompt.replace(dialect.notPrompt, "") : prompt,
    typedSkills: typedInPrompt ? Array.from(prompt.matchAll(typedInPrompt), ([, skill]) => skill!) : [],
    tool: tool?.kind,
    subjects: subjectField ? [fieldOf(raw, subjectField)].flat().map(subjectOf) : [],
    raw,
  };
}

/** Cline gives a file as `{path}`, and may give a command as `{command, args}`. */
function subjectOf(item: unknown): string {
  if (typeof item === "string") return item;
  const args = [fieldOf(item, "args") ?? []].flat().map((word) => `'${String(word).replaceAll("'", "'\\''")}'`);
  return textOf(item, "path") || [textOf(item, "command"), ...args].join(" ");
}

function own<T>(table: Record<string, T>, key: string): T | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}
