import type { Project } from "../project";
import { bundledFiles } from "../skills/files";
import { openSkill } from "../skills/read";
import type { Skill } from "../skills/skill";
import { maskMachine } from "../system/redact";
import { count } from "../system/text";
import { toolsFor } from "./material";
import { skillElement, toolLine } from "./render";

const MAX_NAMED = 100;

/** One skill whole, for a model: its instructions, the names of its files, and its tools. */
export async function instructionsOf(project: Project, skill: Skill): Promise<string> {
  const files = bundledFiles(skill).map(({ path }) => `- ${path}`);
  const tools = (await toolsFor(project, await project.library(), skill)).map(toolLine);
  const element = skillElement(skill.name, [
    openSkill(skill).body.trim() || skill.description,
    listing("Files, read with read_skill_file:", files),
    listing("Tools, run with skill_tools_run:", tools),
  ]);
  return maskMachine(element, project.privateValues());
}

function listing(heading: string, lines: string[]): string {
  const rest = lines.length > MAX_NAMED ? [`- and ${count(lines.length - MAX_NAMED, "other")}`] : [];
  return lines.length > 0 ? [heading, ...lines.slice(0, MAX_NAMED), ...rest].join("\n") : "";
}
