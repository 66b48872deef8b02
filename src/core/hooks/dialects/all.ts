import { claudeCode, codex, copilot, cursor, gemini, vscode, windsurf } from "./command-hooks";
import type { Dialect } from "./dialect";
import { cline, opencode } from "./plugins";

export const DIALECTS: Dialect[] = [claudeCode, codex, copilot, vscode, gemini, opencode, cline, cursor, windsurf];

export function dialectOf(clientId: string): Dialect | undefined {
  return DIALECTS.find(({ id }) => id === clientId);
}
