import OpenAI from "openai";
import { messageOf, UserError } from "../system/errors";
import { maskSecrets } from "../system/redact";
import { formatNumber, shorten } from "../system/text";
import type { ChatMessage, ChatModel, ChatReply, ChatRequest, ToolCall } from "./chat-model";
import type { Endpoint } from "./endpoint";

export const DEFAULT_TIMEOUT_MS = 120_000;
const RETRIES = 2;

/** `timeoutMs` bounds one reply, with its retries and its stream. */
export function openAiModel(endpoint: Endpoint, timeoutMs = DEFAULT_TIMEOUT_MS): ChatModel {
  const url = new URL(endpoint.baseUrl);
  const client = new OpenAI({
    baseURL: url.origin + url.pathname,
    defaultQuery: Object.fromEntries(url.searchParams),
    // Each of these would otherwise come from an OPENAI_* variable that is meant for another server.
    apiKey: endpoint.apiKey ?? "none",
    organization: null,
    project: null,
    logLevel: "off",
    defaultHeaders: endpoint.apiKey ? {} : { Authorization: null },
    fetchOptions: { redirect: "manual" },
    maxRetries: RETRIES,
  });
  return {
    name: endpoint.model,
    async reply(request) {
      const deadline = AbortSignal.timeout(timeoutMs);
      const signal = request.signal ? AbortSignal.any([request.signal, deadline]) : deadline;
      try {
        const reply = await (request.onText ? streamed : whole)(
          client,
          bodyOf(endpoint.model, request),
          signal,
          request.onText,
        );
        // An aborted stream just ends, as if the reply were complete.
        signal.throwIfAborted();
        return reply;
      } catch (error) {
        request.signal?.throwIfAborted();
        if (deadline.aborted)
          throw new UserError("model-timeout", `${url.host} did not answer within ${formatNumber(timeoutMs)} ms.`);
        throw explained(error, url.host, endpoint.apiKey);
      }
    },
  };
}

type Body = OpenAI.ChatCompletionCreateParamsNonStreaming;

function bodyOf(model: string, { messages, tools = [], maxOutputTokens }: ChatRequest): Body {
  const offered = tools.map((tool) => ({ type: "function" as const, function: tool }));
  return {
    model,
    messages: messages.map(wireMessage),
    max_tokens: maxOutputTokens,
    tools: offered.length > 0 ? offered : undefined,
  };
}

function wireMessage(message: ChatMessage): OpenAI.ChatCompletionMessageParam {
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: message.text };
  if (message.role !== "assistant") return { role: message.role, content: message.text };
  const calls = message.toolCalls.map(({ id, ...call }) => ({ id, type: "function" as const, function: call }));
  return { role: "assistant", content: message.text, tool_calls: calls.length > 0 ? calls : undefined };
}

async function whole(client: OpenAI, body: Body, signal: AbortSignal): Promise<ChatReply> {
  const completion = await client.chat.completions.create(body, { signal });
  const message = completion.choices?.[0]?.message;
  if (!message) throw new Error("the reply is not a chat completion");
  const toolCalls = (message.tool_calls ?? []).flatMap((call) =>
    "function" in call ? { id: call.id, name: call.function.name, arguments: call.function.arguments } : [],
  );
  return { text: message.content ?? "", toolCalls, totalTokens: completion.usage?.total_tokens };
}

async function streamed(
  client: OpenAI,
  body: Body,
  signal: AbortSignal,
  onText?: (text: string) => void,
): Promise<ChatReply> {
  const calls = new Map<number, ToolCall>();
  let text = "";
  for await (const chunk of await client.chat.completions.create({ ...body, stream: true }, { signal })) {
    const delta = chunk.choices?.[0]?.delta;
    if (delta?.content) onText?.(delta.content);
    text += delta?.content ?? "";
    for (const part of delta?.tool_calls ?? []) {
      const call = calls.get(part.index) ?? { id: part.id ?? `call_${part.index}`, name: "", arguments: "" };
      call.name += part.function?.name ?? "";
      call.arguments += part.function?.arguments ?? "";
      calls.set(part.index, call);
    }
  }
  return { text, toolCalls: [...calls.values()] };
}

function explained(error: unknown, host: string, apiKey: string | undefined): UserError {
  const status = error instanceof OpenAI.APIError ? (error.status as number | undefined) : undefined;
  const said = shorten(maskSecrets(messageOf(error), apiKey ? [apiKey] : []), 300);
  if (error instanceof OpenAI.APIConnectionError) {
    return new UserError("model-unreachable", `Cannot connect to ${host}. Is the server running?`);
  }
  if (status === undefined) return new UserError("model-failed", `${host} gave no usable answer: ${said}`);
  if (status < 400) return new UserError("model-redirected", `${host} redirects (${status}), which is never followed.`);
  if (status === 401 || status === 403) {
    return new UserError("model-unauthorized", `${host} refused the key (${status}). Check SKILLDECK_LLM_API_KEY.`);
  }
  if (status === 429)
    return new UserError("model-busy", `${host} is over its rate limit (429), after ${RETRIES} retries.`);
  return new UserError("model-rejected", `${host} answered ${said}`);
}
