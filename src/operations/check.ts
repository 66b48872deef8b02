import type { Project } from "../core/project";
import type { Caller } from "../core/system/caller";

/** One line of Doctor's report. */
export interface CheckResult {
  ok: boolean;
  /** One sentence. */
  detail: string;
  /** What to do about it. Every failure has one. */
  next?: string;
  /** The particular skills or files, a line each. Doctor shows the first few. */
  items?: string[];
}

/** For a model (`caller.surface` is "mcp" or "chat") a check only reports, and changes nothing. */
export type Check = (project: Project, caller: Caller) => Promise<CheckResult>;
