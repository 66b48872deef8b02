// No form turns off a client's permission checks or its sandbox. A case may edit files in its temporary project, and
// whatever else would need a question is refused by the client, since there is nobody to ask. No form leaves Skilldeck's
// own MCP server or hooks on, because they would serve the user's skills, even in the runs that are meant to have none.
import type { Environment } from "../../system/host";
import { type AgentId, type HeadlessForm, MAX_CALLS_BEFORE_LOAD, type Step } from "./form";

const DONE: Step = { kind: "done" };

/** For each of Claude Code's tools, what the other clients call it. */
const TOOL_NAMES = {
  Skill: ["skill", "activate_skill"],
  Bash: ["bash", "powershell", "run_shell_command", "command_execution"],
  Read: ["read", "view", "read_file", "read_many_files"],
  Write: ["write", "create", "write_file"],
  Edit: ["edit", "replace", "apply_patch"],
  Glob: ["glob", "list", "list_directory"],
  Grep: ["grep", "rg", "grep_search"],
};

/** The keys under which the clients' tools take a skill's name, a command or a path. */
const SUBJECT_KEYS = ["skill", "name", "command", "file_path", "filePath", "path", "pattern"];

const STOP_AFTER_LOAD = { matcher: "Skill", hooks: [{ type: "command", command: `echo '{"continue":false}'` }] };

const claudeCode: HeadlessForm = {
  id: "claude-code",
  skillsFolder: ".claude/skills",
  stopsItself: true,
  takesHook: () => true,
  launch({ purpose, hooks: promptHooks }) {
    const hooks = purpose === "trigger" ? { ...promptHooks, PostToolUse: [STOP_AFTER_LOAD] } : {};
    const limits = {
      trigger: ["--tools=Skill,Read,Glob,Grep", `--max-turns=${MAX_CALLS_BEFORE_LOAD}`],
      case: ["--tools=Skill,Read,Glob,Grep,Write,Edit,Bash", "--permission-mode=acceptEdits"],
      text: ["--tools="],
    };
    return {
      args: [
        ...["-p", "--output-format=stream-json", "--verbose", "--no-session-persistence"],
        ...["--setting-sources=project", "--strict-mcp-config", ...limits[purpose]],
      ],
      // With this variable set, as when Claude Code itself runs the tests, it takes the run for a nested session.
      env: { CLAUDECODE: undefined },
      files: { ".claude/settings.json": { disableBundledSkills: true, hooks } },
    };
  },
  read(event) {
    const type = text(event, "type");
    if (type === "system" && text(event, "subtype") === "api_retry")
      return [error(`${number(event, "error_status") || ""} ${text(event, "error")}`)];
    if (type === "assistant" && !at(event, "error")) {
      return list(event, "message.content").flatMap((block) => {
        if (text(block, "type") === "tool_use") return call(text(block, "name"), at(block, "input"));
        return text(block, "type") === "text" ? said(text(block, "text")) : [];
      });
    }
    if (type !== "result") return [];
    const counts = ["input", "output", "cache_creation_input", "cache_read_input"].map((key) => `usage.${key}_tokens`);
    const failed = at(event, "is_error") && text(event, "subtype") !== "error_max_turns";
    return [
      { kind: "usage", tokens: number(event, ...counts), costUsd: number(event, "total_cost_usd") },
      failed ? error(text(event, "result") || list(event, "errors").join(" ")) : DONE,
    ];
  },
};

const codex: HeadlessForm = {
  id: "codex",
  skillsFolder: ".agents/skills",
  needsShell: true,
  launch({ purpose, hidden }) {
    const switches = hidden.map(({ file }) => `{path=${JSON.stringify(file)},enabled=false}`);
    return {
      args: [
        ...["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--disable=hooks", "--disable=plugins"],
        `--sandbox=${purpose === "case" ? "workspace-write" : "read-only"}`,
        ...["-c", "skills.bundled.enabled=false", "-c", `skills.config=[${switches.join(",")}]`],
        // An entry without a command is an error, also where it is off.
        ...["-c", 'mcp_servers.skilldeck.command="none"', "-c", "mcp_servers.skilldeck.enabled=false"],
      ],
    };
  },
  read(event) {
    switch (`${text(event, "type")} ${text(event, "item.type")}`.trim()) {
      case "item.started command_execution":
        return [call("command_execution", at(event, "item"))];
      case "item.started mcp_tool_call":
        return [call(text(event, "item.tool"), at(event, "item.arguments"))];
      case "item.completed file_change":
        return list(event, "item.changes").map((item) => call(text(item, "kind") === "add" ? "write" : "edit", item));
      case "item.completed agent_message":
        return [said(text(event, "item.text"))];
      case "turn.completed":
        return [{ kind: "usage", tokens: number(event, "usage.input_tokens", "usage.output_tokens") }, DONE];
      case "turn.failed":
      case "error":
        return [error(text(event, "error.message") || text(event, "message"))];
      default:
        return [];
    }
  },
};

const copilot: HeadlessForm = {
  id: "copilot",
  skillsFolder: ".github/skills",
  canHide: signsInByVariable,
  takesHook: signsInByVariable,
  launch({ purpose, env, usageFile, spareFolder, hooks }) {
    const limits = {
      trigger: ["--available-tools=skill,view,glob,grep"],
      case: ["--allow-tool=write", "--disallow-temp-dir"],
      text: ["--available-tools=view"],
    };
    return {
      args: [
        ...["--output-format=json", "--disable-builtin-mcps", "--disable-mcp-server=skilldeck", "--no-auto-update"],
        ...[`--usage-output-file=${usageFile}`, ...limits[purpose]],
      ],
      env: signsInByVariable(env) ? { COPILOT_HOME: spareFolder } : {},
      // With the user's home its hooks run too, and Skilldeck's own must not steer the test.
      files: { "skilldeck.json": { hooks: { offers: false } } },
      spareFiles: { "hooks/offer.json": { hooks } },
    };
  },
  read(event) {
    switch (text(event, "type")) {
      case "tool.execution_start":
        return [call(text(event, "data.toolName"), at(event, "data.arguments"))];
      case "assistant.message":
        return [said(text(event, "data.content"))];
      case "session.error":
        return [error(text(event, "data.message"))];
      case "result":
        return at(event, "exitCode") === 0 ? [DONE] : [];
      default:
        return [];
    }
  },
  readUsage: (usage) =>
    Object.values(Object(at(usage, "modelMetrics")) as object).map((model) => ({
      kind: "usage",
      tokens: number(model, "usage.inputTokens", "usage.outputTokens"),
    })),
};

const gemini: HeadlessForm = {
  id: "gemini",
  skillsFolder: ".gemini/skills",
  launch: ({ purpose, offered, hidden }) => ({
    // Without a terminal, it offers the model its skills only if their tool is allowed beforehand.
    args: [
      ...["--output-format=stream-json", "--extensions=none", "--allowed-tools=activate_skill"],
      `--approval-mode=${purpose === "case" ? "auto_edit" : "default"}`,
    ],
    env: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
    files: {
      ".gemini/settings.json": {
        skills: { disabled: namesBesides(hidden, offered) },
        hooksConfig: { enabled: false },
        mcp: { excluded: ["skilldeck"] },
      },
    },
  }),
  read(event) {
    switch (text(event, "type")) {
      case "tool_use":
        return [call(text(event, "tool_name"), at(event, "parameters"))];
      case "message":
        return text(event, "role") === "assistant" ? [said(text(event, "content"), true)] : [];
      case "error":
        return [error(text(event, "message"))];
      case "result":
        return [
          { kind: "usage", tokens: number(event, "stats.total_tokens") },
          text(event, "status") === "success" ? DONE : error(text(event, "error.message")),
        ];
      default:
        return [];
    }
  },
};

const opencode: HeadlessForm = {
  id: "opencode",
  skillsFolder: ".opencode/skills",
  launch({ purpose, offered }) {
    // By default it allows every tool and has no sandbox, so here it is told to refuse what the others would ask about.
    // The tools of an MCP server are named <server>_<tool>.
    const refused = ["bash", "webfetch", "external_directory", "*_*", ...(purpose === "case" ? [] : ["edit", "task"])];
    const permission = {
      ...Object.fromEntries(refused.map((tool) => [tool, "deny"])),
      skill: { "*": "deny", ...Object.fromEntries(offered.map((name) => [name, "allow"])) },
    };
    return {
      args: ["run", "--format=json", "--pure"],
      env: { OPENCODE_DISABLE_EXTERNAL_SKILLS: "1" },
      files: { "opencode.json": { $schema: "https://opencode.ai/config.json", permission } },
    };
  },
  read(event) {
    switch (text(event, "type")) {
      case "tool_use":
        return [call(text(event, "part.tool"), at(event, "part.state.input"))];
      case "text":
        return [said(text(event, "part.text"))];
      case "error":
        return [error(text(event, "error.data.message") || text(event, "error.name"))];
      case "step_finish": {
        const counts = ["input", "output", "reasoning", "cache.read", "cache.write"].map((key) => `part.tokens.${key}`);
        const usage: Step = { kind: "usage", tokens: number(event, ...counts), costUsd: number(event, "part.cost") };
        return text(event, "part.reason") === "stop" ? [usage, DONE] : [usage];
      }
      default:
        return [];
    }
  },
};

export const HEADLESS_FORMS: Record<AgentId, HeadlessForm> = {
  "claude-code": claudeCode,
  codex,
  copilot,
  gemini,
  opencode,
};

/** Only an empty home hides the user's skills from Copilot, and that would lose a login that is stored there. */
function signsInByVariable(env: Environment): boolean {
  return ["COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN", "COPILOT_PROVIDER_BASE_URL"].some((name) => env[name]);
}

/** Gemini switches skills off by name, and prefers the project's copy of a name that the user has too. */
function namesBesides(hidden: readonly { name: string }[], offered: readonly string[]): string[] {
  return hidden.map(({ name }) => name).filter((name) => !offered.includes(name));
}

function call(name: string, input: unknown): Step {
  const tool = Object.entries(TOOL_NAMES).find(([, names]) => names.includes(name))?.[0] ?? name;
  return { kind: "call", tool, subject: SUBJECT_KEYS.map((key) => text(input, key)).find(Boolean) ?? "" };
}

function said(words: string, partial = false): Step {
  return { kind: "text", text: words, partial };
}

function error(message: string): Step {
  return { kind: "error", message: message.trim() };
}

/** The value at a path of keys that are joined by dots. Events differ between releases, so nothing here throws. */
function at(value: unknown, path: string): unknown {
  return path.split(".").reduce((inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key], value);
}

function text(value: unknown, path: string): string {
  const found = at(value, path);
  return typeof found === "string" ? found : "";
}

/** The sum of the numbers at `paths`. */
function number(value: unknown, ...paths: string[]): number {
  return paths.reduce((sum, path) => sum + (Number(at(value, path)) || 0), 0);
}

function list(value: unknown, path: string): unknown[] {
  const found = at(value, path);
  return Array.isArray(found) ? found : [];
}
