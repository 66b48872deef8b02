/** The open pages of test reports. A skill has at most one, which follows its runs. */
import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import type { ProjectRef } from "../../engine/api";
import type { Session } from "../session";

interface OpenReport {
  panel: vscode.WebviewPanel;
  project: ProjectRef;
}

/** By the skill's folder. */
const open = new Map<string, OpenReport>();

export async function showReport(
  session: Session,
  project: ProjectRef,
  { name, path }: { name: string; path: string },
): Promise<void> {
  const html = await pageOf(session, project, path);
  let panel = open.get(path)?.panel;
  if (!panel) {
    // The page holds a model's output, so it gets no scripts and no files.
    panel = vscode.window.createWebviewPanel("skilldeck.report", `Tests: ${name}`, vscode.ViewColumn.Active, {
      localResourceRoots: [],
    });
    panel.onDidDispose(() => open.delete(path));
    open.set(path, { panel, project });
  }
  panel.webview.html = html;
  panel.reveal();
}

/** Brings the report of the skill in `folder` up to date, if it is open. */
export async function renewReport(session: Session, folder: string): Promise<void> {
  const report = open.get(folder);
  if (!report) return;
  const html = await pageOf(session, report.project, folder);
  if (open.get(folder) === report) report.panel.webview.html = html;
}

async function pageOf(session: Session, project: ProjectRef, skill: string): Promise<string> {
  return readFile((await session.run("reportEvals", project, { skill })).file, "utf8");
}
