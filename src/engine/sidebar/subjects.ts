import type { Project } from "../../core/project/project";
import type { Workspace } from "../../core/project/workspace";
import { UserError } from "../../core/system/errors";
import { displayPath } from "../../core/system/paths";
import type { Grants } from "../../core/tools/approvals";
import { Ids } from "./ids";

/** What a row of the Audit tab stands for: one tool or, with no `tool`, the rest of a skill. */
export interface Subject {
  /** The project that the row describes. */
  project: Project;
  /** Every open project that has it. Only a global skill has several. */
  projects: Project[];
  skill: string;
  /** The skill's real folder. */
  folder: string;
  tool?: string;
  /** The grants that would have helped its latest run in the sandbox. */
  wanted?: Grants;
}

export const subjects = new Ids<Subject>();

/** The tools that were started from the tab and have not ended, by the id of their row. Aborting one stops it. */
export const running = new Map<string, AbortController>();

export function toolOf(id: string): Subject & { name: string } {
  const subject = subjects.require(id);
  if (subject.tool === undefined)
    throw new UserError("not-a-tool", "Those are a skill's instructions, which do not run.");
  return { ...subject, name: subject.tool };
}

/** What tells an open folder from the others: its name, or its path if another has that name. None if it is alone. */
export function folderLabel({ projects }: Workspace, project: Project): string | undefined {
  if (projects.length === 1) return undefined;
  const isShared = projects.some((other) => other !== project && other.name === project.name);
  return isShared ? displayPath(project.folder, undefined, project.host.home) : project.name;
}
