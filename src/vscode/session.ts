import { homedir } from "node:os";
import * as vscode from "vscode";
import type { Caller } from "../core/system/caller";
import { messageOf, UserError } from "../core/system/errors";
import type { NextStep } from "../core/system/next-step";
import type { Progress, ProgressReport } from "../core/system/progress";
import { formatNumber } from "../core/system/text";
import type { OperationName, Operations, ProjectRef } from "../engine/api";
import { EngineClient } from "../engine/client";
import type { Buttons, Editor, Level } from "../engine/editor";
import type { InputOf, ResultOf } from "../operations/operation";
import type { ToPage } from "../protocol/messages";
import { copy, openFile, revealPath, sendToChat, showDiff, showText, writeOutput } from "./documents";
import { confirm, showMessage, withoutLinks } from "./messages";
import { askText, askWhereToSave, cancelled, pickOne } from "./prompts";
import { editUnsaved } from "./unsaved";

/** VS Code shows only three notifications in quick succession, so the progress of quick work would hide its result. */
const PROGRESS_DELAY_MS = 500;

export type Input<Name extends OperationName> = InputOf<Operations[Name]>;
export type Result<Name extends OperationName> = ResultOf<Operations[Name]>;

/** Next steps lead to commands, which use the session, so it is given them instead of importing them. */
interface NextSteps extends Required<Pick<Caller, "howToTake">> {
  buttonsFor(session: Session, steps: NextStep[], project?: ProjectRef): Promise<Buttons>;
}

/** What every feature of the extension shares. It is made anew when the master switch or workspace trust changes. */
export class Session {
  /** The person at the editor, for quick work: questions are modal dialogs, and nothing shows progress. */
  readonly caller: Caller = { surface: "editor", confirm, howToTake: (step) => this.steps.howToTake(step) };
  readonly engine: EngineClient["api"];
  private readonly client: EngineClient;
  private readonly ended = new AbortController();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly crashed = new vscode.EventEmitter<void>();
  private readonly toPage = new vscode.EventEmitter<ToPage>();
  private readonly folderListener: vscode.Disposable;
  readonly onDidChange = this.changed.event;
  readonly onDidCrash = this.crashed.event;
  readonly onMessageToPage = this.toPage.event;

  constructor(
    readonly context: vscode.ExtensionContext,
    readonly log: vscode.LogOutputChannel,
    private readonly steps: NextSteps,
  ) {
    const fixed = { home: homedir(), installFolder: context.extensionPath, restricted: !vscode.workspace.isTrusted };
    this.client = new EngineClient(
      () => ({ ...fixed, folders: openFolders() }),
      this.editor(),
      (cause) => {
        log.error("The engine crashed:", cause);
        this.crashed.fire();
        this.changed.fire();
      },
    );
    this.engine = this.client.api;
    this.folderListener = vscode.workspace.onDidChangeWorkspaceFolders(() =>
      this.guard(() => this.engine.setFolders(openFolders())),
    );
  }

  /** Runs an operation in the engine. */
  run<Name extends OperationName>(
    name: Name,
    project: ProjectRef,
    input: Input<Name>,
    caller = this.caller,
  ): Promise<Result<Name>> {
    return this.engine.run(name, project, input, caller) as Promise<Result<Name>>;
  }

  /** Like `run`, under a notification that shows its progress and can cancel it. */
  runLong<Name extends OperationName>(
    title: string,
    name: Name,
    project: ProjectRef,
    input: Input<Name>,
  ): Promise<Result<Name>> {
    return this.withProgress(title, (caller) => this.run(name, project, input, caller));
  }

  /** For work that is the same in every project. */
  async firstProject(): Promise<ProjectRef> {
    return (await this.engine.projects())[0]!;
  }

  /** Shows a notification, and does not wait for it to close. */
  readonly notify = (...message: Parameters<Editor["notify"]>): void => void this.showAndWait(...message);

  readonly warn = (message: string): void => this.log.warn(message);

  buttonsFor(steps: NextStep[], project?: ProjectRef): Promise<Buttons> {
    return this.steps.buttonsFor(this, steps, project);
  }

  /** Shows a notification with a button for each of `steps`. */
  readonly notifyWithSteps: Editor["notifyWithSteps"] = async (level, message, steps, project) =>
    this.notify(level, message, await this.buttonsFor(steps, project));

  /** Runs long work under a notification that shows its progress and can cancel it. */
  async withProgress<T>(title: string, work: (caller: Caller) => Promise<T>): Promise<T> {
    const options = { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
    const cancellation = new vscode.CancellationTokenSource();
    const signal = this.signalFor(cancellation.token);
    let latest: ProgressReport | undefined;
    let show: Progress | undefined;
    const progress: Progress = (report) => {
      latest = report;
      show?.(report);
    };
    let timer: NodeJS.Timeout | undefined;
    function showSoon(): void {
      timer = setTimeout(() => {
        void vscode.window.withProgress(options, async (bar, token) => {
          token.onCancellationRequested(() => cancellation.cancel());
          show = progressOn(bar);
          if (latest) show(latest);
          await Promise.allSettled([working]);
        });
      }, PROGRESS_DELAY_MS);
    }
    // The time in which a question waits for its answer is not slow work.
    const ask: typeof confirm = (question) => {
      clearTimeout(timer);
      return confirm(question).finally(() => show ?? showSoon());
    };
    showSoon();
    const working = (async () => work({ ...this.caller, confirm: ask, signal, progress }))();
    try {
      return await working;
    } catch (error) {
      throw signal.aborted ? cancelled() : error;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Aborts when `token` is cancelled, or when Skilldeck is switched off. */
  signalFor(token: vscode.CancellationToken): AbortSignal {
    const controller = new AbortController();
    if (token.isCancellationRequested) controller.abort();
    token.onCancellationRequested(() => controller.abort());
    return AbortSignal.any([controller.signal, this.ended.signal]);
  }

  /** Runs what the person asked for, and tells them if it fails. Their own "no" is not a failure. Never throws. */
  async guard<T>(work: () => T | PromiseLike<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (wasCancelled(error)) return undefined;
      this.log.error(error instanceof Error && !(error instanceof UserError) ? error : messageOf(error));
      const buttons =
        error instanceof UserError ? await this.buttonsFor(error.nextSteps) : { "Show Log": () => this.log.show() };
      this.notify("error", messageOf(error), buttons);
      return undefined;
    }
  }

  /** Cancels all work, and resolves once running scripts have been ended and recorded. */
  end(): Promise<void> {
    this.ended.abort();
    this.folderListener.dispose();
    return this.client.stop();
  }

  private async showAndWait(level: Level, message: string, buttons: Buttons = {}): Promise<void> {
    const pressed = await showMessage(level, message, Object.keys(buttons));
    if (pressed) await this.guard(buttons[pressed]!);
  }

  private editor(): Editor {
    return {
      ...{ confirm, pickOne, askText, askWhereToSave, openFile, revealPath, showDiff, sendToChat, copy, writeOutput },
      editUnsaved,
      changed: async () => this.changed.fire(),
      postToPage: async (message) => this.toPage.fire(message),
      logWarning: async (message) => this.warn(message),
      notify: (...message) => this.showAndWait(...message),
      notifyWithSteps: this.notifyWithSteps,
      withProgress: (title, work) => this.withProgress(title, work),
      runCommand: async (command, source) => void (await vscode.commands.executeCommand(command, source)),
      showText: async (name, text) => void (await showText(name, text)),
    };
  }
}

/** The window's folders that are on disk. */
export function openFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? [])
    .filter(({ uri }) => uri.scheme === "file")
    .map(({ uri }) => uri.fsPath);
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
