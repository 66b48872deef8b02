import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const servers = [];

export function closeModelServers() {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
}

/** A reply that calls tools, each given as `[name, arguments]`. A string goes out as it is, valid or not. */
export function calling(...calls) {
  const tool_calls = calls.map(([name, input = {}], index) => ({
    id: `id${index}`,
    type: "function",
    function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
  }));
  return { content: null, tool_calls };
}

export function failing(status, message = "no", headers = {}) {
  return (response) =>
    response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(JSON.stringify({ error: { message } }));
}

/**
 * An OpenAI-compatible server on loopback, which gives `replies` in turn and then repeats the last. A reply is text, a
 * message, or a function that writes the response itself. Call `closeModelServers` afterwards.
 */
export async function modelServer(...replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, ...(await json(request)) });
    const reply = replies[Math.min(requests.length, replies.length) - 1];
    if (typeof reply === "function") return reply(response);
    const message = { role: "assistant", ...(typeof reply === "string" ? { content: reply } : reply) };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message }], usage: { total_tokens: 7 } }));
  });
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return { url, requests, flags: ["--endpoint", url, "--model", "mock"] };
}
