import { join } from "node:path";
import * as vscode from "vscode";
import { VERSION } from "../core/system/host";
import { declaredTools } from "./chat-tools";
import { openFolders, type Session } from "./session";

/** Offers VS Code the MCP server, on the editor's own runtime, so that it needs neither Node nor a config file. */
export function registerMcpServer(session: Session): vscode.Disposable {
  return vscode.lm.registerMcpServerDefinitionProvider("skilldeck", {
    onDidChangeMcpServerDefinitions: (listener) => vscode.workspace.onDidChangeWorkspaceFolders(() => listener()),
    provideMcpServerDefinitions() {
      const args = [
        join(session.context.extensionPath, "dist", "cli.js"),
        "mcp",
        ...openFolders().flatMap((folder) => ["--root", folder]),
        // The chat has these from the extension already.
        ...["--without", declaredTools(session).map(({ name }) => name).join(",")],
        ...(vscode.workspace.isTrusted ? [] : ["--restricted"]),
      ];
      return [new vscode.McpStdioServerDefinition("Skilldeck", process.execPath, args, { ELECTRON_RUN_AS_NODE: "1" }, VERSION)];
    },
  });
}
