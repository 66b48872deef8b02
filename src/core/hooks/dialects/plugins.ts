// The clients that call a plugin inside their own process. Skilldeck writes each a small one, which passes the events
// on to the `hook` command in the usual form. `send(event)` resolves to the answer, or to `{}` if anything fails.
import { LARGE_CONTEXT_BYTES, numberIn, SMALL_CONTEXT_BYTES, USUAL_EVENTS, USUAL_FIELDS } from "./common";
import { type Dialect, fieldOf, textOf } from "./dialect";

const answer = (context: string): object => ({ context });
const refuse: Dialect["refuse"] = (decision, reason) => ({ json: { decision, reason } });

export const opencode: Dialect = {
  id: "opencode",
  events: USUAL_EVENTS,
  fields: USUAL_FIELDS,
  tools: {
    bash: { kind: "shell", subject: "tool_input.command", cwd: "tool_input.workdir" },
    skill: { kind: "skill", subject: "tool_input.name" },
    read: { kind: "read", subject: "tool_input.filePath" },
    skilldeck_use_skill: { kind: "served", subject: "tool_input.name" },
  },
  // A typed skill arrives as its instructions, and then a line with its folder.
  typedInPrompt: /^Base directory for this skill: .*[\\/]([^\\/\n]{1,255})$/gm,
  // "opencode run" puts quotes around a prompt that has spaces.
  notPrompt: /^[^]*\nBase directory for this skill: [^]*|^"|"\s*$/g,
  exitCode: (event) => numberIn(String(fieldOf(event, "exit_code")), /^(\d+)$/),
  offer: { maxBytes: LARGE_CONTEXT_BYTES, answer },
  canAsk: false,
  refuse,
  registration: { path: "plugins/skilldeck.js", isOwn: true, layout: opencodePlugin },
};

function opencodePlugin(sendFunction: string): string {
  return `${sendFunction}
export const Skilldeck = async ({ directory }) => {
  const tell = (hook_event_name, session_id, more) => send({ hook_event_name, session_id, cwd: directory, ...more });
  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const { context } = await tell("UserPromptSubmit", sessionID, { prompt: typed.map(({ text }) => text).join("\\n") });
      // Parts are ordered by id, so this one's follows the last one's.
      const id = \`\${parts.at(-1)?.id ?? \`prt_\${message.id}\`}-skilldeck\`;
      if (context) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text: context });
    },
    async "tool.execute.before"({ tool, sessionID }, { args }) {
      const { reason } = await tell("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (reason) throw new Error(reason);
    },
    async "tool.execute.after"({ tool, sessionID, args }, result) {
      await tell("PostToolUse", sessionID, { tool_name: tool, tool_input: args, exit_code: result?.metadata?.exit });
    },
    async "experimental.session.compacting"({ sessionID }) {
      await tell("PreCompact", sessionID);
    },
  };
};
`;
}

export const cline: Dialect = {
  id: "cline",
  events: { UserPromptSubmit: "prompt", PreToolUse: "before", PostToolUse: "after" },
  fields: USUAL_FIELDS,
  tools: {
    run_commands: { kind: "shell", subject: "tool_input.commands" },
    skills: { kind: "skill", subject: "tool_input.skill" },
    read_files: { kind: "read", subject: "tool_input.files" },
    skilldeck__use_skill: { kind: "served", subject: "tool_input.name" },
  },
  notPrompt: /<\/?user_input\b[^<>]*>/g,
  exitCode: (event, index) =>
    fieldOf(event, `results.${index}.success`) ? 0 : numberIn(textOf(event, `results.${index}.error`), /code (\d+)/),
  offer: { maxBytes: SMALL_CONTEXT_BYTES, answer },
  canAsk: false,
  refuse,
  registration: { path: "plugins/skilldeck.js", isOwn: true, layout: clinePlugin },
};

function clinePlugin(sendFunction: string): string {
  return `${sendFunction}
let cwd = process.cwd();
const tell = (hook_event_name, snapshot, more) =>
  send({ hook_event_name, session_id: snapshot.conversationId ?? snapshot.agentId, cwd, ...more });

export default {
  name: "skilldeck",
  manifest: { capabilities: ["hooks"] },
  setup(_api, context) {
    cwd = context?.workspaceInfo?.rootPath ?? cwd;
  },
  hooks: {
    async beforeRun({ snapshot }) {
      const parts = snapshot.messages.findLast(({ role }) => role === "user")?.content ?? [];
      const { context } = await tell("UserPromptSubmit", snapshot, { prompt: parts.map(({ text }) => text).join("\\n") });
      return context ? { appendContext: context } : undefined;
    },
    async beforeTool({ snapshot, toolCall, input }) {
      const { reason } = await tell("PreToolUse", snapshot, { tool_name: toolCall.toolName, tool_input: input });
      return reason ? { skip: true, reason } : undefined;
    },
    async afterTool({ snapshot, toolCall, input, result }) {
      // Cline calls this for a call that was skipped or refused too.
      if (result.isError && !Array.isArray(result.output)) return;
      const results = [result.output].flat().map((one) => ({ success: one?.success, error: one?.error }));
      await tell("PostToolUse", snapshot, { tool_name: toolCall.toolName, tool_input: input, results });
    },
  },
};
`;
}
