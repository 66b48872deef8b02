import type * as z from "zod";
import { pendingIntents } from "../core/install/pending";
import type { Project } from "../core/project/project";
import type { Caller } from "../core/system/caller";
import { parseInput } from "./input-errors";

/**
 * One thing that a user can ask for. The command line's flags, the tools' schemas, the editor's calls and the reference
 * page are all derived from this object.
 */
export interface Operation<Input extends z.ZodObject = z.ZodObject, Result = unknown> {
  /** The name under which it is exported. Next steps and the editor refer to it by this. */
  name: string;
  /** One sentence for a person, in the imperative and without a full stop. */
  description: string;
  /** A field with a description is for the user to give. One without is supplied by the surface. */
  input: Input;
  /** Whether it can change anything but a cache. */
  changes: boolean;
  /** Checks the input, and returns plain data. */
  run(project: Project, input: z.input<Input>, caller: Caller): Promise<Result>;
}

export type InputOf<Given extends Operation> = z.input<Given["input"]>;

export type ResultOf<Given extends Operation> = Awaited<ReturnType<Given["run"]>>;

export function defineOperation<Input extends z.ZodObject, Result>(
  definition: Omit<Operation<Input>, "run"> & {
    run(project: Project, input: z.output<Input>, caller: Caller): Result | Promise<Result>;
  },
): Operation<Input, Result> {
  return {
    ...definition,
    async run(project, input, caller) {
      const { dryRun, restricted } = project.options;
      if (!dryRun && !restricted && pendingIntents(project.host).length > 0) {
        const { folders } = await (await import("../core/install/place")).finishInterrupted(project);
        for (const folder of folders) project.changed(folder);
      }
      return definition.run(project, parseInput(definition.input, input), caller);
    },
  };
}
