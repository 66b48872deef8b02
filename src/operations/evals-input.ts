import * as z from "zod";
import { checkLevelsSchema } from "../core/config/evals";
import type { ChatModel } from "../core/model/chat-model";
import type { Project } from "../core/project";
import type { Caller } from "../core/system/caller";
import { UserError } from "../core/system/errors";
import { realPath, resolveTyped } from "../core/system/paths";

/** Where relative paths start. The default is the project's folder. */
const cwd = z.string().optional();

export const oneSkill = z.object({
  /** A name or a folder. */
  skill: z.string("name one skill"),
  cwd,
  /** A folder that holds the suite. */
  evals: z.string().optional(),
  dryRun: z.boolean().default(false),
});

export const checkInput = z.object({
  /** Names, folders, or folders of skills. */
  skills: z.array(z.string()).default([]),
  cwd,
  scanRoots: z.array(z.string()).default([]),
  knownSkills: z.array(z.string()).default([]),
  ignoreRefs: z.array(z.string()).default([]),
  levels: checkLevelsSchema.default({}),
  strict: z.boolean().default(false),
});

/** The real path of one that the person may have typed. */
export function typedPath<Typed extends string | undefined>(
  project: Project,
  from: string | undefined,
  typed: Typed,
): Typed {
  return (typed && realPath(resolveTyped(typed, from ?? project.folder, project.host.home))) as Typed;
}

/** Any back end: an OpenAI-compatible endpoint, or one of the editor's chat models. */
export const chatModel = z.custom<ChatModel>(
  (value) => typeof (value as ChatModel | undefined)?.reply === "function",
  "name a model",
);

export const sessionInput = z.object({
  /** Model calls at once. */
  concurrency: z.int().min(1).max(64).default(10),
  /** Ignore what an unfinished run has saved. */
  fresh: z.boolean().default(false),
});

export const triggerInput = sessionInput.extend({
  /** For each query. */
  runs: z.int().min(1).max(100).default(3),
  threshold: z.number().gt(0).max(1).default(0.5),
  triggerTimeoutMs: z.int().min(1).max(3_600_000).default(30_000),
});

/** After Ctrl-C or the editor's Cancel, whatever error comes up is that and nothing else. */
export function throwIfCancelled({ signal }: Caller): void {
  if (signal?.aborted) throw new UserError("cancelled", "Cancelled. Run it again to go on from here.");
}
