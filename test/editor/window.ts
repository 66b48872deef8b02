import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import * as vscode from "vscode";
import { Project } from "../../src/core/project/project";
import { checkout } from "../support/sandbox";

export const home = homedir();
export const folder = vscode.workspace.workspaceFolders[0].uri.fsPath;

/** The window's project as another process sees it, such as the CLI. */
export function outsideProject() {
  const host = { home, env: process.env, platform: process.platform, installFolder: checkout, now: () => new Date() };
  return new Project(host, folder);
}

export function write(files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

export async function callTool(name, input) {
  const { content } = await vscode.lm.invokeTool(name, { input, toolInvocationToken: undefined });
  return content.map(({ value }) => value).join("");
}

export function toolNames() {
  return vscode.lm.tools.map(({ name }) => name);
}
