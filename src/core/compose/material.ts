import { basename } from "node:path";
import type { Project } from "../project";
import type { Match } from "../routing/ranking";
import { terms } from "../routing/terms";
import { type BundledFile, bundledFiles, readBundledText } from "../skills/files";
import { openSkill } from "../skills/read";
import type { Skill } from "../skills/skill";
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
  body: Excerpt;
  references: Excerpt[];
  /** Those whose names fit the request first. */
  files: BundledFile[];
  tools: PayloadTool[];
}

export async function gather(
  project: Project,
  match: Match,
  request: string,
  clean: (text: string) => string,
): Promise<Material> {
  const { skill } = match;
  const { body, bodyLine } = openSkill(skill);
  const blankLines = /^\n*/.exec(body)![0].length;
  const files = byFit(
    request,
    bundledFiles(skill).filter(({ path }) => !NOT_FOR_THE_TASK.test(path) && clean(path) === path),
  );
  const tools = await toolsFor(project, skill);
  return {
    match,
    description: clean(skill.description),
    body: { path: "SKILL.md", line: bodyLine + blankLines, text: clean(body.slice(blankLines).trimEnd()) },
    references: readReferences(skill, files).map((reference) => ({ ...reference, text: clean(reference.text) })),
    files,
    tools: tools.map((tool) => ({ ...tool, description: tool.description && clean(tool.description) })),
  };
}

export async function toolsFor(_project: Project, _skill: Skill): Promise<PayloadTool[]> {
  return [];
}

function byFit(request: string, files: BundledFile[]): BundledFile[] {
  const wanted = new Set(terms(request));
  return files
    .map((file) => ({
      file,
      fit: terms(basename(file.path).replace(/\.\w+$/, "")).filter((term) => wanted.has(term)).length,
    }))
    .sort((left, right) => right.fit - left.fit)
    .map(({ file }) => file);
}

function readReferences(skill: Skill, files: BundledFile[]): Excerpt[] {
  let room = MAX_REFERENCES_BYTES;
  return files.flatMap(({ path, bytes }) => {
    if (!PROSE.test(path) || bytes > Math.min(room, MAX_REFERENCE_BYTES)) return [];
    room -= bytes;
    try {
      return { path, line: 1, text: readBundledText(skill, path) };
    } catch {
      // The file stays in the list, and read_skill_file gives the reason to whoever asks for it.
      return [];
    }
  });
}
