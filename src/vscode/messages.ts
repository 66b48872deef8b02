import * as vscode from "vscode";
import type { Question } from "../core/system/caller";
import { formatNumber } from "../core/system/text";
import { showText } from "./documents";

/** A system's own dialog does not scroll, so a long text is cut there, and can be read whole in an editor. */
const FIRST_LINES = 24;
const LAST_LINES = 6;
const GLANCE_LINES = 20;
const REVIEW = "Review in an Editor";

const SHOW = {
  info: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};

export async function confirm({ title, detail, action }: Question): Promise<boolean> {
  const lines = detail.split("\n");
  const hidden = lines.length - FIRST_LINES - LAST_LINES;
  const shown =
    hidden > 1 ? lines.toSpliced(FIRST_LINES, hidden, `[${formatNumber(hidden)} more lines]`).join("\n") : detail;
  const buttons = lines.length > GLANCE_LINES ? [action, REVIEW] : [action];
  const answer = await vscode.window.showWarningMessage(title, { modal: true, detail: shown }, ...buttons);
  if (answer !== REVIEW) return answer === action;
  await showText("Review.diff", detail);
  // A modal dialog would keep the person from scrolling.
  return (await vscode.window.showQuickPick([action, "Cancel"], { title, ignoreFocusOut: true })) === action;
}

/** Shows a notification, with a button for each of `actions`, and does not wait for it to close. */
export function notify(level: keyof typeof SHOW, message: string, actions: Record<string, () => unknown> = {}): void {
  void SHOW[level](withoutLinks(message), ...Object.keys(actions)).then((chosen) => chosen && actions[chosen]!());
}

/** A notification makes `[text](command:…)` a link that runs the command, and a skill's name can hold one. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}
