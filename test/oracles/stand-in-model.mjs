// Usage: stand-in-model.mjs LOG STEPS COMMAND...
// Runs COMMAND while a stand-in model answers on loopback, in the wire formats of OpenAI, Anthropic and Google. STEPS is
// a JSON list of tool calls, `{name, input}`. The model makes them in order and then says "Done". Requests go to LOG.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import process from "node:process";
import { json } from "node:stream/consumers";

const [log, steps, command, ...args] = process.argv.slice(2);
const waiting = JSON.parse(steps);
const DONE = "Done.";

const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");

/** Each takes the call to make, if any, and returns the text of a stream of events or an object to send whole. */
const FORMATS = {
  "/chat/completions"(call, { stream, model }) {
    const calls = call && [{ index: 0, id: call.id, type: "function", function: call.function }];
    const message = { role: "assistant", ...(call ? { tool_calls: calls } : { content: DONE }) };
    const choice = { index: 0, [stream ? "delta" : "message"]: message, finish_reason: call ? "tool_calls" : "stop" };
    const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
    const answer = { id: "1", model, choices: [choice], usage };
    return stream ? `data: ${JSON.stringify(answer)}\n\ndata: [DONE]\n\n` : answer;
  },

  "/responses"(call) {
    const item = call
      ? { type: "function_call", call_id: call.id, ...call.function }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: DONE }] };
    return named([
      { type: "response.created", response: { id: "1" } },
      { type: "response.output_item.done", item },
      {
        type: "response.completed",
        response: { id: "1", usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } },
      },
    ]);
  },

  "/messages"(call, { model }) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const block = call ? { type: "tool_use", id: call.id, name: call.name, input: {} } : { type: "text", text: "" };
    const delta = call
      ? { type: "input_json_delta", partial_json: call.function.arguments }
      : { type: "text_delta", text: DONE };
    const message = { id: `msg_${waiting.length}`, type: "message", role: "assistant", model, content: [], usage };
    return named([
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ]);
  },

  ":streamGenerateContent"(call) {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: DONE };
    const candidate = { content: { role: "model", parts: [part] }, finishReason: "STOP" };
    const usageMetadata = { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 };
    return `data: ${JSON.stringify({ candidates: [candidate], usageMetadata })}\n\n`;
  },
};

/** A request without tools is a side question, such as one for the conversation's title. */
function nextCall({ tools }) {
  const step = tools?.length > 0 && waiting.shift();
  if (!step) return undefined;
  return {
    ...step,
    id: `call_${waiting.length}`,
    function: { name: step.name, arguments: JSON.stringify(step.input) },
  };
}

const server = createServer(async (request, response) => {
  const body = await json(request).catch(() => ({}));
  const format = Object.keys(FORMATS).find((ending) => request.url.split("?")[0].endsWith(ending));
  if (!format) return response.writeHead(404).end();
  appendFileSync(log, `${JSON.stringify(body)}\n`);
  const answer = FORMATS[format](nextCall(body), body);
  response.setHeader("content-type", typeof answer === "string" ? "text/event-stream" : "application/json");
  response.end(typeof answer === "string" ? answer : JSON.stringify(answer));
});

server.listen(8099, "127.0.0.1", () => spawn(command, args, { stdio: "inherit" }).on("close", process.exit));
