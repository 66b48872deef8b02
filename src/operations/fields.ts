/** The fields that many operations' inputs share, and the way to say how a field is typed on the command line. */
import * as z from "zod";
import type { ChatModel } from "../core/model/chat-model";

export interface Spelling {
  /** The default is the field's name, so that `maxChars` is `--max-chars`. */
  flags?: string[];
  /** It is given as words after the command, which help shows like this: `<skill>`, `[skill...]`. */
  argument?: string;
  /** The word that stands for the flag's value in help. */
  placeholder?: string;
  /** For a field with a few values, each of which is a flag of its own. */
  choices?: Record<string, { flags: string[]; help: string }>;
  /** The operation gets an absolute path. A typed one starts at the working directory, or at `~`. */
  isPath?: boolean;
  /** A value with a slash in it is a path, and is resolved in the same way. Any other is a name. */
  mayBePath?: boolean;
  /** Each item of the list takes a flag of its own, because an item may hold a comma. */
  repeats?: boolean;
}

export const spellings = new WeakMap<z.ZodType, Spelling>();

export function field<Schema extends z.ZodType>(schema: Schema, description: string, spelling: Spelling = {}): Schema {
  const described = schema.describe(description);
  spellings.set(described, spelling);
  return described;
}

/** A field that is false unless it is given. */
export function toggle(description: string, ...flags: string[]): z.ZodDefault<z.ZodBoolean> {
  return field(z.boolean().default(false), description, flags.length > 0 ? { flags } : {});
}

/** A list of names that is empty unless it is given. */
export function nameList(description: string, spelling?: Spelling): z.ZodDefault<z.ZodArray<z.ZodString>> {
  return field(z.array(z.string()).default([]), description, spelling);
}

export function optionalPath(placeholder: string, description: string, ...flags: string[]): z.ZodOptional<z.ZodString> {
  return field(z.string().optional(), description, { placeholder, isPath: true, ...(flags.length > 0 && { flags }) });
}

/** An optional function in an operation's input, for what comes while it runs. */
export function callback<T>(): z.ZodOptional<z.ZodCustom<T, T>> {
  return z.custom<T>((value) => typeof value === "function").optional();
}

export const noInput = z.object({});

export const dryRun = toggle("Show what would happen, and change nothing.");

export const everywhere = toggle("Apply to every project, instead of this one.", "--global", "-g");

export const skillName = field(z.string(), "The skill's name or folder.", { argument: "<skill>", mayBePath: true });

export const skillNames = field(z.array(z.string()).min(1, "Name at least one skill."), "The skills.", {
  argument: "<skill...>",
  mayBePath: true,
});

export const someSkills = nameList("The skills. With none named, all of them.", {
  argument: "[skill...]",
  mayBePath: true,
});

export const clientIds = nameList('Only these clients. "all" is every installed one.', {
  flags: ["--client", "--clients", "--agent", "-a"],
  placeholder: "id",
});

export const request = field(z.string().trim().min(1, "Describe the task."), "The task, in a sentence or two.", {
  argument: "<request...>",
});

const GLOBAL = { flags: ["--global", "-g"], help: "Use your own files, which every project shares." };

/** Where skills are written. */
export const skillScope = field(z.enum(["workspace", "global"]).default("workspace"), "Which skills folder.", {
  choices: { global: GLOBAL },
});

/** Which of a client's files are meant. */
export const fileScope = field(z.enum(["global", "workspace"]).optional(), "Which of the client's files.", {
  choices: { workspace: { flags: ["--project"], help: "Use this project's files." }, global: GLOBAL },
});

/** Any back end, such as an OpenAI-compatible endpoint or one of the editor's chat models. */
export const chatModel = z.custom<ChatModel>(
  (value) => typeof (value as ChatModel | undefined)?.reply === "function",
  "Name a model.",
);
