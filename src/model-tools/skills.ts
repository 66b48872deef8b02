import * as z from "zod";
import { catalogOf } from "../core/compose/catalog";
import { findIn, withoutRepeats, withPrefixes } from "../core/compose/find";
import { plainName, skillCalled } from "../core/compose/offered";
import { PAGE_LENGTH } from "../core/compose/pages";
import { loadedBy } from "../core/compose/payload";
import { prefixesIn, splitPrefix } from "../core/project/folder-names";
import type { Project } from "../core/project/project";
import type { Workspace } from "../core/project/workspace";
import { redact } from "../core/system/redact";
import { countLoads } from "../core/usage/activity";
import { composeRequest } from "../operations/requests/compose";
import { findSkills } from "../operations/requests/find";
import { load, loadSkill, readFile, readSkillFile } from "../operations/requests/load";
import { defineTool } from "./tool";

const IN_THEIR_LANGUAGE = "Restate the request in the language that the skills are written in, usually English.";

export const findSkillsTool = defineTool({
  name: "find_skills",
  title: "Find Skills",
  description:
    "Find which of the user's installed skills could help with a task, including skills that your own list leaves " +
    "out. Call it before you start a task. It describes the closest five and names others; you choose, and load " +
    `what fits by name with use_skill. ${IN_THEIR_LANGUAGE}`,
  input: findSkills.input,
  readOnly: true,
  async run({ projects, first }, { request }) {
    const libraries = await Promise.all(projects.map((project) => project.library()));
    const prefixes = await Promise.all(projects.map((project) => prefixesIn(projects, project)));
    return (await findIn(libraries, request, first.privateValues(), prefixes)).text;
  },
});

export const useSkillTool = defineTool({
  name: "use_skill",
  title: "Use a Skill",
  description:
    `${loadSkill.description}, whole, with the names of its files and scripts. Give the \`name\` of a skill that ` +
    "find_skills showed or that the user named. With no argument, it lists the skills.",
  input: loadSkill.input,
  readOnly: true,
  async run(workspace, input, caller) {
    const { name, request } = input;
    if (!name?.trim() && !request?.trim()) return catalogFor(workspace);
    const { project, ...named } = name?.trim()
      ? await locateSkill(workspace, name)
      : { project: await workspace.projectFor(request!) };
    const { skill, text } = await load(project, { ...input, ...named }, await prefixesIn(workspace.projects, project));
    if (skill && !input.offset) countLoads(workspace.host, caller.surface, [skill]);
    return text;
  },
});

export const readSkillFileTool = defineTool({
  name: "read_skill_file",
  title: "Read a Skill's File",
  description: `${readSkillFile.description}. use_skill lists them.`,
  input: readSkillFile.input,
  readOnly: true,
  async run(workspace, input) {
    const { project, name } = await locateSkill(workspace, input.name);
    return (await readFile(project, { ...input, name }, await prefixesIn(workspace.projects, project))).text;
  },
});

export const composeInput = composeRequest.input.pick({ top: true, enabledSets: true, excludeSkills: true }).extend({
  request: z.string().optional().describe(composeRequest.input.shape.request.description!),
  // A longer payload would be cut by the client, and no longer be JSON. It says how to get what it leaves out.
  maxChars: z
    .number()
    .transform((bound) => Math.min(bound, PAGE_LENGTH))
    .optional()
    .describe(
      "The most characters in the answer, up to 30,000. The default is 9,000. Under 2,000, it only names skills.",
    ),
  idea: z.string().optional().describe("Another name for `request`."),
});

export const composeTool = defineTool({
  name: "compose",
  title: "Compose Skills",
  description:
    "Get the instructions of the skills that match a task's words, in the order of the work and within a size bound. " +
    "It cuts long skills, and lists what it left out. Use it when the context is tight; otherwise call find_skills " +
    "and use_skill, which let you choose and give each skill whole. " +
    IN_THEIR_LANGUAGE,
  input: composeInput,
  readOnly: true,
  async run(workspace, { idea, request = idea ?? "", ...options }, caller) {
    const project = await workspace.projectFor(request);
    const prefixOf = await prefixesIn(workspace.projects, project);
    const { payload, text } = await composeRequest.run(
      project,
      { request, ...options, prefixOf, format: "json" },
      caller,
    );
    countLoads(workspace.host, caller.surface, loadedBy(payload));
    return text;
  },
});

/** The names and descriptions of every skill that the workspace offers, within a budget. */
export async function catalogFor(workspace: Workspace): Promise<string> {
  const { projects, first } = workspace;
  const privateValues = first.privateValues();
  const offered = await Promise.all(
    projects.map(async (project) =>
      withPrefixes((await project.library()).offered, await prefixesIn(projects, project)),
    ),
  );
  return catalogOf(withoutRepeats(offered.flat()), (text) => redact(text, privateValues));
}

/** The folder that a skill's name starts with, or else the first that has the skill, and the skill's name there. */
export async function locateSkill(workspace: Workspace, typed: string): Promise<{ project: Project; name: string }> {
  const { project, name } = splitPrefix(workspace.projects, plainName(typed));
  const libraries = await Promise.all((project ? [project] : workspace.projects).map((each) => each.library()));
  const known = libraries.some((library) => library.get(name))
    ? name
    : (libraries.map((library) => skillCalled(library, name)).find(Boolean)?.name ?? name);
  return { project: project ?? (await workspace.projectWith(known)), name: known };
}
