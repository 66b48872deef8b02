import * as vscode from "vscode";
import type { Question } from "../core/system/caller";
import type { Level } from "../engine/editor";
import type { QuestionHost } from "../protocol/panels";
import { askInPanel, openChange, withoutTexts } from "./panels/panel";

/** A system's own dialog does not scroll, so it holds only what can be read at a glance. */
const DIALOG_LIMITS = { lines: 20, characters: 1500 };

const SHOW = { info: "showInformationMessage", warning: "showWarningMessage", error: "showErrorMessage" } as const;

/** A short question is a dialog. A long one, or one about changed files, is a page, so that nothing is ever cut. */
export async function confirm({ title, action, ...question }: Question): Promise<boolean> {
  const { detail, changes } = question.whole ?? { detail: question.detail, changes: [] };
  const isShort = detail.length <= DIALOG_LIMITS.characters && detail.split("\n").length <= DIALOG_LIMITS.lines;
  if (isShort && changes.length === 0)
    return (await vscode.window.showWarningMessage(title, { modal: true, detail }, action)) === action;
  const agreed = await askInPanel<QuestionHost, boolean>("question", title, (answer) => ({
    load: async () => ({ title, detail, action, changes: changes.map(withoutTexts) }),
    openChange: (file) => openChange(changes[file]!),
    answer,
  }));
  return agreed === true;
}

/** Resolves to the label of the button that was pressed, once the notification has closed. */
export async function showMessage(level: Level, message: string, labels: string[]): Promise<string | undefined> {
  return vscode.window[SHOW[level]](withoutLinks(message), ...labels);
}

/** A notification makes `[text](command:…)` a link that runs the command, and a skill's name can hold one. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}
