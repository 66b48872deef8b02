import { lstatSync, readFileSync, symlinkSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Project } from "../project/project";
import { writeUserFile } from "../project/user-files";
import { isGenerated, LINKED_PAGES, LINKS_RECORD, OWN_PAGE, signPage, signRecord } from "../skills/generated";
import type { Skill } from "../skills/skill";
import { messageOf } from "../system/errors";
import { exists } from "../system/paths";
import { pageName } from "./pages";

/** What was done in one skill's folder. */
export interface FolderChange {
  changed: string[];
  /** Entries that are the user's own, and stay as they are. */
  kept: string[];
}

export async function linkSkill(
  project: Project,
  skill: Skill,
  registry: string,
  dryRun: boolean,
): Promise<FolderChange> {
  const folder = skill.realPath;
  const own = generatedIn(folder, registry);
  const entries = [...LINKED_PAGES.keys(), LINKS_RECORD];
  const kept = entries.filter((entry) => exists(join(folder, entry)) && !own.includes(entry));
  const links = [...LINKED_PAGES.keys()].filter((name) => !kept.includes(name));
  if (dryRun || links.length === 0) return { changed: links, kept };
  const targetOf = (name: string): string => join(registry, LINKED_PAGES.get(name)!, pageName(skill.name));
  for (const name of links) {
    if (own.includes(name)) unlinkSync(join(folder, name));
    symlinkSync(targetOf(name), join(folder, name), "junction");
  }
  const pages = { refs: join(targetOf("refs"), "index.md"), wiki: join(targetOf("wiki"), "index.md") };
  const record = {
    version: 1,
    skill: skill.name,
    registry,
    ...pages,
    links,
    created_at: project.host.now().toISOString(),
  };
  if (!kept.includes(LINKS_RECORD)) await writeUserFile(project, join(folder, LINKS_RECORD), signRecord(record));
  return { changed: links, kept };
}

export function unlinkSkill({ realPath: folder }: Skill, registry: string, dryRun: boolean): FolderChange {
  const own = generatedIn(folder, registry);
  const kept = [...LINKED_PAGES.keys()].filter((name) => exists(join(folder, name)) && !own.includes(name));
  if (!dryRun) for (const entry of own) unlinkSync(join(folder, entry));
  return { changed: own.filter((entry) => entry !== LINKS_RECORD), kept };
}

/** Writes `refs/index.md` into the skill, unless that would go through a link or replace a page of the user's. */
export async function writeOwnPage(
  project: Project,
  skill: Skill,
  text: string,
  registry: string,
  dryRun: boolean,
): Promise<FolderChange> {
  const file = join(skill.realPath, OWN_PAGE);
  if (isGenerated(skill.realPath, "refs", registry)) return { changed: [], kept: [] };
  if (exists(dirname(file)) && !lstatSync(dirname(file)).isDirectory()) return { changed: [], kept: ["refs"] };
  if (exists(file) && !isGenerated(skill.realPath, OWN_PAGE, registry)) return { changed: [], kept: [OWN_PAGE] };
  if (!dryRun) await writeUserFile(project, file, signPage(text), { fsync: false });
  return { changed: [OWN_PAGE], kept: [] };
}

/** The links may date from when the registry was elsewhere, which their record tells. */
function generatedIn(folder: string, registry: string): string[] {
  const hasRecord = isGenerated(folder, LINKS_RECORD, registry);
  const earlier =
    hasRecord && (JSON.parse(readFileSync(join(folder, LINKS_RECORD), "utf8")) as { registry: string }).registry;
  const links = [...LINKED_PAGES.keys()].filter((name) =>
    [registry, earlier || registry].some((one) => isGenerated(folder, name, one)),
  );
  return hasRecord ? [...links, LINKS_RECORD] : links;
}

export interface ChangedSkill extends FolderChange {
  name: string;
  error?: string;
}

/** A plugin's skills are read-only, and a folder that cannot be written costs no other. */
export async function changeEach(
  skills: readonly Skill[],
  change: (skill: Skill) => Promise<FolderChange> | FolderChange,
): Promise<ChangedSkill[]> {
  const results: ChangedSkill[] = [];
  for (const skill of skills.filter(({ root }) => !root.plugin)) {
    try {
      results.push({ name: skill.name, ...(await change(skill)) });
    } catch (error) {
      results.push({ name: skill.name, changed: [], kept: [], error: messageOf(error) });
    }
  }
  return results;
}
