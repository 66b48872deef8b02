import type OpenAI from "openai";
import * as z from "zod";
import type { ChatMessage, ChatReply, ChatRequest, ToolCall } from "./chat-model";

// Servers that call themselves compatible leave out ids and indexes, and send arguments as an object or text in parts.
const messageSchema = z.object({
  content: z.union([z.string(), z.array(z.object({ text: z.string().nullish() }))]).nullish(),
  tool_calls: z
    .array(
      z.object({
        index: z.number().nullish(),
        id: z.string().nullish(),
        function: z.object({ name: z.string().nullish(), arguments: z.unknown().optional() }).nullish(),
      }),
    )
    .nullish(),
});

const pieceSchema = z.object({
  choices: z
    .array(
      z.object({
        message: messageSchema.nullish(),
        delta: messageSchema.nullish(),
        finish_reason: z.string().nullish(),
      }),
    )
    .nullish(),
  usage: z.object({ total_tokens: z.number().nullish() }).nullish(),
});

export function bodyOf(
  model: string,
  { messages, tools = [] }: ChatRequest,
): OpenAI.ChatCompletionCreateParamsNonStreaming {
  const offered = tools.map((tool) => ({ type: "function" as const, function: tool }));
  return { model, messages: messages.map(wireMessage), tools: offered.length > 0 ? offered : undefined };
}

/** Makes one reply from a whole completion, or from a stream's chunks. */
export class ReplyBuilder {
  private reply: ChatReply | undefined;
  private totalTokens: number | undefined;
  private readonly byIndex = new Map<number, ToolCall>();

  constructor(private readonly onText?: (text: string) => void) {}

  add(piece: unknown): void {
    const parsed = pieceSchema.safeParse(piece);
    if (!parsed.success) throw notACompletion();
    this.totalTokens = parsed.data.usage?.total_tokens ?? this.totalTokens;
    const [choice] = parsed.data.choices ?? [];
    const message = choice?.delta ?? choice?.message;
    if (message) this.reply ??= { text: "", toolCalls: [] };
    if (!this.reply) return;
    const { content, tool_calls } = message ?? {};
    const text = Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : content;
    if (text) this.onText?.(text);
    this.reply.text += text ?? "";
    if (choice?.finish_reason === "length") this.reply.cutShort = true;
    for (const { index, id, function: part } of tool_calls ?? []) {
      const { toolCalls } = this.reply;
      const open = typeof index === "number" ? this.byIndex.get(index) : part?.name ? undefined : toolCalls.at(-1);
      const goesOn = open && choice?.delta && !(id && part?.name && id !== open.id);
      if (!goesOn) toolCalls.push({ id: id || `call_${toolCalls.length}`, name: "", arguments: "" });
      const call = goesOn ? open : toolCalls.at(-1)!;
      if (typeof index === "number") this.byIndex.set(index, call);
      call.name ||= part?.name ?? "";
      const given = part?.arguments ?? "";
      call.arguments += typeof given === "string" ? given : JSON.stringify(given);
    }
  }

  finish(): ChatReply {
    if (!this.reply) throw notACompletion();
    return { ...this.reply, totalTokens: this.totalTokens };
  }
}

function wireMessage(message: ChatMessage): OpenAI.ChatCompletionMessageParam {
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: message.text };
  if (message.role !== "assistant") return { role: message.role, content: message.text };
  const calls = message.toolCalls.map(({ id, ...call }) => ({ id, type: "function" as const, function: call }));
  return { role: "assistant", content: message.text, tool_calls: calls.length > 0 ? calls : undefined };
}

function notACompletion(): Error {
  return new Error("it is not a chat completion");
}
