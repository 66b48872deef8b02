import * as vscode from "vscode";
import type { Fix } from "../../core/lint/fix";
import type { SavedFileFix } from "../commands/fixes";

/** A change of text goes into the open document, where it can be undone. The others are made on the saved file. */
export function quickFix(
  document: vscode.TextDocument,
  fix: Fix,
  solved: vscode.Diagnostic[],
  code: string,
): vscode.CodeAction {
  const action = new vscode.CodeAction(fix.title, vscode.CodeActionKind.QuickFix);
  action.diagnostics = solved;
  action.isPreferred = true;
  if (fix.kind === "edit") {
    const { line, remove, insert } = fix.edit;
    action.edit = new vscode.WorkspaceEdit();
    action.edit.replace(
      document.uri,
      new vscode.Range(line - 1, 0, line - 1 + remove, 0),
      insert.map((text) => `${text}\n`).join(""),
    );
  } else {
    action.command = {
      title: fix.title,
      command: "skilldeck.fixSavedFile",
      arguments: [{ document, code, fix } satisfies SavedFileFix],
    };
  }
  return action;
}
