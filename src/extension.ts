import * as vscode from "vscode";
import { registerChatTools } from "./vscode/chat-tools";
import { registerCommands } from "./vscode/commands/all";
import { registerDoctor } from "./vscode/doctor/view";
import { registerDocuments } from "./vscode/documents";
import { registerMcpServer, renewOtherClients } from "./vscode/mcp-server";
import * as nextSteps from "./vscode/next-steps";
import { registerPanels } from "./vscode/panels/panel";
import { registerProblems } from "./vscode/problems";
import { Session } from "./vscode/session";
import { registerSidebar } from "./vscode/sidebar";
import { registerTesting } from "./vscode/testing";

const FEATURES: ((session: Session) => vscode.Disposable)[] = [
  registerDocuments,
  registerPanels,
  registerSidebar,
  registerCommands,
  registerChatTools,
  registerMcpServer,
  registerProblems,
  registerDoctor,
  registerTesting,
  renewOtherClients,
];

let running: { session: Session; features: vscode.Disposable } | undefined;
let ending: Promise<unknown> = Promise.resolve();

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Skilldeck", { log: true });

  function restart(): void {
    void deactivate();
    if (!vscode.workspace.getConfiguration("skilldeck").get<boolean>("enabled")) return;
    const session = new Session(context, log, nextSteps);
    running = { session, features: vscode.Disposable.from(...FEATURES.map((register) => register(session))) };
  }

  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("skilldeck.enabled") && restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    log,
  );
  restart();
}

/** The editor waits for this when the window closes, so that running scripts are ended and recorded. */
export function deactivate(): Promise<unknown> {
  ending = Promise.all([ending, running?.session.end()]);
  running?.features.dispose();
  running = undefined;
  return ending;
}
