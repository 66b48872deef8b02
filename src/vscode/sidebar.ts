import * as vscode from "vscode";
import { hasCode, messageOf } from "../core/system/errors";
import type { Destination, FromPage, ToPage } from "../protocol/messages";
import { htmlFor } from "./page-html";
import type { Session } from "./session";

const VIEW = "skilldeck.sidebar";

/** Granting trust starts a new session while the view stays open, and the editor does not resolve it a second time. */
let openView: vscode.WebviewView | undefined;

/** Loads the sidebar's page, and passes messages between it and the engine, which answers them. */
export function registerSidebar(session: Session): vscode.Disposable {
  const dist = vscode.Uri.joinPath(session.context.extensionUri, "dist");
  let listeners: vscode.Disposable | undefined;
  /** A message that is posted before the page listens is lost, so a destination waits for that. */
  let isReady = false;
  let wanted: Destination | undefined;

  const post = (message: ToPage): void => void openView?.webview.postMessage(message);
  const setVisible = (visible: boolean): Promise<void> => session.engine.setPageVisible(visible).catch(session.warn);

  function attach(view: vscode.WebviewView): void {
    openView = view;
    listeners?.dispose();
    listeners = vscode.Disposable.from(
      view.webview.onDidReceiveMessage(receive),
      view.onDidChangeVisibility(() => setVisible(view.visible)),
    );
    view.onDidDispose(() => {
      [openView, isReady] = [undefined, false];
      void setVisible(false);
    });
    view.webview.options = { enableScripts: true, localResourceRoots: [dist] };
    load();
  }

  /** The page keeps its tab and its texts across a load, and asks for everything else again. */
  function load(): void {
    isReady = false;
    if (openView) openView.webview.html = htmlFor(openView.webview, dist, "sidebar");
  }

  async function receive(message: FromPage): Promise<void> {
    isReady ||= message.kind === "ready";
    deliver();
    const answer = await session.engine.fromPage(message).catch((error: unknown) => {
      if (hasCode(error, "engine-paused")) post({ kind: "libraryFailed", message: messageOf(error) });
      if (message.kind === "action") void session.guard(() => Promise.reject(error));
      return { error: messageOf(error) };
    });
    if (message.kind !== "ready") post({ kind: "answer", ticket: message.ticket, ...answer });
  }

  function deliver(): void {
    if (!isReady || !wanted) return;
    post({ kind: "show", destination: wanted });
    wanted = undefined;
  }

  if (openView) attach(openView);
  return vscode.Disposable.from(
    vscode.window.registerWebviewViewProvider(
      VIEW,
      { resolveWebviewView: attach },
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
    vscode.commands.registerCommand(`${VIEW}.show`, async (destination: Destination) => {
      await vscode.commands.executeCommand(`${VIEW}.focus`);
      wanted = destination;
      deliver();
    }),
    session.onMessageToPage(post),
    session.onDidCrash(load),
    { dispose: () => listeners?.dispose() },
  );
}

export async function showTab(destination: Destination): Promise<void> {
  await vscode.commands.executeCommand(`${VIEW}.show`, destination);
}
