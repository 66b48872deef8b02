import { existsSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { launcherFile } from "../core/clients/launcher";
import { VERSION } from "../core/system/host";
import { declaredTools } from "./chat-tools";
import { Refresh } from "./refresh";
import { openFolders, type Session } from "./session";

const AFTER_START_MS = 3000;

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
        ...[
          "--without",
          declaredTools(session)
            .map(({ name }) => name)
            .join(","),
        ],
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
  const renewal = new Refresh(session, AFTER_START_MS, async () => {
    if (!existsSync(launcherFile(session.workspace.host))) return;
    const { renewRegistrations } = await import("../operations/mcp-registration");
    await renewRegistrations(session.workspace.first, {}, session.caller);
  });
  renewal.soon();
  return renewal;
}
