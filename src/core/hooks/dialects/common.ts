// Most clients have taken over Claude Code's contract in part. These are the parts that they share.
import type { Answer, Dialect } from "./dialect";

export const USUAL_EVENTS: Dialect["events"] = {
  UserPromptSubmit: "prompt",
  PreToolUse: "before",
  PostToolUse: "after",
  PreCompact: "compaction",
};

export const USUAL_FIELDS: Dialect["fields"] = {
  event: "hook_event_name",
  conversation: "session_id",
  cwd: "cwd",
  prompt: "prompt",
  tool: "tool_name",
};

/** Claude Code, Codex and Cursor cut a hook's text at 10,000 characters or bytes. It holds where no limit is known. */
export const SMALL_CONTEXT_BYTES = 9500;
/** The most that was seen to reach the model in the clients that have no such limit. */
export const LARGE_CONTEXT_BYTES = 60_000;

export const TIMEOUT_SECONDS = 30;

export function nestedContext(additionalContext: string, hookEventName: string): object {
  return { hookSpecificOutput: { hookEventName, additionalContext } };
}

export function permissionDecision(decision: "ask" | "deny", reason: string): Answer {
  const output = { hookEventName: "PreToolUse", permissionDecision: decision, permissionDecisionReason: reason };
  return { json: { hookSpecificOutput: output } };
}

/** The number in the first group of `pattern`. */
export function numberIn(text: string, pattern: RegExp): number | undefined {
  const digits = pattern.exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
