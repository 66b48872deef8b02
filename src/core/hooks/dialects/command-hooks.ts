// The clients that start a command for each event.
import {
  LARGE_CONTEXT_BYTES,
  nestedContext,
  numberIn,
  permissionDecision,
  SMALL_CONTEXT_BYTES,
  TIMEOUT_SECONDS,
  USUAL_EVENTS,
  USUAL_FIELDS,
} from "./common";
import { type Dialect, fieldOf, textOf, type ToolUse } from "./dialect";

const SHELL: ToolUse = { kind: "shell", subject: "tool_input.command" };
const SERVED: ToolUse = { kind: "served", subject: "tool_input.name" };

export const claudeCode: Dialect = {
  id: "claude-code",
  events: { ...USUAL_EVENTS, PostToolUseFailure: "after" },
  typedEvent: { name: "UserPromptExpansion", skill: "command_name" },
  fields: USUAL_FIELDS,
  projectVariable: "CLAUDE_PROJECT_DIR",
  tools: {
    Bash: SHELL,
    Monitor: SHELL,
    PowerShell: SHELL,
    Skill: { kind: "skill", subject: "tool_input.skill" },
    Read: { kind: "read", subject: "tool_input.file_path" },
    mcp__skilldeck__use_skill: SERVED,
  },
  exitCode(event) {
    if (textOf(event, "hook_event_name") === "PostToolUseFailure")
      return numberIn(textOf(event, "error"), /^Exit code (\d+)/);
    const isRunning = fieldOf(event, "tool_input.run_in_background") || textOf(event, "tool_name") === "Monitor";
    return isRunning || fieldOf(event, "tool_response.backgroundTaskId") ? undefined : 0;
  },
  hasFailed: (event) => textOf(event, "hook_event_name") === "PostToolUseFailure",
  // Cursor, VS Code and Copilot CLI can run the hooks in Claude Code's settings. None of them sends a `prompt_id`.
  sender(event, env) {
    if (fieldOf(event, "prompt_id")) return undefined;
    if (fieldOf(event, "cursor_version") || env.CURSOR_VERSION) return "cursor";
    return fieldOf(event, "timestamp") || env.COPILOT_CLI ? "copilot" : undefined;
  },
  offer: { maxBytes: SMALL_CONTEXT_BYTES, answer: (text) => nestedContext(text, "UserPromptSubmit") },
  remark: nestedContext,
  canAsk: true,
  refuse: permissionDecision,
  registration: {
    path: "settings.json",
    layout: "groups",
    matches: true,
    timeout: TIMEOUT_SECONDS,
    takesArgs: true,
    offSetting: { keys: ["disableAllHooks"], value: true },
  },
};

export const codex: Dialect = {
  id: "codex",
  events: USUAL_EVENTS,
  typedInPrompt: /(?<!\S)\$([a-z][\w:-]{0,127})/g,
  fields: USUAL_FIELDS,
  tools: { Bash: SHELL, mcp__skilldeck__use_skill: SERVED },
  offer: claudeCode.offer,
  remark: nestedContext,
  // Codex treats "ask" as a failure of the hook, and runs the command.
  canAsk: false,
  refuse: permissionDecision,
  registration: {
    path: "hooks.json",
    layout: "groups",
    matches: true,
    timeout: TIMEOUT_SECONDS,
    windowsKeys: ["commandWindows"],
    fallsBackToCmd: true,
    offSetting: { keys: ["features", "hooks"], value: false },
    trust: {
      keys: ["hooks", "state"],
      howTo: "Codex skips a hook until you trust it. Start Codex, type /hooks, and trust each of Skilldeck's.",
    },
  },
};

/** Copilot CLI reads the flat key, and VS Code the nested one. */
function flatAndNestedContext(text: string, eventName: string): object {
  return { additionalContext: text, ...nestedContext(text, eventName) };
}

export const copilot: Dialect = {
  id: "copilot",
  events: USUAL_EVENTS,
  typedInPrompt: /<skill-context name="([^"\n]{1,128})">/g,
  notPrompt: /^[^]*<skill-context name="[^]*/,
  fields: USUAL_FIELDS,
  tools: {
    Bash: SHELL,
    powershell: SHELL,
    skill: { kind: "skill", subject: "tool_input.skill" },
    Read: { kind: "read", subject: "tool_input.path" },
    "skilldeck-use_skill": SERVED,
  },
  exitCode: (event) => numberIn(textOf(event, "tool_result.text_result_for_llm"), /with exit code (\d+)>\s*$/),
  // One file serves Copilot CLI and VS Code. Only VS Code names a transcript in these events.
  sender: (event, env) =>
    !env.COPILOT_CLI && (fieldOf(event, "transcript_path") || Object.hasOwn(vscode.tools, textOf(event, "tool_name")))
      ? "vscode"
      : undefined,
  offer: { maxBytes: LARGE_CONTEXT_BYTES, answer: (text) => flatAndNestedContext(text, "UserPromptSubmit") },
  remark: flatAndNestedContext,
  canAsk: true,
  refuse: permissionDecision,
  registration: {
    path: "hooks/skilldeck.json",
    layout: "groups",
    isOwn: true,
    timeout: TIMEOUT_SECONDS,
    windowsKeys: ["powershell", "windows"],
    offSetting: { keys: ["disableAllHooks"], value: true },
  },
};

export const vscode: Dialect = {
  ...copilot,
  id: "vscode",
  tools: { run_in_terminal: SHELL, read_file: { kind: "read", subject: "tool_input.filePath" } },
  exitCode: undefined,
  sender: undefined,
  offer: { ...copilot.offer!, maxBytes: SMALL_CONTEXT_BYTES },
  registration: { ...copilot.registration, homeOf: "copilot", offSetting: { keys: ["chat.useHooks"], value: false } },
  unconfirmed: true,
};

export const gemini: Dialect = {
  id: "gemini",
  // Its PreCompress event comes before every call of the model, compressed or not, so it is of no use.
  events: { BeforeAgent: "prompt", BeforeTool: "before", AfterTool: "after" },
  fields: USUAL_FIELDS,
  tools: {
    run_shell_command: { ...SHELL, cwd: "tool_input.dir_path" },
    activate_skill: { kind: "skill", subject: "tool_input.name" },
    read_file: { kind: "read", subject: "tool_input.file_path" },
    mcp_skilldeck_use_skill: SERVED,
  },
  notPrompt: /^\s*<hook_context>[^]*?<\/hook_context>/,
  exitCode(event) {
    const code = numberIn(textOf(event, "tool_response.llmContent"), /^[^]*^Exit Code: (\d+)$/m);
    return (
      code ?? (fieldOf(event, "tool_input.is_background") || fieldOf(event, "tool_response.error") ? undefined : 0)
    );
  },
  hasFailed: (event) => Boolean(fieldOf(event, "tool_response.error")),
  offer: { maxBytes: LARGE_CONTEXT_BYTES, answer: (text) => nestedContext(text, "BeforeAgent") },
  remark: nestedContext,
  // Its dialog does not show the reason, and "gemini -p" ends with no result when it is asked.
  canAsk: false,
  refuse: (decision, reason) => ({ json: { decision, reason } }),
  registration: {
    path: "settings.json",
    layout: "groups",
    matches: true,
    timeout: TIMEOUT_SECONDS * 1000,
    offSetting: { keys: ["hooksConfig", "enabled"], value: false },
  },
};

export const cursor: Dialect = {
  id: "cursor",
  events: {
    beforeSubmitPrompt: "prompt",
    beforeShellExecution: "before",
    afterShellExecution: "after",
    preCompact: "compaction",
  },
  // Each event is about one tool, so its name stands for the tool's.
  fields: { ...USUAL_FIELDS, conversation: "conversation_id", cwd: "workspace_roots.0", tool: "hook_event_name" },
  tools: {
    beforeShellExecution: { kind: "shell", subject: "command", cwd: "cwd" },
    afterShellExecution: { kind: "shell", subject: "command", cwd: "cwd" },
  },
  offer: { maxBytes: SMALL_CONTEXT_BYTES, answer: (text) => ({ continue: true, additional_context: text }) },
  canAsk: true,
  refuse: (permission, reason) => ({ json: { permission, user_message: reason, agent_message: reason } }),
  silence: {},
  registration: { path: "hooks.json", layout: "flat", required: { version: 1 } },
  unconfirmed: true,
};

const WINDSURF_SHELL: ToolUse = { kind: "shell", subject: "tool_info.command_line", cwd: "tool_info.cwd" };

export const windsurf: Dialect = {
  id: "windsurf",
  events: { pre_run_command: "before", post_run_command: "after" },
  fields: { ...USUAL_FIELDS, event: "agent_action_name", conversation: "trajectory_id", tool: "agent_action_name" },
  tools: { pre_run_command: WINDSURF_SHELL, post_run_command: WINDSURF_SHELL },
  canAsk: false,
  refuse: (_decision, reason) => ({ stderr: reason, exitCode: 2 }),
  registration: { path: "hooks.json", layout: "flat", windowsKeys: ["powershell"], needsExitCode: true },
  unconfirmed: true,
};
