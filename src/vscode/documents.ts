import { basename } from "node:path";
import * as vscode from "vscode";

const SCHEME = "skilldeck";
const STATUS_MS = 3000;

/** The text of each open report and diff side, by its URI. */
const contents = new Map<string, string>();
let changes: vscode.EventEmitter<vscode.Uri>;
/** Each tool has an output of its own, so that two runs never mix. */
const outputs = new Map<string, vscode.OutputChannel>();
let made = 0;

/** Serves the read-only documents that the functions below show. */
export function registerDocuments(): vscode.Disposable {
  changes = new vscode.EventEmitter();
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changes.event,
      provideTextDocumentContent: (uri) =>
        contents.get(uri.toString()) ?? "This report has expired. Run its command again.",
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => contents.delete(uri.toString())),
  );
}

/** `line` is 1-based. */
export async function openFile(file: string, line?: number): Promise<void> {
  const selection = line === undefined ? undefined : new vscode.Range(line - 1, 0, line - 1, 0);
  await vscode.commands.executeCommand("vscode.open", vscode.Uri.file(file), { selection });
}

/** In the Explorer where the window has the path, and otherwise in the system's file manager. */
export async function revealPath(path: string): Promise<void> {
  const uri = vscode.Uri.file(path);
  if (vscode.workspace.getWorkspaceFolder(uri)) await vscode.commands.executeCommand("revealInExplorer", uri);
  else if (!vscode.env.remoteName) await vscode.commands.executeCommand("revealFileInOS", uri);
  else await vscode.commands.executeCommand("vscode.openFolder", uri, { forceNewWindow: true });
}

/** Shows `text` in a read-only editor. The extension of `name` chooses its language. Returns a way to add more. */
export async function showText(name: string, text: string): Promise<(more: string) => void> {
  const uri = readOnlyDocument(name, text);
  await vscode.window.showTextDocument(uri, { preview: false });
  return (more) => {
    if (!contents.has(uri.toString())) return;
    contents.set(uri.toString(), (text += more));
    changes.fire(uri);
  };
}

export async function previewFile(file: string): Promise<void> {
  await vscode.commands.executeCommand("markdown.showPreview", vscode.Uri.file(file));
}

/** Shows rendered Markdown, so escape whatever came from a skill. */
export async function showReport(title: string, markdown: string): Promise<void> {
  await vscode.commands.executeCommand("markdown.showPreview", readOnlyDocument(`${title}.md`, markdown));
}

/** The extension of `file` chooses the language. */
export async function showDiff(title: string, file: string, before: string, after: string): Promise<void> {
  const sides = [before, after].map((text) => readOnlyDocument(basename(file), text));
  await vscode.commands.executeCommand("vscode.diff", ...sides, title);
}

/** Puts `text` in the chat's input, for the person to send. */
export async function sendToChat(text: string): Promise<void> {
  await vscode.commands.executeCommand("workbench.action.chat.open", { query: text, isPartialQuery: true });
}

export async function copy(text: string): Promise<void> {
  await vscode.env.clipboard.writeText(text);
  vscode.window.setStatusBarMessage("$(check) Copied", STATUS_MS);
}

export async function writeOutput(title: string, text: string, reveal = false): Promise<void> {
  const output = outputs.get(title) ?? vscode.window.createOutputChannel(`Skilldeck: ${title}`);
  outputs.set(title, output);
  output.append(text);
  if (reveal) output.show(true);
}

function readOnlyDocument(name: string, text: string): vscode.Uri {
  const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query: String(++made) });
  contents.set(uri.toString(), text);
  return uri;
}
