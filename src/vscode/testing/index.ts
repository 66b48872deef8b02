import * as vscode from "vscode";
import { Refresh } from "../../engine/refresh";
import { chooseModel } from "../models/choose";
import type { Session } from "../session";
import { saveEdits } from "../unsaved";
import { runTests, type Runner } from "./run";
import { shownSuites, showSuites } from "./tree";

const SUITE_FILES = "**/{evals.json,trigger*.json,eval_set.json,eval_queries.json,evals/*.json}";
const SETTLE_MS = 500;

/** Skills' suites in the Testing view. Nothing is read until the editor asks for the tests. */
export function registerTesting(session: Session): vscode.Disposable {
  const controller = vscode.tests.createTestController("skilldeck", "Skills");
  const refresh = new Refresh(session.warn, SETTLE_MS, () => showSuites(session, controller));
  let following: vscode.Disposable | undefined;

  const agentProfiles = new Map<string, vscode.TestRunProfile>();

  controller.resolveHandler = controller.refreshHandler = async () => {
    following ??= onSuitesChanged(session, () => refresh.soon());
    await Promise.all([refresh.now(), session.guard(showAgentProfiles)]);
  };

  function addProfile(label: string, choose: () => Promise<Runner>, isDefault = false): vscode.TestRunProfile {
    const handler = (request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> =>
      session.guard(async () => {
        const runner = await choose();
        const suites = [...controller.items].map(([, item]) => shownSuites.get(item)!.suite);
        await saveEdits(suites.flatMap(({ path, files }) => [path, ...files]));
        await refresh.now();
        await runTests(session, controller, { request, token, runner });
      });
    return controller.createRunProfile(label, vscode.TestRunProfileKind.Run, handler, isDefault);
  }

  /** One profile for each agent that is installed. Refreshing the tests looks for them again. */
  async function showAgentProfiles(): Promise<void> {
    const agents = await session.run("listInstalledAgents", await session.firstProject(), {});
    for (const [id, profile] of agentProfiles) {
      if (agents.some((agent) => agent.id === id)) continue;
      profile.dispose();
      agentProfiles.delete(id);
    }
    for (const { id, label } of agents.filter((agent) => !agentProfiles.has(agent.id)))
      agentProfiles.set(
        id,
        addProfile(`With ${label}`, async () => ({ agents: [id], name: label })),
      );
  }

  addProfile("With the router", async () => ({}), true);
  addProfile("With the router, isolated as in CI", async () => ({ isolated: true }));
  addProfile("With a model", async () => ({ model: await chooseModel(session, "Test Skills") }));

  return vscode.Disposable.from(refresh, { dispose: () => following?.dispose() }, controller);
}

function onSuitesChanged(session: Session, listener: () => void): vscode.Disposable {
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
    session.onDidChange(listener),
  );
}
