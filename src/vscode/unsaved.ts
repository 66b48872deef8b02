// The core reads files from disk. These functions keep it from reading past, or writing over, what is only in an editor.
import * as vscode from "vscode";
import { UserError } from "../core/system/errors";
import { isInside, realPath } from "../core/system/paths";

/** Saves each edited document that is, or lies inside, one of `paths`. */
export async function saveEdits(paths: readonly string[]): Promise<void> {
  for (const document of unsavedIn(paths)) {
    // The editor starts a save of its own when tests are run, which cancels this one. Saving again waits for that save.
    const isSaved = (await document.save()) || (await document.save()) || !document.isDirty;
    if (!isSaved) throw new UserError("unsaved", `${document.fileName} has changes that could not be saved.`);
  }
}

/** If `file` has unsaved edits, changes it in its editor and returns the new text. Otherwise it does nothing. */
export async function editUnsaved(
  file: string,
  change: (text: string) => Promise<string>,
): Promise<string | undefined> {
  const [document] = unsavedIn([file]);
  if (!document) return undefined;
  const { version } = document;
  const text = await change(document.getText());
  if (document.version !== version) return editUnsaved(file, change);
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, document.validateRange(new vscode.Range(0, 0, document.lineCount, 0)), text);
  if (!(await vscode.workspace.applyEdit(edit))) throw new UserError("unsaved", `${file} could not be edited.`);
  return text;
}

function unsavedIn(paths: readonly string[]): vscode.TextDocument[] {
  const places = paths.map(realPath);
  return vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) =>
      isDirty && uri.scheme === "file" && places.some((path) => isInside(path, realPath(uri.fsPath))),
  );
}
