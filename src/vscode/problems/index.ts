import { setImmediate } from "node:timers/promises";
import * as vscode from "vscode";
import type { Finding } from "../../core/lint/fix";
import type { Problem } from "../../core/skills/skill";
import { Refresh } from "../../engine/refresh";
import type { Session } from "../session";
import { diagnosticOf, repeatsEditor, SOURCE } from "./diagnostics";
import { quickFix } from "./quick-fixes";

/** VS Code gives these files a language of its own, and a wrong case in the name is one of the problems. */
const SKILL_PATTERN = "**/[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]";
const SKILL_FILES: vscode.DocumentFilter = { scheme: "file", pattern: SKILL_PATTERN };
const TYPING_PAUSE_MS = 200;
/** Other extensions share this thread, and a large library has over a thousand files with problems. */
const FILES_PER_TURN = 100;

/** Fills the Problems view: for each open SKILL.md as it is typed, and for every other skill as it is saved. */
export function registerProblems(session: Session): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("skilldeck");
  const refresh = new Refresh(session.warn, TYPING_PAUSE_MS, async () => {
    const stale = new Map<string, vscode.Uri>();
    collection.forEach((uri) => stale.set(uri.fsPath, uri));
    const documents = vscode.workspace.textDocuments.filter(isSkillFile);
    for (const document of documents) {
      const findings = await lint(session, document);
      if (document.isClosed) continue;
      publish(document.uri, findings, document);
      stale.delete(document.uri.fsPath);
    }
    const open = new Set(documents.map(({ uri }) => uri.fsPath));
    for (const project of await session.engine.projects()) {
      const saved = await session.run("savedProblems", project, {});
      for (const [position, { file, realFile, scope, problems }] of saved.entries()) {
        if (position % FILES_PER_TURN === 0) await setImmediate();
        const uri = vscode.Uri.file(file);
        if (open.has(uri.fsPath) || open.has(vscode.Uri.file(realFile).fsPath)) continue;
        // A global skill's fault is not a fault of this workspace, so it does not add to the count of errors.
        publish(uri, scope === "global" ? problems.map((problem) => ({ ...problem, severity: "info" })) : problems);
        stale.delete(uri.fsPath);
      }
    }
    for (const uri of stale.values()) collection.delete(uri);
  });

  function publish(uri: vscode.Uri, problems: Problem[], document?: vscode.TextDocument): void {
    const editorsOwn = vscode.languages.getDiagnostics(uri).filter(({ source }) => !source);
    const diagnostics = problems
      .filter((problem) => !repeatsEditor(problem, editorsOwn))
      .map((problem) => diagnosticOf(problem, document));
    // Setting them is itself a change of diagnostics, which would ask for another refresh for ever.
    if (JSON.stringify(diagnostics) !== JSON.stringify(collection.get(uri))) collection.set(uri, diagnostics);
  }

  const fixes: vscode.CodeActionProvider = {
    async provideCodeActions(document, { start, end }, context) {
      const findings = (await lint(session, document)).filter(({ line }) => line > start.line && line <= end.line + 1);
      const actions = findings.flatMap(({ fix, code }) => {
        const solved = context.diagnostics.filter(
          (diagnostic) => diagnostic.source === SOURCE && diagnostic.code === code,
        );
        return fix ? quickFix(document, fix, solved, code) : [];
      });
      return [...new Map(actions.map((action) => [action.title, action])).values()];
    },
  };

  const anyOpen = (uris: readonly vscode.Uri[]): boolean =>
    vscode.workspace.textDocuments.some((open) => isSkillFile(open) && uris.some(({ path }) => path === open.uri.path));
  // A refresh starts the engine, which a window with no skill of its own does not need yet.
  if (vscode.workspace.textDocuments.some(isSkillFile)) refresh.soon();
  else void vscode.workspace.findFiles(SKILL_PATTERN, "**/node_modules", 1).then(([any]) => any && refresh.soon());
  return vscode.Disposable.from(
    refresh,
    collection,
    vscode.languages.registerCodeActionsProvider(SKILL_FILES, fixes, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
    vscode.workspace.onDidOpenTextDocument((document) => isSkillFile(document) && refresh.soon()),
    vscode.workspace.onDidChangeTextDocument(({ document }) => isSkillFile(document) && refresh.soon()),
    vscode.workspace.onDidCloseTextDocument((document) => isSkillFile(document) && refresh.soon()),
    vscode.languages.onDidChangeDiagnostics(({ uris }) => anyOpen(uris) && refresh.soon()),
    session.onDidChange(() => refresh.soon()),
    // Whenever the Skills tab shows a count of problems, the Problems view has them too.
    session.onMessageToPage(({ kind }) => kind === "library" && refresh.soon()),
  );
}

function isSkillFile(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SKILL_FILES, document) > 0;
}

async function lint(session: Session, document: vscode.TextDocument): Promise<Finding[]> {
  const file = document.uri.fsPath;
  return session.run("lintText", await session.engine.projectOfFile(file), { file, text: document.getText() });
}
