import * as vscode from "vscode";
import type { Project } from "../core/project";
import type { Skill } from "../core/skills/skill";
import { UserError } from "../core/system/errors";
import { isInside } from "../core/system/paths";
import { oneLine, shorten } from "../core/system/text";
import { pickOne } from "./prompts";
import type { Session } from "./session";

export interface ProjectSkill {
  project: Project;
  skill: Skill;
}

/**
 * The skill that a command is for. `source` is what the editor passed to it: an item of the Testing view or a file.
 * With neither it asks, and the skill that is being edited comes first.
 */
export async function pickSkill({ workspace }: Session, title: string, source?: unknown): Promise<ProjectSkill> {
  const found = new Map<string, ProjectSkill>();
  for (const project of workspace.projects) {
    for (const skill of (await project.library()).skills)
      if (!found.has(skill.file)) found.set(skill.file, { project, skill });
  }
  const all = [...found.values()];
  if (all.length === 0) throw new UserError("no-skills", 'There are no skills yet. Run "Skilldeck: New Skill".');
  const owning = (uri: vscode.Uri | undefined): ProjectSkill | undefined =>
    uri && all.find(({ skill }) => isInside(skill.path, uri.fsPath) || isInside(skill.realPath, uri.fsPath));
  const item = source as Partial<vscode.TestItem> | undefined;
  const given = owning(source instanceof vscode.Uri ? source : (item?.parent ?? item)?.uri);
  if (given) return given;

  const edited = owning(vscode.window.activeTextEditor?.document.uri);
  const choices = [...(edited ? [edited] : []), ...all.filter((other) => other !== edited)].map((value) => ({
    label: value.skill.name,
    description: stateOf(value.skill),
    detail: shorten(oneLine(value.skill.description), 200),
    value,
  }));
  return pickOne(title, "Search by name or description", choices);
}

function stateOf({ scope, enabled, shadowedBy }: Skill): string {
  return [scope, !enabled && "off", shadowedBy && "shadowed"].filter(Boolean).join(", ");
}
