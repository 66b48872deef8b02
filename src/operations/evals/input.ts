import * as z from "zod";
import { checkLevelsSchema } from "../../core/config/evals";
import type { Project } from "../../core/project/project";
import type { Caller } from "../../core/system/caller";
import { UserError } from "../../core/system/errors";
import { realPath, resolveTyped } from "../../core/system/paths";
import { dryRun, field, nameList, optionalPath, skillName, toggle } from "../fields";

/** Where relative paths start. The default is the project's folder. */
const cwd = z.string().optional();

export const oneSkill = z.object({
  skill: skillName,
  cwd,
  evals: optionalPath("dir", "The folder that holds the suite."),
  dryRun,
});

export const checkInput = z.object({
  skills: nameList("Names, folders, or folders of skills.", { argument: "[skill...]" }),
  cwd,
  scanRoots: nameList("The skills in this folder count as known too.", {
    flags: ["--scan-root"],
    placeholder: "dir",
    repeats: true,
  }),
  knownSkills: nameList("Skills that may be referred to although they are not installed."),
  ignoreRefs: nameList("Words after an arrow that are not skills."),
  levels: checkLevelsSchema.default({}),
  strict: toggle("Fail on a warning too."),
});

/** The real path of one that the person may have typed. */
export function typedPath<Typed extends string | undefined>(
  project: Project,
  from: string | undefined,
  typed: Typed,
): Typed {
  return (typed && realPath(typedOutput(project, from, typed))) as Typed;
}

/** A path to write to. Its links stay in it, so that the write can refuse one that leads out of the project. */
export function typedOutput<Typed extends string | undefined>(
  project: Project,
  from: string | undefined,
  typed: Typed,
): Typed {
  return (typed && resolveTyped(typed, from ?? project.folder, project.host.home)) as Typed;
}

export const sessionInput = z.object({
  concurrency: z
    .int()
    .min(1)
    .max(64)
    .optional()
    .describe("How many calls run at once. The default is 10, or 3 for an agent."),
  fresh: toggle("Do not reuse the answers of an unfinished run."),
});

export const triggerInput = sessionInput.extend({
  runs: z.int().min(1).max(100).default(3).describe("How often the model is asked each query."),
  threshold: z.number().gt(0).max(1).default(0.5).describe("The share of runs from which a query counts as triggered."),
  triggerTimeoutMs: field(
    z.int().min(1).max(3_600_000).optional(),
    "How long one query may take. The default is 30,000, or 120,000 for an agent.",
    {
      flags: ["--trigger-timeout"],
    },
  ),
});

/** After Ctrl-C or the editor's Cancel, whatever error comes up is that and nothing else. */
export function throwIfCancelled({ signal }: Caller): void {
  if (signal?.aborted) throw new UserError("cancelled", "Cancelled. Run it again to go on from here.");
}
