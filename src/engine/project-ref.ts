import type { Project } from "../core/project/project";

/** How the extension host names a project, which itself lives in the engine. */
export type ProjectRef = Pick<Project, "folder" | "name" | "isHome">;

export function refOf({ folder, name, isHome }: Project): ProjectRef {
  return { folder, name, isHome };
}
