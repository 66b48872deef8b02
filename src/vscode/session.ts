import { homedir } from "node:os";
import * as vscode from "vscode";
import type { Caller } from "../core/system/caller";
import { messageOf, UserError } from "../core/system/errors";
import type { Host } from "../core/system/host";
import type { Progress } from "../core/system/progress";
import { formatNumber } from "../core/system/text";
import { Workspace } from "../core/workspace";
import { equivalentsOf } from "./equivalents";
import { confirm, notify, withoutLinks } from "./messages";

/** What every feature of the extension shares. It is made anew when the master switch or workspace trust changes. */
export class Session implements vscode.Disposable {
  readonly workspace: Workspace;
  /** The person at the editor, for quick work: questions are modal dialogs, and nothing shows progress. */
  readonly caller: Caller = { surface: "editor", confirm };
  private readonly ended = new AbortController();
  private readonly folderListener: vscode.Disposable;

  constructor(
    readonly context: vscode.ExtensionContext,
    readonly log: vscode.LogOutputChannel,
  ) {
    const host: Host = {
      home: homedir(),
      env: process.env,
      platform: process.platform,
      installFolder: context.extensionPath,
      now: () => new Date(),
    };
    this.workspace = new Workspace(host, openFolders(), { watch: true, restricted: !vscode.workspace.isTrusted });
    this.folderListener = vscode.workspace.onDidChangeWorkspaceFolders(() => this.workspace.setFolders(openFolders()));
  }

  /** Runs long work under a notification that shows its progress and can cancel it. */
  async withProgress<T>(title: string, work: (caller: Caller) => Promise<T>): Promise<T> {
    const options = { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
    return vscode.window.withProgress(options, async (bar, token) => {
      const signal = this.signalFor(token);
      try {
        return await work({ ...this.caller, signal, progress: progressOn(bar) });
      } catch (error) {
        throw signal.aborted ? new vscode.CancellationError() : error;
      }
    });
  }

  /** Aborts when `token` is cancelled, or when Skilldeck is switched off. */
  signalFor(token: vscode.CancellationToken): AbortSignal {
    const cancelled = new AbortController();
    if (token.isCancellationRequested) cancelled.abort();
    token.onCancellationRequested(() => cancelled.abort());
    return AbortSignal.any([cancelled.signal, this.ended.signal]);
  }

  /** Runs what the person asked for, and tells them if it fails. Their own "no" is not a failure. Never throws. */
  async guard<T>(work: () => T | PromiseLike<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (wasCancelled(error)) return undefined;
      this.log.error(error instanceof Error && !(error instanceof UserError) ? error : messageOf(error));
      const buttons = error instanceof UserError ? nextSteps(error) : { "Show Log": () => this.log.show() };
      notify("error", messageOf(error), buttons);
      return undefined;
    }
  }

  dispose(): void {
    this.ended.abort();
    this.folderListener.dispose();
    this.workspace.dispose();
  }
}

/** The window's folders that are on disk. */
export function openFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? [])
    .filter(({ uri }) => uri.scheme === "file")
    .map(({ uri }) => uri.fsPath);
}

function nextSteps({ message }: UserError): Record<string, () => unknown> {
  return Object.fromEntries(
    equivalentsOf(message).map(({ command, title }) => [title, () => vscode.commands.executeCommand(command)]),
  );
}

function wasCancelled(error: unknown): boolean {
  return (
    error instanceof vscode.CancellationError ||
    (error instanceof UserError && ["declined", "cancelled"].includes(error.code))
  );
}

function progressOn(bar: vscode.Progress<{ message: string; increment?: number }>): Progress {
  let shown = 0;
  return ({ message: text, done = 0, total }) => {
    const message = withoutLinks(text);
    if (!total) return bar.report({ message });
    const percent = Math.floor((100 * done) / total);
    if (percent === shown && done > 0) return;
    bar.report({ message: `${message} ${formatNumber(done)}/${formatNumber(total)}`, increment: percent - shown });
    shown = percent;
  };
}
