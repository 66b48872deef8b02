import type { Scope } from "../core/skills/skill";
import { toggle, usageError } from "./flags";

export const scopeFlags = {
  project: toggle("in this project's files"),
  global: toggle("in the user's files", "-g"),
};

/** Undefined if neither flag was given. */
export function scopeOf({ project, global }: { project?: boolean; global?: boolean }): Scope | undefined {
  if (project && global) throw usageError("Give --project or --global, not both.");
  return project ? "workspace" : global ? "global" : undefined;
}
