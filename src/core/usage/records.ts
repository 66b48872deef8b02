import { isTable, type Table, valueAt } from "../settings/values";

/** One time that a skill was loaded. Records with the same `id` tell of the same time. */
export interface Use {
  /** As the client knows it: a name, `plugin:name`, or a folder's name. */
  name: string;
  id?: unknown;
  /** It counts only if nothing else in the transcript tells of this skill. */
  isEcho?: boolean;
}

/** The uses in one record of a client's transcript, or undefined if the record is not that client's. */
type Format = (record: Table) => Use[] | undefined;

const SKILL_TOOL = /^(?:skills?|activate_skill)$|use_skill$/i;
const SKILL_FILE = /[\s"'`\\/]([^\s"'`\\/]{1,255})[\\/]{1,4}SKILL\.md/g;
const READING_COMMAND = /\b(?:cat|sed|head|tail|less|more|nl|bat|type|Get-Content)\b[^;&|>]*/g;

/** Codex has no tool for skills: its model reads SKILL.md through the shell. */
const codex: Format = ({ type, payload }) => {
  if (typeof type !== "string" || !isTable(payload)) return undefined;
  if (type !== "response_item") return [];
  if (payload.role === "user") return textsOf(payload.content).flatMap(named(/^\s*<skill>\s*<name>(.+?)<\/name>/g));
  if (!/_call$/.test(String(payload.type)) || payload.name === "apply_patch") return [];
  const input = payload.arguments ?? payload.input ?? payload.action;
  const commands = (typeof input === "string" ? input : JSON.stringify(input ?? "")).match(READING_COMMAND) ?? [];
  return [...toolUse(payload.name, input, payload.call_id), ...distinct(commands.flatMap(named(SKILL_FILE)))];
};

/** Copilot CLI and VS Code. The CLI records both the call of its `skill` tool and the use, and VS Code only the call. */
const copilot: Format = ({ type, data }) => {
  if (typeof type !== "string" || !type.includes(".") || !isTable(data)) return undefined;
  const id = data.toolCallId;
  if (type === "skill.invoked" || type === "skill.invoked_ref") return [{ name: String(data.name) }];
  if (type !== "tool.execution_start") return [];
  const calls = toolUse(data.toolName, data.arguments, id).map((use) => ({
    ...use,
    isEcho: data.toolName === "skill",
  }));
  return [...calls, ...fileRead(data.toolName, data.arguments, id)];
};

/** A record is written again whenever the status of one of its calls changes. */
const gemini: Format = ({ type, toolCalls, sessionId, projectHash }) => {
  if (type !== "gemini" && !(sessionId && projectHash)) return undefined;
  return tablesOf(toolCalls).flatMap(({ name, args, id, status }) =>
    status === "success" ? toolUse(name, args, id) : [],
  );
};

const opencode: Format = ({ type, tool, state, callID }) => {
  if (type !== "tool" || !isTable(state)) return undefined;
  return state.status === "completed" ? toolUse(tool, state.input, callID) : [];
};

const freebuff: Format = ({ variant, blocks, content }) => {
  if (typeof variant !== "string") return undefined;
  const inBlocks = (some: unknown): Use[] =>
    tablesOf(some).flatMap((block) => [
      ...toolUse(block.toolName, block.input, block.toolCallId),
      ...inBlocks(block.blocks),
    ]);
  return variant === "user" ? textsOf(content).flatMap(named(/<skill name="([^"]+)">/g)) : inBlocks(blocks);
};

/** Claude Code, Cline, Careti and Cursor keep messages in the form of Anthropic's API. */
const anthropic: Format = (record) => {
  const message = isTable(record.message) ? record.message : record;
  const role = record.role ?? record.type;
  if (role !== "user" && role !== "assistant") return record.sessionId ? [] : undefined;
  if (message === record && !Array.isArray(message.content)) return undefined;
  const texts = textsOf(message.content);
  if (role === "user") {
    const attached = texts.filter((text) => text.includes("<manually_attached_skills>"));
    return [
      ...texts
        .flatMap(named(/<command-name>\/?([^<\s]+)<\/command-name>/g))
        .map((use) => ({ ...use, id: record.uuid })),
      ...attached.flatMap(named(/^Skill Name: *(.+)$/gm)),
    ];
  }
  return [
    ...texts.flatMap(named(/<use_skill>\s*<skill_name>([^<]+)</g)),
    // Claude Code has a tool for skills, so its model reads a SKILL.md only to work on it.
    ...tablesOf(message.content).flatMap(({ type, name, input, id }) =>
      type === "tool_use" ? [...toolUse(name, input, id), ...(record.type ? [] : fileRead(name, input, id))] : [],
    ),
  ];
};

/** Undefined for a record in no known form. */
export function usesIn(record: Table): Use[] | undefined {
  for (const format of [codex, copilot, gemini, opencode, freebuff, anthropic]) {
    const uses = format(record);
    if (uses) return uses;
  }
  return undefined;
}

/** A call of a client's own tool for skills, or of Skilldeck's `use_skill`. */
function toolUse(tool: unknown, input: unknown, id: unknown): Use[] {
  if (typeof tool !== "string" || !SKILL_TOOL.test(tool)) return [];
  const name =
    typeof input === "string"
      ? /"(?:skill|name|skill_name)":\s*"([^"]+)"/.exec(input)?.[1]
      : (valueAt(input, ["skill"]) ?? valueAt(input, ["name"]) ?? valueAt(input, ["skill_name"]));
  return typeof name === "string" ? [{ name: name.replace(/^\//, ""), id }] : [];
}

function fileRead(tool: unknown, input: unknown, id: unknown): Use[] {
  if (!/^(?:copilot_)?read_?(?:file)?$/i.test(String(tool))) return [];
  return distinct(named(SKILL_FILE)(JSON.stringify(input ?? ""))).map((use) => ({ ...use, id }));
}

function named(pattern: RegExp): (text: string) => Use[] {
  return (text) => [...text.matchAll(pattern)].map(([, name]) => ({ name: name!.trim() }));
}

function distinct(uses: Use[]): Use[] {
  return [...new Map(uses.map((use) => [use.name, use])).values()];
}

function tablesOf(list: unknown): Table[] {
  return Array.isArray(list) ? list.filter(isTable) : [];
}

function textsOf(content: unknown): string[] {
  return [content, ...tablesOf(content).map(({ text }) => text)].filter((text) => typeof text === "string");
}
