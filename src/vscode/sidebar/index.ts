import * as vscode from "vscode";
import { parseInput } from "../../operations/operation";
import { actions, type Destination, destination } from "../../protocol/messages";
import type { Session } from "../session";
import { Page } from "./page";

const VIEW = "skilldeck.sidebar";

/** The context menu of a row. Each command gets the row's id from the page. */
const ROW_COMMANDS: Record<string, (page: Page, input: { skill: string }) => unknown> = {
  "skilldeck.row.open": (page, row) => page.handle("openSkill", row),
  "skilldeck.row.reveal": (page, row) => page.handle("revealSkill", row),
  "skilldeck.row.enableEverywhere": (page, { skill }) =>
    page.handle("switchSkills", { skills: [skill], enabled: true, everywhere: true }),
  "skilldeck.row.disableEverywhere": (page, { skill }) =>
    page.handle("switchSkills", { skills: [skill], enabled: false, everywhere: true }),
  "skilldeck.row.delete": (page, row) => page.handle("deleteSkill", row),
};

/** Granting trust starts a new session while the view stays open, and the editor does not resolve it a second time. */
let openView: vscode.WebviewView | undefined;

export function registerSidebar(session: Session): vscode.Disposable {
  let page: Page | undefined;
  let wanted: Destination | undefined;

  function attach(view: vscode.WebviewView): void {
    page?.dispose();
    openView = view;
    const attached = (page = new Page(session, view));
    view.onDidDispose(() => {
      attached.dispose();
      page = openView = undefined;
    });
    deliver();
  }

  function deliver(): void {
    if (!page || !wanted) return;
    page.show(wanted);
    wanted = undefined;
  }

  if (openView) attach(openView);
  return vscode.Disposable.from(
    vscode.window.registerWebviewViewProvider(
      VIEW,
      { resolveWebviewView: attach },
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
    vscode.commands.registerCommand(`${VIEW}.show`, async (argument: unknown) => {
      wanted = parseInput(destination, argument);
      await vscode.commands.executeCommand(`${VIEW}.focus`);
      deliver();
    }),
    ...Object.entries(ROW_COMMANDS).map(([command, run]) =>
      vscode.commands.registerCommand(command, (row: unknown) =>
        session.guard(() => page && run(page, parseInput(actions.openSkill, row))),
      ),
    ),
    { dispose: () => page?.dispose() },
  );
}
