import { basename } from "node:path";
import type { Library } from "../project/library";
import type { Project } from "../project/project";
import type { Match } from "../routing/ranking";
import { terms } from "../routing/terms";
import { type BundledFile, bundledFiles, readBundledText } from "../skills/files";
import { openSkill } from "../skills/read";
import type { Skill } from "../skills/skill";
import { quietly } from "../system/errors";
import { policyOf, verdictOn } from "../tools/policy";
import { toolsOf } from "../tools/tool";
import { folderOf, mentionedIn, resolvePlaceholders, syntaxNotes } from "./folder";
import type { Excerpt, PayloadTool } from "./payload";

const MAX_REFERENCE_BYTES = 200_000;
/** Read for one skill and one request. Files whose names fit the request come first. */
const MAX_REFERENCES_BYTES = 400_000;
const PROSE = /\.(?:md|mdx|txt)$/i;
const NOT_FOR_THE_TASK =
  /(?:^|\/)(?:\.|(?:evals?|tests?|fixtures)\/|(?:licen[cs]e|notice|changelog|evals|requirements)[\w-]*\.\w+$)/i;

/** All that a payload could say of one selected skill, already redacted. */
export interface Material {
  match: Match;
  description: string;
  folder: string;
  body: Excerpt;
  /** What the clients' syntax in the body means. */
  notes: string[];
  /** The text of the other files that the body refers to. */
  references: Excerpt[];
  /** Like the tools: first those that the instructions mention, and those whose names fit the request. */
  files: BundledFile[];
  tools: PayloadTool[];
}

export async function gather(
  project: Project,
  library: Library,
  match: Match,
  request: string,
  clean: (text: string) => string,
): Promise<Material> {
  const { skill } = match;
  const { body: written, bodyLine } = openSkill(skill);
  const body = resolvePlaceholders(project, skill, written);
  const isMentioned = mentionedIn(body);
  const blankLines = /^\n*/.exec(body)![0].length;
  const files = byFit(
    request,
    body,
    bundledFiles(skill).filter(({ path }) => !NOT_FOR_THE_TASK.test(path) && clean(path) === path),
  );
  const tools = byFit(request, body, await toolsFor(project, library, skill));
  const denied = new Set(toolsOf(skill, library).map(({ path }) => path));
  for (const { path } of tools) denied.delete(path);
  return {
    match,
    description: clean(skill.description),
    body: { path: "SKILL.md", line: bodyLine + blankLines, text: clean(body.slice(blankLines).trimEnd()) },
    folder: clean(folderOf(project, skill)),
    notes: syntaxNotes(body),
    references: readReferences(
      skill,
      files.filter(({ path }) => isMentioned(path)),
    ).map((reference) => ({ ...reference, text: clean(reference.text) })),
    files: files.filter(({ path }) => !denied.has(path)),
    tools: tools.map((tool) => ({ ...tool, description: tool.description && clean(tool.description) })),
  };
}

/** The skill's tools that policy allows, each with its risk. */
export async function toolsFor(project: Project, library: Library, skill: Skill): Promise<PayloadTool[]> {
  if (toolsOf(skill, library).length === 0) return [];
  const { auditTools } = await import("../audit/audit");
  const policy = policyOf(library.config, project.options);
  return (await auditTools(project, library, skill))
    .filter(({ tool }) => !tool.isTest && verdictOn(policy, tool).allowed)
    .map(({ tool: { name, path, language, argsSchema, description }, risk }) => ({
      name,
      path,
      language,
      argsSchema: argsSchema && true,
      description: description === basename(path) ? undefined : description,
      risk,
    }));
}

function byFit<File extends { path: string }>(request: string, body: string, files: File[]): File[] {
  const wanted = new Set(terms(request));
  const lowerBody = body.toLowerCase();
  const fitOf = ({ path }: File): number =>
    terms(basename(path).replace(/\.\w+$/, "")).filter((term) => wanted.has(term)).length +
    (lowerBody.includes(basename(path).toLowerCase()) ? 1.5 : 0);
  return files
    .map((file) => ({ file, fit: fitOf(file) }))
    .sort((left, right) => right.fit - left.fit)
    .map(({ file }) => file);
}

function readReferences(skill: Skill, files: BundledFile[]): Excerpt[] {
  let room = MAX_REFERENCES_BYTES;
  return files.flatMap(({ path, bytes }) => {
    if (!PROSE.test(path) || bytes > Math.min(room, MAX_REFERENCE_BYTES)) return [];
    room -= bytes;
    // A file that cannot be read stays in the list, and read_skill_file gives the reason to whoever asks for it.
    return quietly(() => ({ path, line: 1, text: readBundledText(skill, path) })) ?? [];
  });
}
