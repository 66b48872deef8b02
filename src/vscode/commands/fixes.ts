import { basename, dirname, join } from "node:path";
import * as vscode from "vscode";
import type { Fix } from "../../core/lint/fix";
import { requireConsent } from "../../core/system/caller";
import { count } from "../../core/system/text";
import { openFile } from "../documents";
import { pickProject, pickSkill } from "../pickers";
import type { Session } from "../session";
import { inViewTitle, type PaletteCommand } from "./command";

export interface SavedFileFix {
  document: vscode.TextDocument;
  code: string;
  fix: Fix;
}

export const fixCommands: PaletteCommand[] = [
  {
    id: "fixSkills",
    title: "Fix Skills' Problems…",
    menu: inViewTitle("1_skills@3"),
    operations: ["fixSkills"],
    run: fixSkills,
  },
  { id: "fixSavedFile", title: "Fix the Saved File", hidden: true, run: fixSavedFile },
];

async function fixSkills(session: Session): Promise<void> {
  const title = "Fix Skills";
  const project = await pickProject(session, title);
  const { fixed } = await session.runLong(title, "fixSkills", project, { dryRun: true });
  if (fixed.length === 0) return session.notify("info", "No skill has a problem with a safe fix.");
  await requireConsent(session.caller, {
    title: `Apply ${count(fixed.length, "fix", "fixes")}?`,
    detail: fixed.map(({ skill, title }) => `${skill}: ${title}`).join("\n"),
    action: "Fix",
  });
  const names = [...new Set(fixed.map(({ file }) => dirname(file)))];
  const applied = await session.runLong(title, "fixSkills", project, { names });
  session.notify("info", `Applied ${count(applied.fixed.length, "fix", "fixes")}.`);
}

/** The quick fix for a file's encoding, its name or its folder's name. */
async function fixSavedFile(session: Session, source: unknown): Promise<void> {
  const { document, code, fix } = source as SavedFileFix;
  const { uri } = document;
  const { project, skill } = await pickSkill(session, fix.title, uri);
  // An editor that stayed open would write the old encoding, or the old path, back at its next save.
  if (document.isDirty && !(await document.save())) return;
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  await vscode.window.tabGroups.close(
    tabs.filter(({ input }) => input instanceof vscode.TabInputText && input.uri.path === uri.path),
  );
  const { fixed } = await session.run("fixSkills", project, { names: [skill.path], codes: [code] });
  if (fixed.length > 0) return reopen(pathAfter(fix, uri.fsPath));
  await openFile(uri.fsPath);
  session.notify("warning", "Nothing was changed: the skill is a link or a plugin's, or the new name is taken.");
}

/** VS Code keeps a closed document for some minutes, and would show it again without reading the file. */
async function reopen(file: string): Promise<void> {
  const { document } = await vscode.window.showTextDocument(vscode.Uri.file(file));
  // The command acts on whatever editor is in front, and drops its unsaved edits.
  if (vscode.window.activeTextEditor?.document === document && !document.isDirty) {
    await vscode.commands.executeCommand("workbench.action.files.revert");
  }
}

function pathAfter(fix: Fix, file: string): string {
  if (fix.kind === "rename-file") return join(dirname(file), fix.to);
  return fix.kind === "rename-folder" ? join(dirname(dirname(file)), fix.to, basename(file)) : file;
}
