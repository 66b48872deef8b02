import * as vscode from "vscode";
import { UserError } from "../core/system/errors";
import type { Scope } from "../core/system/host";
import { isInside } from "../core/system/paths";
import type { EngineApi, ProjectRef } from "../engine/api";
import { pickOne } from "./prompts";
import type { Session } from "./session";

type ProjectSkill = Awaited<ReturnType<EngineApi["skillsToPick"]>>[number];

interface Destination {
  project: ProjectRef;
  scope: Scope;
}

/**
 * The skill that a command is for. `source` is what the editor passed to it: an item of the Testing view or a file.
 * With neither it asks, and the skill that is being edited comes first.
 */
export async function pickSkill({ engine }: Session, title: string, source?: unknown): Promise<ProjectSkill> {
  const all = await engine.skillsToPick();
  if (all.length === 0) throw new UserError("no-skills", "There are no skills yet.").suggest("createSkill");
  const owning = (uri: vscode.Uri | undefined): ProjectSkill | undefined =>
    uri && all.find(({ skill }) => isInside(skill.path, uri.fsPath) || isInside(skill.realPath, uri.fsPath));
  const item = source as Partial<vscode.TestItem> | undefined;
  const given = owning(source instanceof vscode.Uri ? source : (item?.parent ?? item)?.uri);
  if (given) return given;

  const edited = owning(vscode.window.activeTextEditor?.document.uri);
  const choices = [...(edited ? [edited] : []), ...all.filter((other) => other !== edited)].map((value) => ({
    label: value.skill.name,
    description: value.skill.state,
    detail: value.skill.summary,
    value,
  }));
  return pickOne(title, "Search by name or description", choices);
}

/** Asks only in a window that has several. */
export async function pickProject({ engine }: Session, title: string): Promise<ProjectRef> {
  const projects = await engine.projects();
  if (projects.length === 1) return projects[0]!;
  const choices = projects.map((project) => ({
    label: project.name,
    description: project.folder,
    value: project,
  }));
  return pickOne(title, "Which folder?", choices);
}

/** The skills folder of one of the open projects, or the global one. */
export async function pickDestination({ engine }: Session, title: string, question: string): Promise<Destination> {
  const open = await engine.projects();
  const global: Destination = { project: open[0]!, scope: "global" };
  const projects = open.filter(({ isHome }) => !isHome);
  if (projects.length === 0) return global;
  return pickOne<Destination>(title, question, [
    ...projects.map((project) => ({
      label: "$(folder) Workspace",
      description: `${project.name}/.agents/skills`,
      detail: "For this project, and for everyone who clones it",
      value: { project, scope: "workspace" as const },
    })),
    { label: "$(home) Global", description: "~/.agents/skills", detail: "For all of your projects", value: global },
  ]);
}
