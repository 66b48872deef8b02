import { posix } from "node:path";
import type { Project } from "../project/project";
import { bundledFiles, languageOf } from "../skills/files";
import { openSkill } from "../skills/read";
import type { Skill } from "../skills/skill";
import { maskMachine } from "../system/redact";
import { count } from "../system/text";
import { folderOf, mentionedIn, resolvePlaceholders, syntaxNotes } from "./folder";
import { toolsFor } from "./material";
import { folderLine, skillElement, toolLine } from "./render";

const MAX_LISTED_FILES = 100;
/** From this many files of one type in a folder and below it, one line stands for them all. */
const BULK_FILES = 10;
const PAGE = /\.(?:mdx?|txt)$/i;

/** One skill whole, for a model: its folder, its instructions, the names of its files, and its tools. */
export async function instructionsOf(project: Project, skill: Skill, prefix = ""): Promise<string> {
  const { header, body } = openSkill(skill);
  const instructions = resolvePlaceholders(project, skill, body.replace(/^\n+/, "").trimEnd()) || skill.description;
  const needs = typeof header.compatibility === "string" ? [`Compatibility: ${header.compatibility}`] : [];
  const tools = (await toolsFor(project, await project.library(), skill)).map((tool) =>
    toolLine({ ...tool, name: prefix + tool.name }),
  );
  const element = skillElement(prefix + skill.name, [
    [folderLine(folderOf(project, skill)), ...needs, ...syntaxNotes(instructions)].join("\n"),
    instructions,
    listing("Files, read with read_skill_file:", fileLines(skill, instructions)),
    listing("Tools, run with skill_tools_run:", tools),
  ]);
  return maskMachine(element, project.privateValues());
}

/** The files that the instructions mention come first, so that a long list never loses them. */
function fileLines(skill: Skill, instructions: string): string[] {
  const paths = bundledFiles(skill).map(({ path }) => path);
  const mentioned = new Set(paths.filter(mentionedIn(instructions)));
  const bulks = bulksAmong(paths.filter((path) => !mentioned.has(path)));
  const inBulk = new Set(bulks.flat());
  const single = [...new Set([...mentioned, ...paths])].filter((path) => !inBulk.has(path));
  const entries = [...single.map((path) => [path]), ...bulks];
  const unlisted = entries.slice(MAX_LISTED_FILES).flat().length;
  return [
    ...entries.slice(0, MAX_LISTED_FILES).map((files) => (files.length === 1 ? files[0]! : describeBulk(files))),
    ...(unlisted > 0 ? [`and ${count(unlisted, "other")}`] : []),
  ].map((entry) => `- ${entry}`);
}

/** Groups of many data files, such as schemas or fonts. Pages and code keep their names, by which a model picks one. */
function bulksAmong(paths: string[]): string[][] {
  const groups = new Map<string, string[]>();
  for (const path of paths.filter((file) => file.includes("/") && !PAGE.test(file) && !languageOf(file))) {
    const key = `${path.split("/")[0]}/${posix.extname(path)}`;
    groups.set(key, [...(groups.get(key) ?? []), path]);
  }
  return [...groups.values()].filter(({ length }) => length >= BULK_FILES);
}

function describeBulk(files: string[]): string {
  let folder = posix.dirname(files[0]!);
  while (!files.every((file) => file.startsWith(`${folder}/`))) folder = posix.dirname(folder);
  return `${folder}/ has ${count(files.length, `${posix.extname(files[0]!)} file`.trim())}. Read the folder to list them.`;
}

function listing(heading: string, lines: string[]): string {
  return lines.length > 0 ? [heading, ...lines].join("\n") : "";
}
