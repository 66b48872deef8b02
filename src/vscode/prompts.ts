/** Questions for the person. Escape throws a CancellationError, so that a flow of several reads straight down. */
import * as vscode from "vscode";
import type { Project } from "../core/project";
import type { Scope } from "../core/skills/skill";
import type { Session } from "./session";

export interface Choice<T> extends vscode.QuickPickItem {
  value: T;
}

export interface Destination {
  project: Project;
  scope: Scope;
}

export async function pickOne<T>(title: string, placeHolder: string, choices: Choice<T>[]): Promise<T> {
  const options = { title, placeHolder, matchOnDescription: true, matchOnDetail: true, ignoreFocusOut: true };
  return answered(await vscode.window.showQuickPick(choices, options)).value;
}

export async function pickSome<T>(title: string, placeHolder: string, choices: Choice<T>[]): Promise<T[]> {
  const picked = await vscode.window.showQuickPick(choices, {
    title,
    placeHolder,
    canPickMany: true,
    ignoreFocusOut: true,
  });
  return answered(picked?.length ? picked : undefined).map(({ value }) => value);
}

export async function askText(options: vscode.InputBoxOptions): Promise<string> {
  return answered(await vscode.window.showInputBox({ ignoreFocusOut: true, ...options })).trim();
}

export async function askFolder(title: string): Promise<string> {
  return answered(await vscode.window.showOpenDialog({ title, canSelectFiles: false, canSelectFolders: true }))[0]!
    .fsPath;
}

export async function askFile(title: string, filters: Record<string, string[]>): Promise<string> {
  return answered(await vscode.window.showOpenDialog({ title, filters }))[0]!.fsPath;
}

/** Asks only in a window that has several. */
export async function pickProject({ workspace }: Session, title: string): Promise<Project> {
  if (workspace.projects.length === 1) return workspace.first;
  const choices = workspace.projects.map((project) => ({
    label: project.name,
    description: project.folder,
    value: project,
  }));
  return pickOne(title, "Which folder?", choices);
}

/** The skills folder of one of the open projects, or the global one. */
export async function pickDestination({ workspace }: Session, title: string, question: string): Promise<Destination> {
  const global: Destination = { project: workspace.first, scope: "global" };
  const projects = workspace.projects.filter(({ isHome }) => !isHome);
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

export function selectedText(): string {
  const editor = vscode.window.activeTextEditor;
  return editor?.document.getText(editor.selection).trim() ?? "";
}

export function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}
