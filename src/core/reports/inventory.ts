import { auditTools } from "../audit/audit";
import type { Risk } from "../audit/risk";
import { tagsOf } from "../compose/themes";
import { profilesIn } from "../config/profiles";
import type { Library } from "../project/library";
import type { Project } from "../project/project";
import { bundledFiles, languageOf } from "../skills/files";
import { LINKS_RECORD, OWN_PAGE } from "../skills/generated";
import type { Skill } from "../skills/skill";
import { type Caller, isModel } from "../system/caller";
import type { Scope } from "../system/host";
import { checkpoint } from "../system/progress";
import { maskSecrets, redact } from "../system/redact";
import { compareText } from "../system/text";

interface InventoryTool {
  name: string;
  path: string;
  language: string;
  description: string;
  risk: Risk;
  declared_timeout_ms: number | null;
  args_schema: boolean;
}

export interface InventorySkill {
  name: string;
  description: string;
  scope: Scope;
  enabled: boolean;
  /** Absent from a public inventory. */
  path?: string;
  tags: string[];
  languages: string[];
  spec_ok: boolean;
  sets: string[];
  files: string[];
  tools: InventoryTool[];
}

/** What every report is made from: names and descriptions, and never a file's content. */
export interface Inventory {
  skills: InventorySkill[];
  /** They name only skills that are installed and on. */
  sets: { name: string; desc: string; members: string[]; project: boolean }[];
  profiles: { name: string; desc: string; skills: string[]; sets: string[]; guardrails: string[]; tools: string[] }[];
}

/**
 * Secrets are always masked. A public inventory also loses paths and e-mail addresses. A model always gets the public
 * form, and only the skills that it is offered.
 */
export async function inventoryFor(project: Project, forSharing: boolean, caller: Caller): Promise<Inventory> {
  const isPublic = forSharing || isModel(caller);
  const library = await project.library({ progress: caller.progress });
  const skills = isModel(caller)
    ? library.offered.filter(({ onlyWhenNamed }) => !onlyWhenNamed)
    : library.skills.filter(({ shadowedBy }) => !shadowedBy);
  const usable = new Set(skills.filter(({ enabled }) => enabled).map(({ name }) => name));
  const projectFiles = library.config.layers.filter(({ scope }) => scope === "project").map(({ file }) => file);
  const sets = [...library.sets.values()].flatMap(({ name, desc, members: all, source }) => {
    const members = all.filter((member) => usable.has(member));
    return source === "built-in" && members.length === 0
      ? []
      : { name, desc, members, project: projectFiles.includes(source) };
  });
  const profiles = profilesIn(library.config.layers).map(({ name, desc, guardrails, steps, ...profile }) => ({
    name,
    desc,
    skills: profile.skills.filter((skill) => usable.has(skill)),
    sets: profile.sets.filter((set) => sets.some((known) => known.name === set)),
    guardrails,
    tools: [...new Set(steps.map(({ tool }) => tool))],
  }));

  const clean = cleanerFor(project, isPublic);
  const entries: InventorySkill[] = [];
  for (const skill of skills.toSorted((left, right) => compareText(left.name, right.name))) {
    const memberOf = sets.filter(({ members }) => members.includes(skill.name)).map(({ name }) => name);
    const entry = await describeSkill(project, library, skill);
    entries.push(clean({ ...entry, sets: memberOf, path: isPublic ? undefined : skill.path }));
    await checkpoint(caller, { message: "Reading skills", done: entries.length, total: skills.length });
  }
  return { skills: entries, sets: clean(sets), profiles: clean(profiles) };
}

/** Returns a function that cleans every string of some plain data. */
export function cleanerFor(project: Project, isPublic: boolean): <T>(value: T) => T {
  const privateValues = project.privateValues();
  const cleanText = (text: string): string =>
    isPublic ? redact(text, privateValues) : maskSecrets(text, privateValues.secrets);
  return <T>(value: T): T =>
    JSON.parse(JSON.stringify(value), (_key, item: unknown) =>
      typeof item === "string" ? cleanText(item) : item,
    ) as T;
}

async function describeSkill(project: Project, library: Library, skill: Skill): Promise<Omit<InventorySkill, "sets">> {
  const { name, description, scope, enabled, problems } = skill;
  const files = bundledFiles(skill).flatMap(({ path }) => (path === OWN_PAGE || path === LINKS_RECORD ? [] : path));
  const audits = await auditTools(project, library, skill);
  return {
    name,
    description,
    scope,
    enabled,
    tags: tagsOf(`${name} ${description}`),
    languages: [...new Set(files.flatMap((path) => languageOf(path) ?? []))].sort(),
    spec_ok: !problems.some(({ severity }) => severity === "error"),
    files,
    tools: audits.map(({ tool, risk }) => ({
      name: tool.name,
      path: tool.path,
      language: tool.language,
      description: tool.description,
      risk,
      declared_timeout_ms: tool.timeoutMs ?? null,
      args_schema: tool.argsSchema !== undefined,
    })),
  };
}
