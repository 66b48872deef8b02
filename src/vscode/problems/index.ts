import * as vscode from "vscode";
import type { Finding } from "../../core/lint/fix";
import { isInside, realPath } from "../../core/system/paths";
import { Refresh } from "../refresh";
import type { Session } from "../session";
import { diagnosticOf, repeatsEditor, SOURCE } from "./diagnostics";
import { quickFix } from "./quick-fixes";

/** VS Code gives these files a language of its own, and a wrong case in the name is one of the problems. */
const SKILL_FILES: vscode.DocumentFilter = { scheme: "file", pattern: "**/[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]" };
const TYPING_PAUSE_MS = 200;

/** Problems and quick fixes on each open SKILL.md, as it is typed. */
export function registerProblems(session: Session): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("skilldeck");
  const refresh = new Refresh(session, TYPING_PAUSE_MS, async () => {
    for (const document of vscode.workspace.textDocuments.filter(isSkillFile))
      publish(document, await lint(session, document));
  });

  function publish(document: vscode.TextDocument, findings: Finding[]): void {
    if (document.isClosed) return;
    const editorsOwn = vscode.languages.getDiagnostics(document.uri).filter(({ source }) => !source);
    const diagnostics = findings
      .filter((finding) => !repeatsEditor(finding, editorsOwn))
      .map((finding) => diagnosticOf(document, finding));
    // Setting them is itself a change of diagnostics, which would ask for another refresh for ever.
    if (JSON.stringify(diagnostics) !== JSON.stringify(collection.get(document.uri)))
      collection.set(document.uri, diagnostics);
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
  refresh.soon();
  return vscode.Disposable.from(
    refresh,
    collection,
    vscode.languages.registerCodeActionsProvider(SKILL_FILES, fixes, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
    vscode.workspace.onDidOpenTextDocument((document) => isSkillFile(document) && refresh.soon()),
    vscode.workspace.onDidChangeTextDocument(({ document }) => isSkillFile(document) && refresh.soon()),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => collection.delete(uri)),
    vscode.languages.onDidChangeDiagnostics(({ uris }) => anyOpen(uris) && refresh.soon()),
    { dispose: session.workspace.onChange(() => refresh.soon()) },
  );
}

function isSkillFile(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SKILL_FILES, document) > 0;
}

async function lint({ workspace, caller }: Session, document: vscode.TextDocument): Promise<Finding[]> {
  const { lintText } = await import("../../operations/validate");
  const file = document.uri.fsPath;
  const project = workspace.projects.findLast(({ folder }) => isInside(folder, realPath(file))) ?? workspace.first;
  return lintText(project, { file, text: document.getText() }, caller);
}
