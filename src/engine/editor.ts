import type { Workspace } from "../core/project/workspace";
import type { Caller, Question } from "../core/system/caller";
import type { NextStep } from "../core/system/next-step";
import type { ToPage } from "../protocol/messages";
import type { ProjectRef } from "./project-ref";

export type Level = "info" | "warning" | "error";

/** A notification's buttons: what each does, by its label. */
export type Buttons = Record<string, () => unknown>;

/** What the engine can ask of the editor. When the user dismisses a question, it throws a "cancelled" UserError. */
export interface Editor {
  /** Skills, switches, config or the list of projects have changed. */
  changed(): Promise<void>;
  postToPage(message: ToPage): Promise<void>;
  logWarning(message: string): Promise<void>;
  confirm(question: Question): Promise<boolean>;
  /** Resolves only when the notification closes, so do not wait for it. */
  notify(level: Level, message: string, buttons?: Buttons): Promise<void>;
  /** Shows a notification with a button for each of `steps`, which are about `project`. */
  notifyWithSteps(level: Level, message: string, steps: NextStep[], project: ProjectRef): Promise<void>;
  withProgress<T>(title: string, work: (caller: Caller) => Promise<T>): Promise<T>;
  pickOne<T>(
    title: string,
    question: string,
    choices: { label: string; description?: string; detail?: string; value: T }[],
  ): Promise<T>;
  /** While `validateInput` returns a message, the box shows it and stays open with its text. */
  askText(options: {
    title: string;
    prompt: string;
    value?: string;
    validateInput?(text: string): Promise<string | undefined>;
  }): Promise<string>;
  askWhereToSave(title: string, suggested: string): Promise<string>;
  runCommand(command: string, source?: object): Promise<void>;
  openFile(file: string, line?: number): Promise<void>;
  /** If `file` has unsaved edits, changes it in its editor and returns the new text. */
  editUnsaved(file: string, change: (text: string) => Promise<string>): Promise<string | undefined>;
  revealPath(path: string): Promise<void>;
  showText(name: string, text: string): Promise<void>;
  showDiff(title: string, file: string, before: string, after: string): Promise<void>;
  sendToChat(text: string): Promise<void>;
  copy(text: string): Promise<void>;
  /** Adds to the output of one tool, which `title` names. With `reveal`, it also brings that output into view. */
  writeOutput(title: string, text: string, reveal?: boolean): Promise<void>;
}

/** What all code in the engine shares. */
export interface EngineSession {
  workspace: Workspace;
  editor: Editor;
  /** The person at the editor, for quick work: questions are modal dialogs, and nothing shows progress. */
  caller: Caller;
}

/** What the worker is started with. */
export interface EngineOptions {
  home: string;
  installFolder: string;
  folders: string[];
  restricted: boolean;
}
