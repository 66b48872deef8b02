import * as vscode from "vscode";
import type { Question } from "../core/system/caller";

const SHOW = {
  info: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};

export async function confirm({ title, detail, action }: Question): Promise<boolean> {
  return (await vscode.window.showWarningMessage(title, { modal: true, detail }, action)) === action;
}

/** Shows a notification, with a button for each of `actions`, and does not wait for it to close. */
export function notify(level: keyof typeof SHOW, message: string, actions: Record<string, () => unknown> = {}): void {
  void SHOW[level](withoutLinks(message), ...Object.keys(actions)).then((chosen) => chosen && actions[chosen]!());
}

/** A notification makes `[text](command:…)` a link that runs the command, and a skill's name can hold one. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}
