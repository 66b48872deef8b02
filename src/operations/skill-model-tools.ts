import * as z from "zod";
import { catalogOf } from "../core/compose/catalog";
import { instructionsOf } from "../core/compose/instructions";
import { paragraphs } from "../core/compose/render";
import { type Library, unknownSkill } from "../core/library";
import type { Project } from "../core/project";
import { readBundledText } from "../core/skills/files";
import type { Skill } from "../core/skills/skill";
import { UserError } from "../core/system/errors";
import { maskMachine, redact } from "../core/system/redact";
import type { Workspace } from "../core/workspace";
import { composeRequest } from "./compose";
import { defineTool } from "./model-tool";

const PAGE_LENGTH = 100_000;
const IN_THEIR_LANGUAGE = "Restate the request in the language that the skills are written in, usually English.";

export const useSkillTool = defineTool({
  name: "use_skill",
  title: "Use a Skill",
  description:
    "Load the instructions of one of the user's installed skills. Call it before a task that a skill may cover. " +
    "Give `name` if you know the skill, or `request` to have the right one found. With neither, it lists the skills. " +
    IN_THEIR_LANGUAGE,
  input: z.object({
    name: z.string().optional().describe("The skill's exact name."),
    request: z.string().optional().describe("The task, in a sentence or two."),
  }),
  readOnly: true,
  async run(workspace, { name, request }) {
    if (name?.trim()) return instructionsOf(...(await offeredSkill(workspace, name)));
    if (!request?.trim()) return catalogFor(workspace);
    const project = await workspace.projectFor(request);
    const { selected, nearest, note } = await (await project.library()).route(request, { top: 3 });
    const [first, ...later] = selected.map(({ skill }) => skill);
    if (!first) {
      const hint = nearest.length > 0 && `The nearest: ${nearest.map(({ skill }) => skill.name).join(", ")}.`;
      return paragraphs(["No skill matches this request. Say so, and ask the user how to go on.", hint, note]);
    }
    const rest =
      later.length > 0 &&
      `The request also needs: ${later.map(({ name }) => name).join(", ")}. Load each when you get to it.`;
    return paragraphs([await instructionsOf(project, first), rest, note]);
  },
});

export const readSkillFileTool = defineTool({
  name: "read_skill_file",
  title: "Read a Skill's File",
  description: "Read one text file that a skill bundles, such as a reference page or a script. use_skill lists them.",
  input: z.object({
    name: z.string().describe("The skill's name."),
    path: z.string().describe("Relative to the skill's folder, such as references/api.md."),
    offset: z.int().nonnegative().optional().describe("Where to go on in a long file, in characters."),
  }),
  readOnly: true,
  async run(workspace, { name, path, offset = 0 }) {
    const [project, skill] = await offeredSkill(workspace, name);
    const text = maskMachine(readBundledText(skill, path), project.privateValues());
    const end = offset + PAGE_LENGTH;
    return text.slice(offset, end) + (end < text.length ? `\n[The file goes on. Call again with offset ${end}.]` : "");
  },
});

export const composeInput = z.object({
  request: z.string().optional().describe("The task, in a sentence or two."),
  idea: z.string().optional().describe("Another name for `request`."),
  top: z.number().optional().describe("The most skills to select, from 1 to 12."),
  maxChars: z.number().optional().describe("The bound on the whole answer, from 2,000 up. The default is 9,000."),
  enabledSets: z.array(z.string()).optional().describe("Choose only among the members of these sets."),
  excludeSkills: z.array(z.string()).optional().describe("Never choose these skills."),
});

export const composeTool = defineTool({
  name: "compose",
  title: "Compose Skills",
  description:
    "Find the skills that a task needs and get just the parts of their instructions that bear on it, in order and " +
    "within a size bound. Prefer it to use_skill when the task has several steps or the context is tight. " +
    IN_THEIR_LANGUAGE,
  input: composeInput,
  readOnly: true,
  async run(workspace, { idea, request = idea ?? "", ...options }, caller) {
    return (await composeRequest(await workspace.projectFor(request), { request, ...options, format: "json" }, caller))
      .text;
  },
});

/** The names and descriptions of every skill that the workspace offers, within a budget. */
export async function catalogFor(workspace: Workspace): Promise<string> {
  const privateValues = workspace.first.privateValues();
  return catalogOf(await workspace.offered(), (text) => redact(text, privateValues));
}

async function offeredSkill(workspace: Workspace, typed: string): Promise<[Project, Skill]> {
  const name = typed.trim().replace(/^[/$]/, "");
  const project = await workspace.projectWith(name);
  const library = await project.library();
  const skill = library.get(name);
  if (!skill)
    throw unknownSkill(
      name,
      library.offered.filter(({ onlyWhenNamed }) => !onlyWhenNamed),
    );
  if (!library.offers(name)) throw new UserError("not-offered", whyNotOffered(library, skill));
  return [project, skill];
}

function whyNotOffered(library: Library, skill: Skill): string {
  if (!skill.enabled) return `The skill "${skill.name}" is disabled. Only the user can turn it on again.`;
  if (library.available.includes(skill)) return `The config excludes the skill "${skill.name}".`;
  return `The skill "${skill.name}" cannot be read: ${skill.problems[0]?.message}`;
}
