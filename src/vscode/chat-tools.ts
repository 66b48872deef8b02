import * as vscode from "vscode";
import { shorten } from "../core/system/text";
import type { Session } from "./session";

/** A tool as the manifest declares it, which is enough to register it without loading its code. */
interface DeclaredTool {
  name: string;
  displayName: string;
}

export function registerChatTools(session: Session): vscode.Disposable {
  return vscode.Disposable.from(
    ...declaredTools(session).map((tool) => vscode.lm.registerTool(tool.name, implement(session, tool))),
  );
}

export function declaredTools({ context }: Session): DeclaredTool[] {
  return (context.extension.packageJSON as { contributes: { languageModelTools: DeclaredTool[] } }).contributes
    .languageModelTools;
}

function implement(
  session: Session,
  { name, displayName }: DeclaredTool,
): vscode.LanguageModelTool<{ name?: unknown }> {
  return {
    prepareInvocation({ input }) {
      const subject = typeof input?.name === "string" ? `: ${shorten(input.name, 80)}` : "";
      return { invocationMessage: new vscode.MarkdownString().appendText(displayName + subject) };
    },
    async invoke({ input }, token) {
      // Consent goes through Skilldeck's own dialog, since the chat's confirmation can be set to answer itself.
      const caller = { ...session.caller, surface: "chat" as const, signal: session.signalFor(token) };
      const { parts, isError } = await session.engine.callChatTool(name, input, caller);
      // A throw is how the chat learns that a call failed. It hands the message to the model.
      if (isError) throw new Error(parts.join(""));
      return new vscode.LanguageModelToolResult(parts.map((part) => new vscode.LanguageModelTextPart(part)));
    },
  };
}
