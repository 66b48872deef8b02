import * as vscode from "vscode";
import { Refresh } from "../refresh";
import type { Session } from "../session";

const SUITE_FILES = "**/{evals,triggers,eval_set,eval_queries}.json";
const SETTLE_MS = 500;

/** Skills' suites in the Testing view. Nothing is read until the editor asks for the tests. */
export function registerTesting(session: Session): vscode.Disposable {
  const controller = vscode.tests.createTestController("skilldeck", "Skills");
  const refresh = new Refresh(session, SETTLE_MS, async () => (await import("./tree")).showSuites(session, controller));
  let following: vscode.Disposable | undefined;

  controller.resolveHandler = controller.refreshHandler = () => {
    following ??= onSuitesChanged(session, () => refresh.soon());
    return refresh.now();
  };

  function addProfile(label: string, withModel: boolean): void {
    const handler = (request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> =>
      session.guard(async () => {
        const model = withModel
          ? await (await import("../models/choose")).chooseModel(session, "Test Skills")
          : undefined;
        await refresh.now();
        await (await import("./run")).runTests(session, controller, { request, token, model });
      });
    controller.createRunProfile(label, vscode.TestRunProfileKind.Run, handler, !withModel);
  }
  addProfile("With the router", false);
  addProfile("With a model", true);

  return vscode.Disposable.from(refresh, { dispose: () => following?.dispose() }, controller);
}

function onSuitesChanged({ workspace }: Session, listener: () => void): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(SUITE_FILES);
  return vscode.Disposable.from(
    watcher,
    watcher.onDidCreate(listener),
    watcher.onDidChange(listener),
    watcher.onDidDelete(listener),
    // A global skill's suite lies outside what the editor watches.
    vscode.workspace.onDidSaveTextDocument(
      (saved) => vscode.languages.match({ pattern: SUITE_FILES }, saved) && listener(),
    ),
    { dispose: workspace.onChange(listener) },
  );
}
