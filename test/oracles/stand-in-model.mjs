// Usage: stand-in-model.mjs LOG SKILL COMMAND...
// Runs COMMAND while a chat-completions server answers on loopback. It asks for SKILL once, and logs each request.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import process from "node:process";
import { json } from "node:stream/consumers";

const [log, skill, command, ...args] = process.argv.slice(2);

const server = createServer(async (request, response) => {
  const body = await json(request).catch(() => ({}));
  appendFileSync(log, `${JSON.stringify(body)}\n`);
  const tool = body.tools?.find((offered) => offered.function?.name === "skill")?.function;
  const asks = tool && !body.messages.some(({ role }) => role === "tool");
  const input = asks && JSON.stringify({ [Object.keys(tool.parameters.properties)[0]]: skill });
  const call = { index: 0, id: "call_1", type: "function", function: { name: "skill", arguments: input } };
  const message = { role: "assistant", ...(asks ? { tool_calls: [call] } : { content: "Done." }) };
  const choice = {
    index: 0,
    [body.stream ? "delta" : "message"]: message,
    finish_reason: asks ? "tool_calls" : "stop",
  };
  const answer = JSON.stringify({ id: "1", model: body.model, choices: [choice] });
  response.setHeader("content-type", body.stream ? "text/event-stream" : "application/json");
  response.end(body.stream ? `data: ${answer}\n\ndata: [DONE]\n\n` : answer);
});

server.listen(8099, "127.0.0.1", () => spawn(command, args, { stdio: "inherit" }).on("close", process.exit));
