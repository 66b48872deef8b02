import { messageOf } from "../system/errors";
import type { ChatMessage, ChatModel, ChatRequest, ToolCall, ToolOffer } from "./chat-model";

const MAX_CALLS_PER_ROUND = 16;

export interface LoopTool extends ToolOffer {
  /** A throw goes back to the model as the result, and the loop goes on. */
  call(input: Record<string, unknown>): Promise<{ text: string; isError?: boolean }>;
}

export interface LoopCall {
  name: string;
  input: Record<string, unknown>;
  result: string;
  ok: boolean;
  durationMs: number;
}

export interface LoopRequest extends Omit<ChatRequest, "tools"> {
  tools: LoopTool[];
  /** Replies whose tool calls are carried out. After the last one, the model is asked once more with no tools. */
  maxRounds: number;
}

export interface LoopResult {
  /** The last reply's text. */
  text: string;
  calls: LoopCall[];
  messages: ChatMessage[];
  /** The model still wanted tools when its rounds ran out. */
  exhausted: boolean;
  totalTokens: number;
}

/** Lets a model call tools until it answers or its rounds run out. */
export async function runToolLoop(
  model: ChatModel,
  { tools, maxRounds, ...request }: LoopRequest,
): Promise<LoopResult> {
  const messages = [...request.messages];
  const offers = tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
  const calls: LoopCall[] = [];
  let totalTokens = 0;
  for (let round = 0; ; round++) {
    const mayCall = round < maxRounds && tools.length > 0;
    const { text, toolCalls, ...reply } = await model.reply({
      ...request,
      messages: [...messages],
      tools: mayCall ? offers : [],
    });
    totalTokens += reply.totalTokens ?? 0;
    const accepted = mayCall ? toolCalls.slice(0, MAX_CALLS_PER_ROUND) : [];
    messages.push({ role: "assistant", text, toolCalls: accepted });
    if (accepted.length === 0) return { text, calls, messages, exhausted: toolCalls.length > 0, totalTokens };
    for (const call of accepted) {
      request.signal?.throwIfAborted();
      calls.push(await carryOut(call, tools));
      messages.push({ role: "tool", callId: call.id, text: calls.at(-1)!.result });
    }
  }
}

async function carryOut({ name, arguments: typed }: ToolCall, tools: LoopTool[]): Promise<LoopCall> {
  const started = performance.now();
  let input: Record<string, unknown> = {};
  const finished = (result: string, ok: boolean): LoopCall => ({
    name,
    input,
    result,
    ok,
    durationMs: Math.round(performance.now() - started),
  });
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) return finished(`There is no tool "${name}". Use: ${tools.map((known) => known.name).join(", ")}.`, false);
  try {
    input = parseArguments(typed);
    const { text, isError } = await tool.call(input);
    return finished(text, !isError);
  } catch (error) {
    return finished(messageOf(error), false);
  }
}

function parseArguments(typed: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(typed.trim() || "{}");
    if (value && typeof value === "object" && !Array.isArray(value)) return value as Record<string, unknown>;
  } catch {
    // Falls through to the one message that tells the model what to send.
  }
  throw new Error("The arguments must be one valid JSON object. Call the tool again.");
}
