import { messageOf, quietly, UserError } from "../system/errors";
import { isMap } from "../system/json";
import { shorten } from "../system/text";
import type { ChatMessage, ChatModel, ChatRequest, ToolCall, ToolOffer } from "./chat-model";

const MAX_CALLS_PER_ROUND = 16;

export interface LoopTool extends ToolOffer {
  /** Not offered. A model that asks for it all the same gets `call`'s own refusal. */
  hidden?: boolean;
  /** A throw goes back to the model as the result, and the loop goes on. */
  call(input: Record<string, unknown>): Promise<{ text: string; isError?: boolean; status?: number }>;
}

export interface LoopCall {
  name: string;
  input: Record<string, unknown>;
  result: string;
  ok: boolean;
  /** The tool's own, or the exit code of its refusal. */
  status: number;
  /** The tool did not run, and `result` says why. */
  refused: boolean;
  durationMs: number;
}

interface LoopRequest extends Omit<ChatRequest, "tools"> {
  tools: LoopTool[];
  /** Replies whose tool calls are carried out. After the last one, the model is asked once more with no tools. */
  maxRounds: number;
  onCall?(call: LoopCall): void;
}

export interface LoopResult {
  /** The last reply's text. */
  text: string;
  calls: LoopCall[];
  messages: ChatMessage[];
  /** The model still wanted tools when its rounds ran out. */
  exhausted: boolean;
  /** The last reply ran into `maxOutputTokens`. */
  cutShort: boolean;
  totalTokens: number;
}

/** Lets a model call tools until it answers or its rounds run out. */
export async function runToolLoop(
  model: ChatModel,
  { tools, maxRounds, onCall, ...request }: LoopRequest,
): Promise<LoopResult> {
  const messages = [...request.messages];
  const offers = tools.flatMap(({ name, description, parameters, hidden }) =>
    hidden ? [] : { name, description, parameters },
  );
  const calls: LoopCall[] = [];
  let totalTokens = 0;
  for (let round = 0; ; round++) {
    const mayCall = round < maxRounds && tools.length > 0;
    const reply = await model.reply({ ...request, messages: [...messages], tools: mayCall ? offers : [] });
    const { text, toolCalls, cutShort = false } = reply;
    totalTokens += reply.totalTokens ?? 0;
    const accepted = mayCall ? toolCalls.slice(0, MAX_CALLS_PER_ROUND) : [];
    // Servers parse the arguments of earlier calls too, and fail the whole request on broken ones.
    const remembered = accepted.map((call) =>
      call.arguments.trim() && parseArguments(call.arguments) ? call : { ...call, arguments: "{}" },
    );
    messages.push({ role: "assistant", text, toolCalls: remembered, ...(reply.extras && { extras: reply.extras }) });
    if (accepted.length === 0) return { text, calls, messages, exhausted: toolCalls.length > 0, cutShort, totalTokens };
    for (const call of accepted) {
      request.signal?.throwIfAborted();
      const done = await carryOut(call, tools);
      calls.push(done);
      onCall?.(done);
      messages.push({ role: "tool", callId: call.id, text: done.result });
    }
  }
}

async function carryOut(call: ToolCall, tools: LoopTool[]): Promise<LoopCall> {
  const started = performance.now();
  const [name, input] = [shorten(call.name, 200), parseArguments(call.arguments)];
  const finished = (result: string, status: number, refused: boolean): LoopCall => {
    const durationMs = Math.round(performance.now() - started);
    return { name, input: input ?? {}, result, ok: status === 0, status, refused, durationMs };
  };
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) {
    const known = tools.flatMap((offered) => (offered.hidden ? [] : offered.name)).join(", ");
    return finished(`The tool "${name}" is unknown. Use: ${known}.`, 2, true);
  }
  if (!input) return finished("The arguments must be one valid JSON object. Call the tool again.", 3, true);
  try {
    const { text, isError = false, status = Number(isError) } = await tool.call(input);
    return finished(text, status, false);
  } catch (error) {
    return finished(messageOf(error), error instanceof UserError ? error.exitCode : 1, true);
  }
}

function parseArguments(typed: string): Record<string, unknown> | undefined {
  const value = quietly((): unknown => JSON.parse(typed.trim() || "{}"));
  return isMap(value) ? value : undefined;
}
