import * as vscode from "vscode";
import { Refresh } from "../../engine/refresh";
import type { Session } from "../session";
import { type Choice, type Report, type Row, rowsOf } from "./rows";

export const DOCTOR_VIEW = "skilldeck.doctor";
/** package.json shows the view only while this is set, so that it takes no room from the sidebar until it is wanted. */
const IS_OPEN = "skilldeck.doctorIsOpen";
const SETTLE_MS = 1000;

let current: DoctorView | undefined;

export function registerDoctor(session: Session): vscode.Disposable {
  return (current = new DoctorView(session));
}

/** Commands are registered together with the view, so it exists whenever one of them runs. */
export function doctorView(): DoctorView {
  return current!;
}

/** Doctor's findings as a tree. While it is in sight, it checks again whenever something may have changed. */
class DoctorView {
  private rows: Row[] = [];
  /** The files that the findings lead to. */
  private files = new Set<string>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly view: vscode.TreeView<Row>;
  private readonly refresh: Refresh;
  private readonly parts: vscode.Disposable;

  constructor(private readonly session: Session) {
    this.view = vscode.window.createTreeView<Row>(DOCTOR_VIEW, {
      treeDataProvider: {
        onDidChangeTreeData: this.changed.event,
        getTreeItem: (row) => row,
        getChildren: (row) => (row ? row.children : this.rows),
      },
    });
    const showFailure = (message: string): string => (this.view.message = `Doctor could not finish. ${message}`);
    this.refresh = new Refresh(showFailure, SETTLE_MS, () => this.check());
    const checkIfVisible = (): unknown => this.view.visible && this.refresh.soon();
    this.parts = vscode.Disposable.from(
      this.refresh,
      this.changed,
      this.view,
      this.view.onDidChangeVisibility(({ visible }) => visible && this.refresh.now()),
      session.onDidChange(checkIfVisible),
      // The engine does not watch the clients' settings or the ledger, which a finding may lead the user to edit.
      vscode.workspace.onDidSaveTextDocument(({ uri }) => this.files.has(uri.fsPath) && checkIfVisible()),
    );
  }

  async open(): Promise<void> {
    const wasVisible = this.view.visible;
    await vscode.commands.executeCommand("setContext", IS_OPEN, true);
    await vscode.commands.executeCommand(`${DOCTOR_VIEW}.focus`);
    // Coming into sight starts a check by itself.
    if (wasVisible) await this.refresh.now();
  }

  async close(): Promise<void> {
    await vscode.commands.executeCommand("setContext", IS_OPEN, false);
  }

  async choose({ run, isStep }: Choice): Promise<void> {
    try {
      await run();
    } finally {
      if (isStep) void this.refresh.now();
    }
  }

  dispose(): void {
    this.parts.dispose();
  }

  private async check(): Promise<void> {
    const { session, view } = this;
    if (this.rows.length === 0) view.message = "Checking your skills and clients…";
    const reports: Report[] = [];
    await vscode.window.withProgress({ location: { viewId: DOCTOR_VIEW } }, async () => {
      for (const project of await session.engine.projects())
        reports.push({ project, ...(await session.run("runDoctor", project, { all: true })) });
    });
    const checks = reports.flatMap((report) => report.checks);
    const files = checks.flatMap(({ findings }) => findings.flatMap(({ file }) => file ?? []));
    this.files = new Set(files.map((file) => vscode.Uri.file(file).fsPath));
    this.rows = await rowsOf(session, reports);
    // With several folders, the row of each has its summary.
    view.message = reports.length === 1 ? reports[0]!.summary : undefined;
    this.changed.fire();
  }
}
