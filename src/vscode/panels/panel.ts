/** Opens a page in the editor area, and connects it to its functions. */
import { createBirpc } from "birpc";
import * as vscode from "vscode";
import type { FileChange } from "../../core/system/caller";
import { messageOf } from "../../core/system/errors";
import { plainLine } from "../../core/system/markdown";
import type { Asynchronous, ChangedFile, PanelName, PanelPage } from "../../protocol/panels";
import { showDiff, showText } from "../documents";
import { htmlFor } from "../page-html";

const openPanels = new Set<vscode.WebviewPanel>();
let extensionUri: vscode.Uri;

/** Switching Skilldeck off closes its pages, which answers their questions with a no. */
export function registerPanels({ context }: { context: vscode.ExtensionContext }): vscode.Disposable {
  extensionUri = context.extensionUri;
  return { dispose: () => openPanels.forEach((panel) => void panel.dispose()) };
}

export function openPanel<Host>(
  name: PanelName,
  title: string,
  functions: Asynchronous<Host>,
): { panel: vscode.WebviewPanel; markStale(): void } {
  const dist = vscode.Uri.joinPath(extensionUri, "dist");
  const panel = vscode.window.createWebviewPanel(`skilldeck.${name}`, plainLine(title), vscode.ViewColumn.Active, {
    enableScripts: true,
    enableForms: false,
    enableFindWidget: true,
    // The person's choices must survive a look at a diff, which opens in a tab in front of this one.
    retainContextWhenHidden: true,
    localResourceRoots: [dist],
  });
  const { webview } = panel;
  panel.iconPath = vscode.Uri.joinPath(extensionUri, "media", "icon.png");
  const page = createBirpc<PanelPage, object>(functions, {
    post: (message) => void (openPanels.has(panel) && webview.postMessage(message)),
    on: (listener) => void webview.onDidReceiveMessage(listener),
    // Messages travel as JSON, in which an Error would be an empty object.
    serialize: (message) => (message.e ? { ...message, e: messageOf(message.e) } : message),
    eventNames: ["stale"],
  });
  openPanels.add(panel);
  panel.onDidDispose(() => openPanels.delete(panel));
  webview.html = htmlFor(webview, dist, name);
  return { panel, markStale: () => void page.stale() };
}

/** Shows a page until it gives an answer. Closing it gives none. */
export function askInPanel<Host, Answer>(
  name: PanelName,
  title: string,
  functionsFor: (answer: (value: Answer) => Promise<void>) => Asynchronous<Host>,
): Promise<Answer | undefined> {
  return new Promise((resolve) => {
    const functions = functionsFor(async (value) => {
      resolve(value);
      panel.dispose();
    });
    const { panel } = openPanel<Host>(name, title, functions);
    panel.onDidDispose(() => resolve(undefined));
  });
}

export function withoutTexts({ path, change, before, after }: FileChange): ChangedFile {
  return { path, change, canOpen: before !== null && after !== null };
}

/** A new file has nothing to be compared with, so it is shown as it is. */
export async function openChange({ path, change, before, after }: FileChange): Promise<void> {
  if (before === null || after === null) return;
  if (change === "added") await showText(plainLine(path), after);
  else await showDiff(`${plainLine(path)} (${change})`, path, before, after);
}
