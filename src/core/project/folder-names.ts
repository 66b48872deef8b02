/** How a model tells apart the skills of one name in several open folders: `api/deploy`, with the tool `api/deploy__run`. */
import type { Project } from "./project";

/** What stands before the names of a skill and of its tools: its folder's label and a slash, or nothing. */
export type PrefixOf = (skillName: string) => string;

export const NO_PREFIX: PrefixOf = () => "";

/** What a model calls an open folder: its name, with its place in the list if another has that name. None if it is alone. */
export function labelOf(projects: readonly Project[], project: Project): string | undefined {
  if (projects.length === 1) return undefined;
  const isShared = projects.some((other) => other !== project && other.name === project.name);
  return isShared ? `${project.name} (${projects.indexOf(project) + 1})` : project.name;
}

/** Gives a prefix to each name that stands for different skills in different folders. */
export async function prefixesIn(projects: readonly Project[], project: Project): Promise<PrefixOf> {
  if (projects.length === 1) return NO_PREFIX;
  const libraries = await Promise.all(projects.map((each) => each.library()));
  const isShared = (name: string): boolean => {
    const folders = new Set(libraries.flatMap((library) => library.get(name)?.realPath ?? []));
    return folders.size > 1;
  };
  const prefix = `${labelOf(projects, project)}/`;
  return (name) => (isShared(name) ? prefix : "");
}

/** The folder that a name starts with, if it starts with one, and the rest of the name. */
export function splitPrefix(projects: readonly Project[], typed: string): { project?: Project; name: string } {
  for (const project of projects) {
    // A folder's own name still works once the other folders are closed.
    const prefix = `${labelOf(projects, project) ?? project.name}/`;
    if (typed.startsWith(prefix)) return { project, name: typed.slice(prefix.length) };
  }
  return { name: typed };
}
