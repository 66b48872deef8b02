import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { messageOf } from "../../core/system/errors";
import { Watcher } from "../../core/system/watcher";
import { parseInput } from "../../operations/operation";
import {
  type Action,
  actions,
  type Destination,
  fromPage,
  queries,
  type Query,
  type ToPage,
} from "../../protocol/messages";
import { Refresh } from "../refresh";
import type { Session } from "../session";
import { loadHandlers } from "./handlers";
import { Ids, Places } from "./ids";
import type { Sidebar } from "./sidebar";
import { SkillList } from "./skill-list";

const SETTLE_MS = 100;
const INPUTS = { ...queries, ...actions };

/** The host's end of the sidebar's page: it loads the page, answers it, and tells it of changes. */
export class Page implements Sidebar, vscode.Disposable {
  readonly places = new Places();
  readonly subjects: Sidebar["subjects"] = new Ids();
  readonly catalogs: Sidebar["catalogs"] = new Ids();
  readonly list: SkillList;
  readonly watcher: Watcher;
  private readonly subscriptions: vscode.Disposable;
  /** A message that is posted before the page listens is lost. */
  private readonly ready: Promise<void>;
  private markReady!: () => void;
  private disposed = false;

  constructor(
    readonly session: Session,
    private readonly view: vscode.WebviewView,
  ) {
    this.ready = new Promise((resolve) => (this.markReady = resolve));
    this.list = new SkillList(session.workspace, this.places, (message) => this.post(message));
    const refresh = new Refresh(session, SETTLE_MS, () => this.refresh());
    this.watcher = new Watcher(() => refresh.soon());
    this.subscriptions = vscode.Disposable.from(
      refresh,
      view.webview.onDidReceiveMessage((message) => session.guard(() => this.receive(message))),
      view.onDidChangeVisibility(() => refresh.now()),
      { dispose: session.workspace.onChange(() => void refresh.now()) },
    );
    const dist = vscode.Uri.joinPath(session.context.extensionUri, "dist");
    view.webview.options = { enableScripts: true, localResourceRoots: [dist] };
    view.webview.html = htmlFor(view.webview, dist);
  }

  show(destination: Destination): void {
    void this.ready.then(() => this.post({ kind: "show", destination }));
  }

  /** Checks `input`, and does what `name` stands for. */
  async handle(name: Query | Action, input: unknown): Promise<unknown> {
    return (await loadHandlers())[name](this, parseInput(INPUTS[name], input) as never);
  }

  dispose(): void {
    this.disposed = true;
    this.watcher.close();
    this.subscriptions.dispose();
  }

  private async refresh(): Promise<void> {
    await this.ready;
    if (!this.view.visible) return;
    await this.list.update();
    this.post({ kind: "stale" });
  }

  private async receive(raw: unknown): Promise<void> {
    const message = parseInput(fromPage, raw);
    if (message.kind === "ready") {
      this.markReady();
      return this.list.resend();
    }
    const { kind, ticket, name, input } = message;
    if (kind === "action") {
      await this.session.guard(() => this.handle(name, input));
      this.post({ kind: "answer", ticket });
      // A client's switch that was refused has changed nothing on disk, and must still spring back.
      if (name === "switchInClient") this.post({ kind: "stale" });
      return;
    }
    const outcome = await this.handle(name, input).then(
      (value) => ({ value }),
      (error: unknown) => ({ error: messageOf(error) }),
    );
    this.post({ kind: "answer", ticket, ...outcome });
  }

  private post(message: ToPage): void {
    if (!this.disposed) void this.view.webview.postMessage(message);
  }
}

function htmlFor(webview: vscode.Webview, dist: vscode.Uri): string {
  const nonce = randomUUID();
  const address = (file: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, file)).toString();
  const own = webview.cspSource;
  const policy = `default-src 'none'; style-src ${own} 'nonce-${nonce}'; font-src ${own}; script-src 'nonce-${nonce}'`;
  // The toolkit adds a style element of its own, and takes the nonce for it from the csp-nonce tag.
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta property="csp-nonce" content="${nonce}">
    <title>Skilldeck</title>
    <link rel="stylesheet" href="${address("webview.css")}">
  </head>
  <body><script nonce="${nonce}" src="${address("webview.js")}"></script></body>
</html>`;
}
