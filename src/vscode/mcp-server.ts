import { join } from "node:path";
import * as vscode from "vscode";
import { VERSION } from "../core/system/host";
import { Refresh } from "../engine/refresh";
import { declaredTools } from "./chat-tools";
import { openFolders, type Session } from "./session";

const AFTER_START_MS = 3000;

/** Offers VS Code the MCP server, on the editor's own runtime, so that it needs neither Node nor a config file. */
export function registerMcpServer(session: Session): vscode.Disposable {
  return vscode.lm.registerMcpServerDefinitionProvider("skilldeck", {
    onDidChangeMcpServerDefinitions: (listener) => vscode.workspace.onDidChangeWorkspaceFolders(() => listener()),
    provideMcpServerDefinitions() {
      // The chat has these from the extension already.
      const chatTools = declaredTools(session).map(({ name }) => name);
      const args = [
        join(session.context.extensionPath, "dist", "cli.js"),
        "mcp",
        ...openFolders().flatMap((folder) => ["--root", folder]),
        ...["--without", chatTools.join(",")],
        ...(vscode.workspace.isTrusted ? [] : ["--restricted"]),
      ];
      return [
        new vscode.McpStdioServerDefinition(
          "Skilldeck",
          process.execPath,
          args,
          { ELECTRON_RUN_AS_NODE: "1" },
          VERSION,
        ),
      ];
    },
  });
}

/** An update moves the extension and can move the editor's runtime, and other clients' registrations must follow. */
export function renewOtherClients(session: Session): vscode.Disposable {
  const renewal = new Refresh(session.warn, AFTER_START_MS, async () => {
    if (await session.engine.hasRegistrations())
      await session.run("renewRegistrations", await session.firstProject(), {});
  });
  renewal.soon();
  return renewal;
}
