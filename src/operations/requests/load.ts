/** How a model loads a skill and reads its files. Chat, MCP and Skilldeck's own conversations all use these. */
import { posix } from "node:path";
import * as z from "zod";
import { catalogOf } from "../../core/compose/catalog";
import { findIn } from "../../core/compose/find";
import { meantPath } from "../../core/compose/folder";
import { instructionsOf } from "../../core/compose/instructions";
import { offeredSkill } from "../../core/compose/offered";
import { nameList, namesWithin } from "../../core/compose/quoting";
import { NO_MATCH, RUNNERS_UP } from "../../core/compose/render";
import { PAGE_LENGTH, pageOf } from "../../core/compose/pages";
import { NO_PREFIX, type PrefixOf } from "../../core/project/folder-names";
import type { Project } from "../../core/project/project";
import { bundledFiles, readBundledText } from "../../core/skills/files";
import type { Skill } from "../../core/skills/skill";
import { maskMachine, redact } from "../../core/system/redact";
import { paragraphs } from "../../core/system/text";
import { defineOperation } from "../operation";

const MAX_SELECTED = 3;
const MAX_RUNNERS_UP = 4;
const MAX_NAMES_BYTES = 400;

export const offset = z.int().nonnegative().optional().describe("Where to go on. Each page ends with the next offset.");

export interface Loaded {
  /** The skill whose instructions `text` holds, if it holds any. */
  skill?: string;
  text: string;
}

export const loadSkill = defineOperation({
  name: "loadSkill",
  description: "Load the instructions of one of the user's installed skills",
  input: z.object({
    name: z.string().optional().describe("The skill's exact name."),
    request: z
      .string()
      .optional()
      .describe("Instead of `name`: the task, to load the skill that matches its words best."),
    offset,
  }),
  changes: false,
  run: (project, input): Promise<Loaded> => load(project, input, NO_PREFIX),
});

/** `loadSkill`, for a project that is one of several open folders. */
export async function load(
  project: Project,
  { name, request, offset = 0 }: { name?: string; request?: string; offset?: number },
  prefixOf: PrefixOf,
): Promise<Loaded> {
  const library = await project.library();
  const pageOfSkill = async (skill: Skill, remarks = ""): Promise<Loaded> => {
    const prefix = prefixOf(skill.name);
    const room = PAGE_LENGTH - `\n\n${remarks}`.length;
    const instructions = await instructionsOf(project, skill, prefix);
    const page = pageOf(instructions, offset, "use_skill", { name: prefix + skill.name }, room);
    return { skill: skill.name, text: paragraphs([page, remarks]) };
  };
  if (name?.trim()) return pageOfSkill(offeredSkill(library, name));
  if (!request?.trim()) return { text: catalogOf(library.offered, (text) => redact(text, project.privateValues())) };

  const { selected, note } = await library.route(request, { top: MAX_SELECTED });
  const [first, ...later] = selected.map(({ skill }) => skill);
  if (!first) {
    const nearest = await findIn([library], request, project.privateValues(), [prefixOf]);
    return { text: paragraphs([NO_MATCH, nearest.text]) };
  }
  const { skills } = await library.rank(request, { limit: selected.length + MAX_RUNNERS_UP });
  const others = skills.filter((skill) => skill !== first && !later.includes(skill));
  const remarks = paragraphs([
    later.length > 0 && `The request also needs: ${listOf(later, prefixOf)}. Load each when you get to it.`,
    others.length > 0 && `${RUNNERS_UP} ${listOf(others, prefixOf)}`,
    note,
  ]);
  return pageOfSkill(first, remarks);
}

export const readSkillFile = defineOperation({
  name: "readSkillFile",
  description: "Read one text file that a skill bundles, such as a reference page or a script",
  input: z.object({
    name: z.string().describe("The skill's name."),
    path: z.string().describe("The path as the skill's instructions give it, such as references/api.md."),
    offset,
  }),
  changes: false,
  run: (project, input): Promise<{ text: string }> => readFile(project, input, NO_PREFIX),
});

/** `readSkillFile`, for a project that is one of several open folders. A folder's path gives the files in it. */
export async function readFile(
  project: Project,
  { name, path: typed, offset = 0 }: { name: string; path: string; offset?: number },
  prefixOf: PrefixOf,
): Promise<{ text: string }> {
  const skill = offeredSkill(await project.library(), name);
  const path = meantPath(project, skill, typed);
  const folder = posix.normalize(`${path || "."}/`).replace(/^\.\/$/, "");
  const inside = bundledFiles(skill).flatMap((file) => (file.path.startsWith(folder) ? file.path : []));
  const text = maskMachine(inside.join("\n") || readBundledText(skill, path), project.privateValues());
  return { text: pageOf(text, offset, "read_skill_file", { name: prefixOf(skill.name) + skill.name, path }) };
}

function listOf(skills: Skill[], prefixOf: PrefixOf): string {
  const names = skills.map(({ name }) => prefixOf(name) + name);
  return nameList(namesWithin(names, MAX_NAMES_BYTES));
}
