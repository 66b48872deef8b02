import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Library } from "../project/library";
import { Project } from "../project/project";
import { stampOf } from "../skills/folder-reader";
import type { Skill } from "../skills/skill";
import { UserError } from "../system/errors";
import { isInside, realPath, resolveTyped } from "../system/paths";
import type { Progress } from "../system/progress";

interface TargetOptions {
  /** Where a relative folder starts. The default is the project's folder. */
  cwd?: string;
  /** More folders whose skills join the library. */
  scanRoots?: string[];
  /** Which of a collection's skills to take. One that is named by itself is always taken. */
  filter?(skill: Skill): boolean;
  progress?: Progress;
}

/**
 * The skills that `words` name: by name, by folder, or by a folder of skills. No words means all of them. A folder
 * that is not installed joins the returned library, so that it is tested among the installed skills.
 */
export async function findTargets(
  project: Project,
  words: readonly string[],
  { cwd = project.folder, scanRoots = [], filter = () => true, progress }: TargetOptions,
): Promise<{ library: Library; skills: Skill[] }> {
  const installed = await currentLibrary(project, words, progress);
  const resolve = (typed: string): string => resolveTyped(typed, cwd, project.host.home);
  const wanted = words.map((word) => {
    const folder = installed.get(word) ? undefined : folderAt(resolve(word));
    if (folder === undefined && /[\\/]/.test(word)) throw noSkillIn(resolve(word));
    return folder ?? installed.find(word).realPath;
  });
  const roots = scanRoots.map(resolve).map((root) => {
    if (folderAt(root) === undefined) throw new UserError("missing-folder", `There is no folder ${root}.`, 2);
    return root;
  });
  const known = new Set(installed.skills.map((skill) => skill.realPath));
  const added = [...wanted.filter((folder) => !known.has(folder)), ...roots];
  const library = added.length > 0 ? await libraryWith(project, installed, added, progress) : installed;
  if (words.length === 0) return { library, skills: library.skills.filter(filter) };

  const skills = wanted.flatMap((folder) => {
    const exact = library.skills.find((skill) => skill.realPath === folder);
    if (exact) return [exact];
    const inside = library.skills.filter((skill) => isInside(folder, skill.realPath) || isInside(folder, skill.path));
    if (inside.length === 0) throw noSkillIn(folder);
    return inside.filter(filter);
  });
  return { library, skills: [...new Set(skills)] };
}

export async function findTarget(
  project: Project,
  word: string,
  options: TargetOptions,
): Promise<{ library: Library; skill: Skill }> {
  const { library, skills } = await findTargets(project, [word], options);
  if (skills.length > 1) throw new UserError("many-skills", `${word} holds ${skills.length} skills. Name one.`, 2);
  return { library, skill: skills[0]! };
}

/** What a request can go to while `skill` is tested. It takes part even if it is off or shadowed. */
export function contenders(library: Library, skill: Skill): Skill[] {
  if (library.offered.includes(skill)) return library.offered;
  return [...library.offered.filter(({ name }) => name !== skill.name), skill];
}

/** The skills that would get `request` if `skill` were not there, nearest first. */
export async function neighboursOf(library: Library, skill: Skill, request: string, top: number): Promise<Skill[]> {
  const among = library.offered.filter(({ name }) => name !== skill.name);
  const { matches, nearest } = await library.route(request, { among, top, examples: false });
  return [...matches, ...nearest].map((match) => match.skill);
}

/** An editor asks for a skill the moment that it has saved it, which may be before the system reports the change. */
async function currentLibrary(project: Project, words: readonly string[], progress?: Progress): Promise<Library> {
  const library = await project.library({ progress });
  const edited = words
    .flatMap((word) => library.get(word) ?? [])
    .filter(({ file, stamp }) => {
      const stats = statSync(file, { throwIfNoEntry: false });
      return stats && stampOf(stats) !== stamp;
    });
  for (const { file } of edited) project.changed(file);
  return edited.length > 0 ? project.library({ progress }) : library;
}

function folderAt(path: string): string | undefined {
  const folder = basename(path).toLowerCase() === "skill.md" ? dirname(path) : path;
  return statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? realPath(folder) : undefined;
}

function libraryWith(project: Project, { plan }: Library, folders: string[], progress?: Progress): Promise<Library> {
  // `dirs` replaces the configured folders and counts as trusted, so only those that were allowed are carried over.
  const configured = plan.roots
    .filter(({ added, path }) => added && plan.allowed.some((allowed) => isInside(allowed, realPath(path))))
    .map(({ path }) => path);
  const options = { ...project.options, watch: false, dirs: [...configured, ...folders] };
  return new Project(project.host, project.folder, options).library({ progress });
}

function noSkillIn(folder: string): UserError {
  return new UserError("unknown-skill", `There is no SKILL.md in or under ${folder}.`, 2);
}
