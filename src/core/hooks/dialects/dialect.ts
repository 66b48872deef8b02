/** The moments in an agent's loop at which Skilldeck is called. "before" and "after" are around a tool call. */
export const MOMENTS = ["prompt", "before", "after", "compaction"] as const;

export type Moment = (typeof MOMENTS)[number];

/** A place in an event, as keys joined by dots: `tool_input.command`. */
export type FieldPath = string;

/** How one client words its hook events, and how it wants them answered. */
export interface Dialect {
  /** The client's id. */
  id: string;
  /** The client's names for the events that Skilldeck subscribes to. */
  events: Record<string, Moment>;
  /** An event that says that the user typed a skill's name as a command, and the field that has the name. */
  typedEvent?: { name: string; skill: FieldPath };
  /** Finds the skills that the user has loaded by typing them into a prompt. Its first group is the name. */
  typedInPrompt?: RegExp;
  fields: Record<"event" | "conversation" | "cwd" | "prompt" | "tool", FieldPath>;
  /** The variable in which the client names its project, since `cwd` follows the agent's `cd`. */
  projectVariable?: string;
  /** The tools that matter, by the client's name for them. */
  tools: Record<string, ToolUse>;
  /** What is not the user's request: the client's wrapping, or a whole prompt that holds a typed skill's instructions. */
  notPrompt?: RegExp;
  /** The exit code of a finished shell command. `index` counts the commands of a call that has several. */
  exitCode?(event: unknown, index: number): number | undefined;
  /** Whether an "after" event is about a call that failed, and so loaded nothing. */
  hasFailed?(event: unknown): boolean;
  /** The client that really sent this event, where another one runs the same hooks. */
  sender?(event: unknown, env: Record<string, string | undefined>): string | undefined;
  /** Absent where the client takes no text from a prompt hook. */
  offer?: { maxBytes: number; answer(text: string): object };
  /** Adds text to what the model gets from a tool call. Absent where the client has no way to. */
  remark?(text: string, eventName: string): object;
  /** Whether a hook can make the client ask the user. Where it cannot, the command is denied. */
  canAsk: boolean;
  refuse(decision: "ask" | "deny", reason: string): Answer;
  /** What to print when there is nothing to say, if not nothing. */
  silence?: object;
  registration: HookFile;
  /** The contract comes from documentation, and the client itself was never run. */
  unconfirmed?: boolean;
}

export interface ToolUse {
  /** It runs a command, loads a skill by name, reads a file, or is Skilldeck's own `use_skill`. */
  kind: "shell" | "skill" | "read" | "served";
  /** Where the command, the name or the path is. It may be a list. */
  subject: FieldPath;
  /** Where the call names a working directory of its own. */
  cwd?: FieldPath;
}

/** What the hook's process prints and exits with. */
export interface Answer {
  json?: object;
  stderr?: string;
  exitCode?: number;
}

export interface HookFile {
  /** Relative to the client's home folder. */
  path: string;
  /** The client whose home folder that is, if it is another one's. */
  homeOf?: string;
  /** "groups" has `{matcher, hooks: [entry]}` for each event and "flat" has bare entries. A function writes a plugin. */
  layout: "groups" | "flat" | ((sendFunction: string) => string);
  /** The whole file is Skilldeck's, and not one of the user's settings files. */
  isOwn?: boolean;
  /** Top-level keys that the file must have. */
  required?: Record<string, unknown>;
  /** Whether the client can be told which tools a hook is for. */
  matches?: boolean;
  /** In the client's unit. */
  timeout?: number;
  /** The keys that take the command for PowerShell, where `command` is not read on Windows. */
  windowsKeys?: string[];
  /** On Windows, the client can start a program with `args` and no shell. */
  takesArgs?: boolean;
  /** On Windows, the client gives the command to cmd if it finds no PowerShell. */
  fallsBackToCmd?: boolean;
  /** The client denies a command only through the exit code, so the shell must pass that on. */
  needsExitCode?: boolean;
  /** A setting of the client, and the value with which it turns all hooks off. */
  offSetting?: { keys: string[]; value: boolean };
  /** The client skips a hook until the user trusts it. `keys` lead to the map in its settings that records the trust. */
  trust?: { keys: string[]; howTo: string };
}

/** The value at `path`, if there is one. */
export function fieldOf(event: unknown, path: FieldPath): unknown {
  return path.split(".").reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], event);
}

/** The text at `path`, or an empty one. */
export function textOf(event: unknown, path: FieldPath): string {
  const value = fieldOf(event, path);
  return typeof value === "string" ? value : "";
}
