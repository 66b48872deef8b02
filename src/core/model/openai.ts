import { setTimeout } from "node:timers/promises";
import OpenAI from "openai";
import { Stream } from "openai/streaming";
import { Agent, EnvHttpProxyAgent, fetch as fetchWith, type RequestInit } from "undici";
import { messageOf, quietly, UserError } from "../system/errors";
import { VERSION } from "../system/host";
import { maskSecrets } from "../system/redact";
import { formatNumber, oneLine, shorten } from "../system/text";
import type { ChatModel, ChatReply, ChatRequest } from "./chat-model";
import type { Endpoint } from "./endpoint";
import { bodyOf, ReplyBuilder } from "./openai-format";

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_TIMEOUT_MS = 24 * 60 * 60 * 1000;
const MAX_BODY_BYTES = 32 * 1024 * 1024;
const RETRIES = 2;
const PASSING_FAULTS = [408, 429, 500, 502, 503, 504, 529];
/** llama.cpp reports with a 500 that it cannot take tools, which no retry would change. */
const NO_TOOL_SUPPORT = /tools param requires|(?:not |un)support\w*.{0,20}\btools?\b/i;
const END_OF_STREAM = "[DONE]";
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
    fetch: guardedFetch(endpoint),
    // The library's own pauses cannot be cancelled, and last as long as the server says.
    maxRetries: 0,
    timeout: MAX_TIMEOUT_MS,
  });
  let limitKey: "max_tokens" | "max_completion_tokens" = "max_tokens";

  async function replyWithRetries(request: ChatRequest, signal: AbortSignal): Promise<ChatReply> {
    for (let retries = 0; ; retries++) {
      try {
        const body = { ...bodyOf(endpoint.model, request), [limitKey]: request.maxOutputTokens };
        return await send(client, body, request, signal);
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
        if (!deadline.aborted) throw explained(error, url.host, endpoint);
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
  const stream = onText && true;
  const response = await client.chat.completions.create({ ...body, stream }, { signal }).asResponse();
  // Some servers answer in one piece although they were asked for a stream, and some do the opposite.
  const type = response.headers.get("content-type") ?? "";
  if (type.includes("event-stream") || (stream && !type.includes("application/json"))) {
    await readStream(response, reply);
  } else {
    const text = await response.text();
    reply.add(quietly((): unknown => JSON.parse(text)));
  }
  return reply.finish();
}

/** A stream that ends with neither a finish reason nor its closing line has broken off. */
async function readStream(response: Response, reply: ReplyBuilder): Promise<void> {
  let tail = "";
  const watch = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      tail = (tail + Buffer.from(chunk).toString("latin1")).trimEnd().slice(-END_OF_STREAM.length);
      stream.enqueue(chunk);
    },
  });
  const chunks = Stream.fromSSEResponse(new Response(response.body?.pipeThrough(watch)), new AbortController());
  for await (const chunk of chunks) reply.add(chunk);
  if (!reply.finishReason && tail !== END_OF_STREAM) throw new Error("it broke off before its end");
}

/** Follows no redirect, bounds the body, and sends none of the headers that OPENAI_* variables mean for another server. */
function guardedFetch({ apiKey, proxy }: Endpoint): typeof fetch {
  // Node's own fetch knows no proxy, and gives up on an answer after 300 s whatever the timeout is.
  const patient = { headersTimeout: 0, bodyTimeout: 0 };
  const dispatcher = proxy
    ? new EnvHttpProxyAgent({ ...patient, httpProxy: proxy.url, httpsProxy: proxy.url, noProxy: proxy.except })
    : new Agent(patient);
  const headers = {
    "content-type": "application/json",
    "user-agent": `skilldeck/${VERSION}`,
    ...(apiKey ? { authorization: `Bearer ${apiKey}` } : {}),
  };
  return async (url, init) => {
    const response = await fetchWith(url as string, {
      ...(init as RequestInit),
      headers,
      redirect: "manual",
      dispatcher,
    });
    let bytes = 0;
    const bound = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        if ((bytes += chunk.length) > MAX_BODY_BYTES) throw new Error("it is over 32 MB");
        stream.enqueue(chunk);
      },
    });
    const body = response.body as ReadableStream<Uint8Array> | null;
    return new Response(body?.pipeThrough(bound), { status: response.status, headers: [...response.headers] });
  };
}

/** Throws the error itself if waiting would not help, or would take too long. */
function pauseAfter(error: InstanceType<typeof OpenAI.APIError>, retries: number): number {
  const asked = Number(error.headers?.get("retry-after") ?? NaN) * 1000;
  if (!isPassing(error.status, error.message) || asked > MAX_PAUSE_MS) throw error;
  return asked >= 0 ? asked : 500 * 2 ** retries;
}

function isPassing(status: number | undefined, message: string): boolean {
  return PASSING_FAULTS.includes(status ?? 0) && !NO_TOOL_SUPPORT.test(message);
}

function explained(error: unknown, host: string, { apiKey, proxy }: Endpoint): UserError {
  const clean = (text: string): string => shorten(oneLine(maskSecrets(text, apiKey ? [apiKey] : [])), 300);
  if (error instanceof UserError) return new UserError(error.code, clean(error.message));
  if (error instanceof OpenAI.APIConnectionError) {
    const cause = clean(messageOf((error.cause as Error | undefined)?.cause ?? error.cause ?? error));
    const hint = proxy ? "The request went through the proxy that your environment names." : "Is the server running?";
    return new UserError("model-unreachable", `Cannot connect to ${host}${cause && ` (${cause})`}. ${hint}`);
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
  if (isPassing(status, said))
    return new UserError("model-busy", `${host} is busy, failing or over its rate limit: ${said}`);
  const hint = status === 404 ? " Check the model's name, and whether the URL needs /v1." : "";
  return new UserError("model-rejected", `${host} answered ${said}${hint}`);
}
