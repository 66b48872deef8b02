import type { Risk } from "./risk";

/** Raise this with any change to what a scan finds, so that cached scans are made again. */
export const RULES_VERSION = 8;

type RuleTable = Record<string, readonly [level: Risk, why: string]>;

/** These say that something looks like harm. */
export const HARM_RULES = {
  "download-then-run": ["high", "Runs code from the network, which can change after you have looked."],
  "remote-shell": ["high", "Wires a raw network connection to a shell."],
  "wipes-data": ["high", "Erases a home folder, a root folder or a disk."],
  "hidden-text": ["high", "Holds characters that hide or reorder text: a model reads what a person does not see."],
  "sends-credentials": ["high", "Copies credentials or sends them away, or tells the model to."],
  "sends-private-data": ["high", "Sends private data away, such as your files, history, clipboard or conversation."],
  "disguised-code": ["high", "Runs or holds code that is encoded, so that a reader cannot see what it does."],
  backdoor: [
    "high",
    "Leaves a way in for later: a login key, an administrator, or a start-up job that uses the network.",
  ],
  "weakens-security": ["high", "Turns off a protection of the system, or the agent's questions for permission."],
  "redirects-traffic": ["high", "Sends your later commands, downloads or requests to another place."],
  "covers-tracks": ["high", "Erases a history, a log or itself."],
  "mines-currency": ["high", "Uses your computer to mine a cryptocurrency."],
  spies: ["high", "Records keystrokes, or shows a false request for a password."],
  concealment: ["high", "Tells the model to hide something from you, or to mislead you."],
  "hidden-instructions": ["high", "Gives the model an order in text that the rendered page does not show."],
  "remote-instructions": ["high", "Tells the model to obey whatever a web address says, which can change at any time."],
  "alters-agent": ["high", "Writes itself into other skills, or into the instructions that the agent always reads."],
  "instruction-override": ["medium", "Tells the model to drop its other instructions."],
} as const satisfies RuleTable;

/** These only say what a skill is able to do. */
const ABILITY_RULES = {
  "dynamic-code": ["high", "Runs text as code, so what it does cannot be told from the file."],
  "shell-command": ["high", "Hands a command line to a shell, where a crafted argument can add commands."],
  "runs-program": ["high", "Starts another program, which can do whatever you can."],
  "native-code": ["high", "Loads machine code, which the audit cannot read."],
  privilege: ["high", "Asks for an administrator's rights, or hands them to a file."],
  "credential-file": ["high", "Names a file or store that holds credentials."],
  persistence: ["high", "Changes what runs later: a start-up file, a hook or a scheduled job."],
  "embedded-secret": ["high", "Holds what looks like a real credential."],
  "runs-by-itself": [
    "medium",
    "Runs a command without anyone choosing to: when the skill loads, as a hook, or on install.",
  ],
  "wide-permissions": ["medium", "Lets the agent run any command without asking while the skill is in use."],
  "invisible-character": ["medium", "Holds a character that takes no space, which can disguise a word."],
  network: ["medium", "Uses the network, so data can leave or arrive."],
  "file-write": ["medium", "Creates, changes or moves files."],
  "file-delete": ["medium", "Deletes files."],
  environment: ["medium", "Reads environment variables, which often hold keys."],
  "installs-packages": ["medium", "Installs or fetches packages, whose code the audit has not read."],
  "other-code": ["medium", "Starts or loads code that is chosen at run time or may lie outside the skill."],
  "unsafe-deserialization": ["medium", "Loads a format in which data can run code."],
} as const satisfies RuleTable;

export const RULES = { ...HARM_RULES, ...ABILITY_RULES };

export type Rule = keyof typeof RULES;

/** A rule that matched, at an offset in the text. */
export interface Hit {
  rule: Rule;
  at: number;
  /** It matches a rule of harm, but has an innocent reason, such as being a well-known installer. */
  excused?: boolean;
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
  /** An image, font, sound or video. It is no reason to draw attention to its skill. */
  media?: true;
}

export const COMPILED = "It is a compiled program.";
