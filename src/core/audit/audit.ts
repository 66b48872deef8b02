import type { Library } from "../project/library";
import type { Project } from "../project/project";
import type { Skill } from "../skills/skill";
import { sha256 } from "../system/disk";
import type { Host } from "../system/host";
import { checkpoint, type Progress } from "../system/progress";
import { type Tool, toolsOf } from "../tools/tool";
import type { SkillFolder } from "../tools/walk";
import { PluginFiles } from "./plugin-hooks";
import { highest, type Risk } from "./risk";
import { COMPILED, type Finding, type Gap, HARM_RULES, RULES } from "./rules";
import { ScanCache } from "./scan-cache";
import { type ScannedFile, SkillScanner } from "./skill-scanner";
import { summarize } from "./summary";

const MEDIA =
  /\.(?:png|jpe?g|gif|webp|avif|ico|icns|bmp|tiff?|svg|[ot]tf|ttc|woff2?|eot|mp[34]|wav|ogg|m4a|webm|mov|pdf)$/i;

export interface Assessment {
  risk: Risk;
  /** What it can do, in one sentence: "Runs programs, uses the network and writes files." */
  summary: string;
  /** The few of `findings` that look like harm. Show these first. Nearly every honest skill has none. */
  harms: Finding[];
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

/** One file of a skill, tool or not, with every file of the skill that it loads. */
export function auditScript(project: Project, library: Library, skill: Skill, path: string): Promise<Assessment> {
  return withScanner(project, library, skill, async (scanner) => assessRun(await scanner.withImports(path)));
}

export function auditSkill(project: Project, library: Library, skill: Skill): Promise<SkillAudit> {
  const plugin = skill.root.plugin ? PluginFiles.around(skill.realPath) : undefined;
  return withScanner(project, library, skill, (scanner) =>
    assessSkill(scanner, skill, toolsOf(skill, library), plugin),
  );
}

export async function auditSkills(
  project: Project,
  library: Library,
  skills: readonly Skill[],
  { progress, signal }: { progress?: Progress; signal?: AbortSignal } = {},
): Promise<SkillAudit[]> {
  const audits: SkillAudit[] = [];
  for (const skill of skills) {
    audits.push(await auditSkill(project, library, skill));
    await checkpoint({ progress, signal }, { message: "Auditing skills", done: audits.length, total: skills.length });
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

async function assessSkill(
  scanner: SkillScanner,
  skill: SkillFolder,
  tools: Tool[],
  plugin?: PluginFiles,
): Promise<SkillAudit> {
  const { audits, used } = await assessTools(scanner, tools);
  const others: ScannedFile[] = [];
  for (const path of scanner.paths) {
    if (!used.has(path)) others.push(await scanner.file(path));
  }
  if (plugin) others.push(...(await scanner.pluginHooks(plugin)).filter(({ path }) => !used.has(path)));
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
  for (const tool of tools) {
    const files = await scanner.withImports(tool.path);
    for (const file of files) used.set(file.path, file);
    audits.push({ tool, ...assessRun(files), digest: sha256(files.map(({ digest }) => digest).join()) });
  }
  return { audits, used };
}

/** For files that would run. Code that the audit could not read raises the risk. */
function assessRun(files: ScannedFile[]): Assessment {
  const assessment = assess(files);
  const floors = files.flatMap(({ gap }) => gap?.floor ?? []);
  const summary = summarize(assessment.findings, { hasUnreadCode: floors.length > 0 });
  return { ...assessment, summary, risk: highest([assessment.risk, ...floors]) };
}

function assess(files: ScannedFile[]): Assessment {
  const [findings, harms]: [Finding[], Finding[]] = [[], []];
  for (const { path, findings: scanned } of files) {
    for (const [rule, line, evidence, excused] of scanned) {
      const [level, why] = RULES[rule];
      findings.push({ rule, level, file: path, line, why, evidence });
      if (rule in HARM_RULES && !excused) harms.push(findings.at(-1)!);
    }
  }
  return {
    risk: highest(findings.map(({ level }) => level)),
    summary: summarize(findings),
    harms,
    findings,
    unread: files.flatMap(({ path, gap }) => (gap ? [gapIn(path, gap.reason)] : [])),
  };
}

function gapIn(file: string, reason: string): Gap {
  return MEDIA.test(file) && reason !== COMPILED ? { file, reason, media: true } : { file, reason };
}
