import type * as z from "zod";
import type { Project } from "../core/project";
import type { Caller } from "../core/system/caller";
import { UserError } from "../core/system/errors";
import { describeIssue } from "../core/system/json";

/** One thing that a user can ask for. It checks its input and returns plain data, which each surface renders. */
export type Operation<Input extends z.ZodType, Result> = (
  project: Project,
  input: z.input<Input>,
  caller: Caller,
) => Promise<Result>;

export type ResultOf<Run extends (...args: never[]) => unknown> = Awaited<ReturnType<Run>>;

export function defineOperation<Input extends z.ZodType, Result>(
  schema: Input,
  run: (project: Project, input: z.output<Input>, caller: Caller) => Result | Promise<Result>,
): Operation<Input, Result> {
  return async (project, input, caller) => run(project, parseInput(schema, input), caller);
}

export function parseInput<Input extends z.ZodType>(schema: Input, input: unknown): z.output<Input> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  throw new UserError("invalid-input", parsed.error.issues.map(describeIssue).join("; "));
}
