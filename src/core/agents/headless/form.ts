import type { Environment } from "../../system/host";

/** The clients whose command-line programs can run a suite, by their ids in `known-clients`. */
export const AGENT_IDS = ["claude-code", "codex", "copilot", "gemini", "opencode"] as const;

export type AgentId = (typeof AGENT_IDS)[number];

/** How many tool calls an agent may spend looking around before a trigger run counts as having loaded no skill. */
export const MAX_CALLS_BEFORE_LOAD = 3;

/**
 * "trigger" only asks which skill the agent loads. "case" lets it write files in its temporary project. "text" asks
 * for an answer in words, as from a judge.
 */
export type Purpose = "trigger" | "case" | "text";

/** Each value by its relative path. */
export type JsonFiles = Record<string, object>;

export interface Setting {
  purpose: Purpose;
  /** The names of the skills in the temporary project. */
  offered: string[];
  /** The user's own skills, which the agent should not see. */
  hidden: { name: string; file: string }[];
  env: Environment;
  /** Where a client that keeps its usage out of its events can write it. */
  usageFile: string;
  /** A folder beside the project, which is removed with it. */
  spareFolder: string;
  /** The prompt hook to register, in the form of Claude Code's settings. Empty for a run without one. */
  hooks: object;
}

/** How to run one client without a terminal, and how to read what it prints. The prompt goes to its standard input. */
export interface HeadlessForm {
  id: AgentId;
  /** Relative to the temporary project. */
  skillsFolder: string;
  /** `files` are put into the project, and `spareFiles` into the spare folder. */
  launch(setting: Setting): { args: string[]; env?: Environment; files?: JsonFiles; spareFiles?: JsonFiles };
  /** Reads one line of its output, which is a JSON value. */
  read(event: unknown): Step[];
  /** Reads the JSON in `usageFile`. */
  readUsage?(usage: unknown): Step[];
  /** Whether the user's own skills can be hidden from it. The default is that they can. */
  canHide?(env: Environment): boolean;
  /** Whether one run can have a prompt hook with no change to the user's settings, and with every check left on. */
  takesHook?(env: Environment): boolean;
  /** It ends a trigger run by itself, and then still reports its usage. */
  stopsItself?: boolean;
  /** It cannot read a skill without a shell, so it can also run the skill's scripts, inside its own sandbox. */
  needsShell?: boolean;
}

export type Step =
  /** `tool` is Claude Code's name for it where there is one, since suites use those. `subject` is its main argument. */
  | { kind: "call"; tool: string; subject: string }
  /** A `partial` text continues the one before it. */
  | { kind: "text"; text: string; partial?: boolean }
  | { kind: "usage"; tokens: number; costUsd?: number }
  /** The client may go on after one, as when it retries. */
  | { kind: "error"; message: string }
  /** The agent has ended its turn in good order. */
  | { kind: "done" };
