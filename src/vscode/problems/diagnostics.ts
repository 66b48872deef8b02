import * as vscode from "vscode";
import type { Problem } from "../../core/skills/skill";

export const SOURCE = "Skilldeck";

const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  info: vscode.DiagnosticSeverity.Information,
};

/** What VS Code checks too. Older versions check none of it, and newer ones only in a file that has been shown. */
const ALSO_CHECKED_BY_EDITOR = [
  "name-missing",
  "name-invalid",
  "name-mismatch",
  "description-missing",
  "unknown-key",
  "dead-link",
];

export function repeatsEditor({ code, line }: Problem, editorsOwn: vscode.Diagnostic[]): boolean {
  return ALSO_CHECKED_BY_EDITOR.includes(code) && editorsOwn.some(({ range }) => range.start.line === line - 1);
}

/** A file that is not open has no `document`, and its problem marks the start of the line. */
export function diagnosticOf(
  { code, severity, line, message }: Problem,
  document?: vscode.TextDocument,
): vscode.Diagnostic {
  const range =
    document?.lineAt(Math.min(line, document.lineCount) - 1).range ?? new vscode.Range(line - 1, 0, line - 1, 0);
  return Object.assign(new vscode.Diagnostic(range, message, SEVERITIES[severity]), { source: SOURCE, code });
}
