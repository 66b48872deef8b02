import * as z from "zod";
import { checkLevelsSchema } from "../core/config/evals";
import type { Project } from "../core/project";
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
