import * as vscode from "vscode";
import { registerChatTools } from "./vscode/chat-tools";
import { registerCommands } from "./vscode/commands/register";
import { registerDocuments } from "./vscode/documents";
import { registerMcpServer, renewOtherClients } from "./vscode/mcp-server";
import { registerProblems } from "./vscode/problems";
import { Session } from "./vscode/session";
import { registerSidebar } from "./vscode/sidebar";
import { registerTesting } from "./vscode/testing";

const FEATURES: ((session: Session) => vscode.Disposable)[] = [
  registerDocuments,
  registerSidebar,
  registerCommands,
  registerChatTools,
  registerMcpServer,
  registerProblems,
  registerTesting,
  renewOtherClients,
];

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Skilldeck", { log: true });
  let running: vscode.Disposable | undefined;

  function restart(): void {
    running?.dispose();
    running = undefined;
    if (!vscode.workspace.getConfiguration("skilldeck").get<boolean>("enabled")) return;
    const session = new Session(context, log);
    running = vscode.Disposable.from(...FEATURES.map((register) => register(session)), session);
  }

  context.subscriptions.push(
    { dispose: () => running?.dispose() },
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("skilldeck.enabled") && restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    log,
  );
  restart();
}
