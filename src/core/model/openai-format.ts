import type OpenAI from "openai";
import * as z from "zod";
import { UserError } from "../system/errors";
import { oneLine, shorten } from "../system/text";
import type { ChatMessage, ChatReply, ChatRequest, Extras, ToolCall } from "./chat-model";

/** Of a message's further fields, these arrive in pieces when it is streamed. */
const STREAMED_EXTRA = /reason|think/;

// Servers that call themselves compatible leave out ids and indexes, and send arguments as an object or text in parts.
const messageSchema = z.looseObject({
  role: z.unknown().optional(),
  refusal: z.string().nullish(),
  content: z.union([z.string(), z.array(z.object({ text: z.string().nullish() }))]).nullish(),
  tool_calls: z
    .array(
      z.looseObject({
        type: z.unknown().optional(),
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
  /** Why the model stopped, once the server has said so. */
  finishReason: string | undefined;
  private refusal = "";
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
    this.finishReason = choice?.finish_reason || this.finishReason;
    if (message) this.reply ??= { text: "", toolCalls: [] };
    if (!this.reply) return;
    const { role, content, refusal, tool_calls, ...extras } = message ?? {};
    addExtras(this.reply, extras);
    this.refusal += refusal ?? "";
    const text = Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : content;
    if (text) this.onText?.(text);
    this.reply.text += text ?? "";
    for (const { index, id, type, function: part, ...callExtras } of tool_calls ?? []) {
      const { toolCalls } = this.reply;
      const open = typeof index === "number" ? this.byIndex.get(index) : part?.name ? undefined : toolCalls.at(-1);
      const goesOn = open && choice?.delta && !(id && part?.name && id !== open.id);
      if (!goesOn) toolCalls.push({ id: id || `call_${toolCalls.length}`, name: "", arguments: "" });
      const call = goesOn ? open : toolCalls.at(-1)!;
      if (typeof index === "number") this.byIndex.set(index, call);
      addExtras(call, callExtras);
      call.name ||= part?.name ?? "";
      const given = part?.arguments ?? "";
      call.arguments += typeof given === "string" ? given : JSON.stringify(given);
    }
  }

  finish(): ChatReply {
    const reason = this.finishReason ?? "";
    if (this.refusal) throw new UserError("model-refused", `The model refused: ${shorten(oneLine(this.refusal), 300)}`);
    if (/^refusal$/i.test(reason)) throw new UserError("model-refused", "The model refused to answer.");
    if (/content_filter|safety|recitation|prohibited/i.test(reason))
      throw new UserError("model-filtered", "The provider's content filter stopped the answer.");
    if (/error|abort|insufficient|malformed/i.test(reason)) throw new Error(`it broke off (${reason})`);
    if (!this.reply) throw notACompletion();
    return { ...this.reply, ...(reason === "length" && { cutShort: true }), totalTokens: this.totalTokens };
  }
}

function addExtras(target: { extras?: Extras }, piece: Extras): void {
  for (const [key, value] of Object.entries(piece)) {
    if (value === null || value === undefined) continue;
    const before = (target.extras ??= {})[key];
    if (Array.isArray(before) && Array.isArray(value)) before.push(...(value as unknown[]));
    else if (typeof before === "string" && typeof value === "string" && STREAMED_EXTRA.test(key))
      target.extras[key] = before + value;
    else target.extras[key] = value;
  }
}

function wireMessage(message: ChatMessage): OpenAI.ChatCompletionMessageParam {
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: message.text };
  if (message.role !== "assistant") return { role: message.role, content: message.text };
  const calls = message.toolCalls.map(({ id, extras, ...call }) => ({
    ...extras,
    id,
    type: "function" as const,
    function: call,
  }));
  return {
    ...message.extras,
    role: "assistant",
    content: message.text,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}

function notACompletion(): Error {
  return new Error("it is not a chat completion");
}
