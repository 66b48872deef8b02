import type { Library } from "../library";
import type { Project } from "../project";
import type { Skill } from "../skills/skill";
import { sha256 } from "../system/disk";
import type { Host } from "../system/host";
import { Pace, type Progress } from "../system/progress";
import { type Tool, toolsOf } from "../tools/tool";
import type { SkillFolder } from "../tools/walk";
import { highest, type Risk } from "./risk";
import { type Finding, type Gap, RULES } from "./rules";
import { ScanCache } from "./scan-cache";
import { type ScannedFile, SkillScanner } from "./skill-scanner";

export interface Assessment {
  risk: Risk;
  findings: Finding[];
  unread: Gap[];
}

/** Covers the script and every file of the skill that it loads. */
export interface ToolAudit extends Assessment {
  tool: Tool;
  /** Of those files' content. */
  digest: string;
}

/** Covers every file. */
export interface SkillAudit extends Assessment {
  name: string;
  /** The skill's real folder. */
  folder: string;
  tools: ToolAudit[];
  /** The instructions, and the other files that no tool loads. */
  rest: Assessment;
  /** How many files had to be scanned, because the cache did not have them. */
  scanned: number;
}

/** Opens only the scripts, and parses only those that changed: cheap enough for every request. */
export async function auditTools(project: Project, library: Library, skill: Skill): Promise<ToolAudit[]> {
  const tools = toolsOf(skill, library);
  if (tools.length === 0) return [];
  return withScanner(project, library, skill, async (scanner) => (await assessTools(scanner, tools)).audits);
}

export function auditSkill(project: Project, library: Library, skill: Skill): Promise<SkillAudit> {
  return withScanner(project, library, skill, (scanner) => assessSkill(scanner, skill, toolsOf(skill, library)));
}

export async function auditSkills(
  project: Project,
  library: Library,
  skills: readonly Skill[],
  { progress, signal }: { progress?: Progress; signal?: AbortSignal } = {},
): Promise<SkillAudit[]> {
  const audits: SkillAudit[] = [];
  const pace = new Pace();
  for (const skill of skills) {
    audits.push(await auditSkill(project, library, skill));
    if (!pace.due()) continue;
    progress?.({ message: "Auditing skills", done: audits.length, total: skills.length });
    await pace.rest();
    signal?.throwIfAborted();
  }
  return audits;
}

/** For a skill that is not installed. It follows no link out of the folder, and caches nothing. */
export function auditFolder(host: Host, skill: SkillFolder): Promise<SkillAudit> {
  return assessSkill(new SkillScanner(skill, { host }), skill, toolsOf(skill));
}

async function withScanner<T>(
  project: Project,
  { config, plan }: Library,
  skill: Skill,
  work: (scanner: SkillScanner) => Promise<T>,
): Promise<T> {
  const registry = project.registry(config);
  const cache = new ScanCache(registry, skill.realPath);
  const scanner = new SkillScanner(skill, { host: project.host, plan, registry, cache });
  const result = await work(scanner);
  await cache.save((path) => scanner.has(path));
  return result;
}

async function assessSkill(scanner: SkillScanner, skill: SkillFolder, tools: Tool[]): Promise<SkillAudit> {
  const { audits, used } = await assessTools(scanner, tools);
  const others: ScannedFile[] = [];
  const pace = new Pace();
  for (const path of scanner.paths) {
    if (!used.has(path)) others.push(await scanner.file(path));
    if (pace.due()) await pace.rest();
  }
  const rest = assess(others);
  return {
    name: skill.name,
    folder: skill.realPath,
    ...assess([...others, ...used.values()]),
    risk: highest([rest.risk, ...audits.map(({ risk }) => risk)]),
    tools: audits,
    rest,
    scanned: scanner.scanned,
  };
}

async function assessTools(
  scanner: SkillScanner,
  tools: Tool[],
): Promise<{ audits: ToolAudit[]; used: Map<string, ScannedFile> }> {
  const audits: ToolAudit[] = [];
  const used = new Map<string, ScannedFile>();
  const pace = new Pace();
  for (const tool of tools) {
    const files = await scanner.withImports(tool.path);
    for (const file of files) used.set(file.path, file);
    const assessment = assess(files);
    // Code that would run unread is a gap, never a pass.
    const risk = highest([assessment.risk, ...files.flatMap(({ gap }) => gap?.floor ?? [])]);
    audits.push({ tool, ...assessment, risk, digest: sha256(files.map(({ digest }) => digest).join()) });
    if (pace.due()) await pace.rest();
  }
  return { audits, used };
}

function assess(files: ScannedFile[]): Assessment {
  const findings = files.flatMap(({ path, findings }) =>
    findings.map(([rule, line, evidence]): Finding => {
      const [level, why] = RULES[rule];
      return { rule, level, file: path, line, why, evidence };
    }),
  );
  return {
    risk: highest(findings.map(({ level }) => level)),
    findings,
    unread: files.flatMap(({ path, gap }) => (gap ? [{ file: path, reason: gap.reason }] : [])),
  };
}
