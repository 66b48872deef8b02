import { setTimeout } from "node:timers/promises";
import OpenAI from "openai";
import { messageOf, UserError } from "../system/errors";
import { VERSION } from "../system/host";
import { maskSecrets } from "../system/redact";
import { formatNumber, oneLine, shorten } from "../system/text";
import type { ChatModel, ChatReply, ChatRequest } from "./chat-model";
import type { Endpoint } from "./endpoint";
import { bodyOf, ReplyBuilder } from "./openai-format";

export const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_TIMEOUT_MS = 24 * 60 * 60 * 1000;
const MAX_BODY_BYTES = 32 * 1024 * 1024;
const RETRIES = 2;
const PASSING_FAULTS = [429, 502, 503, 504];
const MAX_PAUSE_MS = 20_000;

/** `timeoutMs` bounds one reply, with its retries and its stream. */
export function openAiModel(endpoint: Endpoint, timeoutMs = DEFAULT_TIMEOUT_MS): ChatModel {
  if (!(timeoutMs >= 1)) throw new UserError("invalid-input", "The timeout must be at least 1 ms.");
  const url = new URL(endpoint.baseUrl);
  const client = new OpenAI({
    baseURL: url.origin + url.pathname,
    defaultQuery: Object.fromEntries(url.searchParams),
    apiKey: "set by guardedFetch",
    logLevel: "off",
    fetch: guardedFetch(endpoint.apiKey),
    // The library's own pauses cannot be cancelled, and last as long as the server says.
    maxRetries: 0,
    timeout: MAX_TIMEOUT_MS,
  });
  let limitKey: "max_tokens" | "max_completion_tokens" = "max_tokens";

  async function replyWithRetries(request: ChatRequest, signal: AbortSignal): Promise<ChatReply> {
    for (let retries = 0; ; retries++) {
      try {
        return await send(
          client,
          { ...bodyOf(endpoint.model, request), [limitKey]: request.maxOutputTokens },
          request,
          signal,
        );
      } catch (error) {
        if (!(error instanceof OpenAI.APIError) || retries === RETRIES) throw error;
        // OpenAI's reasoning models take only the newer name, which many local servers ignore.
        if (limitKey === "max_tokens" && error.message.includes("max_completion_tokens"))
          limitKey = "max_completion_tokens";
        else await setTimeout(pauseAfter(error, retries), undefined, { signal });
      }
    }
  }

  return {
    name: endpoint.model,
    async reply(request) {
      const deadline = AbortSignal.timeout(Math.min(Math.round(timeoutMs), MAX_TIMEOUT_MS));
      try {
        return await replyWithRetries(request, request.signal ? AbortSignal.any([request.signal, deadline]) : deadline);
      } catch (error) {
        request.signal?.throwIfAborted();
        if (!deadline.aborted) throw explained(error, url.host, endpoint.apiKey);
        throw new UserError(
          "model-timeout",
          `${url.host} timed out: no whole answer within ${formatNumber(timeoutMs)} ms.`,
        );
      }
    },
  };
}

async function send(
  client: OpenAI,
  body: OpenAI.ChatCompletionCreateParamsNonStreaming,
  { onText }: ChatRequest,
  signal: AbortSignal,
): Promise<ChatReply> {
  const reply = new ReplyBuilder(onText);
  if (!onText) reply.add(await client.chat.completions.create(body, { signal }));
  else
    for await (const chunk of await client.chat.completions.create({ ...body, stream: true }, { signal }))
      reply.add(chunk);
  // An aborted stream just ends, as if the reply were complete.
  signal.throwIfAborted();
  return reply.finish();
}

/** Follows no redirect, bounds the body, and sends none of the headers that OPENAI_* variables mean for another server. */
function guardedFetch(apiKey: string | undefined): typeof fetch {
  const headers = {
    "content-type": "application/json",
    "user-agent": `skilldeck/${VERSION}`,
    ...(apiKey ? { authorization: `Bearer ${apiKey}` } : {}),
  };
  return async (url, init) => {
    const response = await fetch(url, { ...init, headers, redirect: "manual" });
    let bytes = 0;
    const bound = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        if ((bytes += chunk.length) > MAX_BODY_BYTES) throw new Error("it is over 32 MB");
        stream.enqueue(chunk);
      },
    });
    return new Response(response.body?.pipeThrough(bound), response);
  };
}

/** Throws the error itself if waiting would not help, or would take too long. */
function pauseAfter(error: InstanceType<typeof OpenAI.APIError>, retries: number): number {
  const asked = Number(error.headers?.get("retry-after") ?? NaN) * 1000;
  if (!PASSING_FAULTS.includes(error.status ?? 0) || asked > MAX_PAUSE_MS) throw error;
  return asked >= 0 ? asked : 500 * 2 ** retries;
}

function explained(error: unknown, host: string, apiKey: string | undefined): UserError {
  const clean = (text: string): string => shorten(oneLine(maskSecrets(text, apiKey ? [apiKey] : [])), 300);
  if (error instanceof OpenAI.APIConnectionError) {
    const cause = clean(messageOf((error.cause as Error | undefined)?.cause ?? error.cause ?? error));
    return new UserError(
      "model-unreachable",
      `Cannot connect to ${host}${cause && ` (${cause})`}. Is the server running?`,
    );
  }
  const status = error instanceof OpenAI.APIError ? (error.status as number | undefined) : undefined;
  const said = clean(messageOf(error));
  if (status === undefined) return new UserError("model-failed", `${host} gave no usable answer: ${said}`);
  if (status < 400) return new UserError("model-redirected", `${host} redirects (${status}), which is never followed.`);
  if (status === 401 || status === 403) {
    const fault = apiKey ? "refused the key" : "wants a key";
    return new UserError(
      "model-unauthorized",
      `${host} ${fault} (${status}). Set SKILLDECK_LLM_API_KEY, or the editor's key.`,
    );
  }
  if (PASSING_FAULTS.includes(status))
    return new UserError("model-busy", `${host} is busy or over its rate limit: ${said}`);
  const hint = status === 404 ? " Check the model's name, and whether the URL needs /v1." : "";
  return new UserError("model-rejected", `${host} answered ${said}${hint}`);
}
