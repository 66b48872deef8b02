/** Questions for the person. Escape throws a "cancelled" UserError, so that a flow of several reads straight down. */
import * as vscode from "vscode";
import { UserError } from "../core/system/errors";

export interface Choice<T> extends vscode.QuickPickItem {
  value: T;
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

export async function askWhereToSave(
  title: string,
  suggested: string,
  filters?: Record<string, string[]>,
): Promise<string> {
  return answered(await vscode.window.showSaveDialog({ title, defaultUri: vscode.Uri.file(suggested), filters }))
    .fsPath;
}

export function selectedText(): string {
  const editor = vscode.window.activeTextEditor;
  return editor?.document.getText(editor.selection).trim() ?? "";
}

export function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw cancelled();
  return answer;
}

/** Ends a command quietly. */
export function cancelled(): UserError {
  return new UserError("cancelled", "Cancelled.");
}
