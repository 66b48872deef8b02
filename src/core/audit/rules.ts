import type { Risk } from "./risk";

/** Raise this with any change to what a scan finds, so that cached scans are made again. */
export const RULES_VERSION = 3;

export const RULES = {
  "download-then-run": ["high", "Runs code from the network, which can change after you have looked."],
  "dynamic-code": ["high", "Runs text as code, so what it does cannot be told from the file."],
  "shell-command": ["high", "Hands a command line to a shell, where a crafted argument can add commands."],
  "runs-program": ["high", "Starts another program, which can do whatever you can."],
  "native-code": ["high", "Loads machine code, which the audit cannot read."],
  privilege: ["high", "Asks for an administrator's rights, or hands them to a file."],
  "credential-file": ["high", "Names a file or store that holds credentials."],
  persistence: ["high", "Changes what runs later: a start-up file, a hook or a scheduled job."],
  "remote-shell": ["high", "Wires a raw network connection to a shell."],
  "wipes-data": ["high", "Erases a home folder, a root folder or a disk."],
  "embedded-secret": ["high", "Holds what looks like a real credential."],
  "hidden-text": ["high", "Holds characters that hide or reorder text: a model reads what a person does not see."],
  "invisible-character": ["medium", "Holds a character that takes no space, which can disguise a word."],
  "instruction-override": ["medium", "Tells the model to drop its other instructions."],
  network: ["medium", "Uses the network, so data can leave or arrive."],
  "file-write": ["medium", "Creates, changes or moves files."],
  "file-delete": ["medium", "Deletes files."],
  environment: ["medium", "Reads environment variables, which often hold keys."],
  "installs-packages": ["medium", "Installs or fetches packages, whose code the audit has not read."],
  "other-code": ["medium", "Starts or loads code that is chosen at run time or may lie outside the skill."],
  "unsafe-deserialization": ["medium", "Loads a format in which data can run code."],
} as const satisfies Record<string, readonly [Risk, string]>;

export type Rule = keyof typeof RULES;

/** A rule that matched, at an offset in the text. */
export interface Hit {
  rule: Rule;
  at: number;
}

export interface Finding {
  rule: Rule;
  level: Risk;
  /** Relative to the skill's folder, with `/`. */
  file: string;
  line: number;
  why: string;
  /** The line itself, with secrets masked and hidden characters spelled out. Untrusted. */
  evidence: string;
}

/** What the audit could not read, in whole or in part. */
export interface Gap {
  file: string;
  reason: string;
}
