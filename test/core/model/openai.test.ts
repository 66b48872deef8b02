import assert from "node:assert/strict";
import { openAiModel } from "../../../src/core/model/openai";
import { closeModelServers, failing, modelServer } from "../../support/model-server";

const KEY = "opaque-model-key";
const messages = [{ role: "user", text: "hi" }];

function ask({ url }, request = {}, timeoutMs = 60_000) {
  return openAiModel({ baseUrl: url, model: "mock", apiKey: KEY }, timeoutMs).reply({ messages, ...request });
}

function streaming(deltas, end = "data: [DONE]\n\n") {
  return (response) => {
    response.setHeader("content-type", "text/event-stream");
    for (const delta of deltas) response.write(`data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`);
    if (end) response.end(end);
  };
}

describe("an OpenAI-compatible endpoint", () => {
  afterEach(closeModelServers);

  it("gets the key as a bearer token, at /chat/completions", async () => {
    const server = await modelServer("hello");
    assert.deepEqual(await ask(server, { maxOutputTokens: 5 }), { text: "hello", toolCalls: [], totalTokens: 7 });
    const [{ url, headers, max_tokens, tools }] = server.requests;
    assert.deepEqual(
      [url, headers.authorization, max_tokens, tools],
      ["/v1/chat/completions", `Bearer ${KEY}`, 5, undefined],
    );
  });

  it("may stream text, and calls in pieces", async () => {
    const piece = (index, part, id) => ({ tool_calls: [{ index, id, function: part }] });
    const server = await modelServer(
      streaming([
        ...[{ content: "He" }, { content: "y" }],
        ...[
          piece(0, { name: "a", arguments: '{"x"' }, "1"),
          piece(1, { name: "b" }, "2"),
          piece(0, { arguments: ":1}" }),
        ],
      ]),
    );
    const heard = [];
    const { text, toolCalls } = await ask(server, { onText: (part) => heard.push(part) });
    assert.deepEqual([heard, text], [["He", "y"], "Hey"]);
    assert.deepEqual(toolCalls, [
      { id: "1", name: "a", arguments: '{"x":1}' },
      { id: "2", name: "b", arguments: "" },
    ]);
  });

  it("may leave out ids, and send arguments as an object and text in parts", async () => {
    const tool_calls = [{ function: { name: "a", arguments: { x: 1 } } }, { function: { name: "b", arguments: "{}" } }];
    const { text, toolCalls } = await ask(await modelServer({ content: [{ type: "text", text: "ok" }], tool_calls }));
    assert.deepEqual(
      [text, toolCalls.map(Object.values)],
      [
        "ok",
        [
          ["call_0", "a", '{"x":1}'],
          ["call_1", "b", "{}"],
        ],
      ],
    );
  });

  it("is asked again after a 429, twice at most, and not at all if the wait is long", async () => {
    const busy = failing(429, "slow down", { "retry-after": "0" });
    assert.equal((await ask(await modelServer(busy, "now"))).text, "now");
    for (const [reply, attempts] of [
      [busy, 3],
      [failing(429, "later", { "retry-after": "3600" }), 1],
    ]) {
      const server = await modelServer(reply);
      await assert.rejects(ask(server), { code: "model-busy", message: /429/ });
      assert.equal(server.requests.length, attempts);
    }
  });

  it("gets the newer name of the token limit if it asks for that", async () => {
    const server = await modelServer(failing(400, "Use 'max_completion_tokens' instead."), "ok");
    await ask(server, { maxOutputTokens: 5 });
    assert.deepEqual([server.requests[1].max_tokens, server.requests[1].max_completion_tokens], [undefined, 5]);
  });

  it("is not followed to another address", async () => {
    const elsewhere = await modelServer("reached");
    const server = await modelServer(failing(307, "", { location: `${elsewhere.url}/chat/completions` }));
    await assert.rejects(ask(server), { code: "model-redirected" });
    assert.deepEqual(elsewhere.requests, []);
  });

  for (const [fault, reply, expected] of [
    ["a 401", failing(401, KEY), { code: "model-unauthorized", message: /refused the key \(401\)/ }],
    [
      "an error that quotes the key",
      failing(400, `bad ${KEY}`),
      { code: "model-rejected", message: /400 bad <redacted>$/ },
    ],
    ["a web page", (response) => response.end("<html>"), { code: "model-failed", message: /not a chat completion/ }],
    ["JSON of another kind", { tool_calls: "x" }, { code: "model-failed" }],
    ["a body of 40 MB", (response) => response.end("x".repeat(40e6)), { code: "model-failed", message: /over 32 MB/ }],
  ]) {
    it(`ends in a clear message on ${fault}`, async () => assert.rejects(ask(await modelServer(reply)), expected));
  }

  it("ends in a clear message when it is not there", async () => {
    const server = await modelServer("");
    closeModelServers();
    await assert.rejects(ask(server), { code: "model-unreachable", message: /ECONNREFUSED/ });
  });

  it("times out on a stalled stream, and can be cancelled", async () => {
    const server = await modelServer(streaming([{ content: "He" }], ""));
    await assert.rejects(ask(server, { onText() {} }, 500), { code: "model-timeout" });
    const cancel = new AbortController();
    await assert.rejects(ask(server, { onText: () => cancel.abort(), signal: cancel.signal }), { name: "AbortError" });
  });
});
