import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { resolveEndpoint } from "../../../src/core/model/endpoint";
import { openAiModel } from "../../../src/core/model/openai";
import { runToolLoop } from "../../../src/core/model/tool-loop";
import { askModel } from "../../../src/operations/models/llm";
import { calling, closeModelServers, failing, modelServer } from "../../support/model-server";
import { createSandbox, person } from "../../support/sandbox";

const messages = [{ role: "user", text: "hi" }];
const tools = [{ name: "a", description: "", parameters: {}, call: async () => ({ text: "ok" }) }];
const modelAt = ({ url }) => openAiModel({ baseUrl: url, model: "mock", apiKey: undefined });
const ask = (server) => askModel.run(createSandbox().project(), { request: "hi", model: modelAt(server) }, person);

const ending = (message, finish_reason) => (response) =>
  response.setHeader("content-type", "application/json").end(JSON.stringify({ choices: [{ message, finish_reason }] }));

const streaming =
  (deltas, end = "data: [DONE]\n\n") =>
  (response) => {
    const events = deltas.map((delta) => `data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`);
    response.setHeader("content-type", "text/event-stream").end(events.join("") + end);
  };

describe("today's model APIs", () => {
  afterEach(closeModelServers);

  it("get their own message back as it came, whole or streamed", async () => {
    const call = {
      ...calling(["a", '{"x": 1}']).tool_calls[0],
      extra_content: { google: { thought_signature: "sig" } },
    };
    const message = { role: "assistant", content: "", reasoning_content: "I think so.", tool_calls: [call] };
    const pieces = [
      { reasoning_content: "I think" },
      { reasoning_content: " so." },
      { reasoning_content: null, tool_calls: [call] },
    ];
    for (const reply of [message, streaming(pieces)]) {
      const server = await modelServer(reply, "done");
      await runToolLoop(modelAt(server), { messages, tools, maxRounds: 2, onText() {} });
      assert.deepEqual(server.requests[1].messages[1], message);
    }
  });

  it("are asked again after a 500 or a 529, still with tools and with no limit on tokens", async () => {
    const now = { "retry-after": "0" };
    const server = await modelServer(failing(500, "oops", now), failing(529, "overloaded", now), "done");
    assert.equal((await ask(server)).complete, true);
    assert.deepEqual(
      server.requests.map(({ tools, max_tokens }) => [tools.length, max_tokens]),
      Array(3).fill([2, undefined]),
    );
    await assert.rejects(ask(await modelServer(failing(500, "oops", now))), { code: "model-busy" });
  });

  it("are asked without tools where a 500 says that they take none", async () => {
    const server = await modelServer(failing(500, "tools param requires --jinja flag"), "done");
    assert.deepEqual([(await ask(server)).response, server.requests[1].tools], ["done", undefined]);
  });

  for (const [fault, reply, expected] of [
    [
      "a refusal",
      ending({ content: null, refusal: "I cannot." }, "stop"),
      { code: "model-refused", message: /I cannot/ },
    ],
    ["a filtered answer", ending({ content: "He" }, "content_filter"), { code: "model-filtered" }],
    ["a stream that breaks off", streaming([{ content: "He" }], ""), { code: "model-failed", message: /broke off/ }],
  ]) {
    it(`report ${fault}`, async () => assert.rejects(ask(await modelServer(reply)), expected));
  }

  it("report an empty answer, and one that ran out of tokens", async () => {
    for (const reply of [ending({ content: "" }, "stop"), ending({ content: "He" }, "length")]) {
      const { complete, notes } = await ask(await modelServer(reply));
      assert.deepEqual([complete, notes.length], [false, 1]);
    }
  });

  it("may ignore the request for a stream", async () => {
    const heard = [];
    await modelAt(await modelServer("whole")).reply({ messages, onText: (text) => heard.push(text) });
    assert.deepEqual(heard, ["whole"]);
  });

  it("may take longer than Node's own limit for an answer, here shortened from 300 s", async () => {
    const usual = getGlobalDispatcher();
    setGlobalDispatcher(new Agent({ headersTimeout: 1 }));
    const server = await modelServer((response) => setTimeout(ending({ content: "late" }), 2000, response));
    const reply = await modelAt(server)
      .reply({ messages })
      .finally(() => setGlobalDispatcher(usual));
    assert.equal(reply.text, "late");
  });

  it("are reached through the proxy that the environment names, unless they are on this machine", async () => {
    const tunnels = [];
    const proxy = createServer().on("connect", ({ url }, socket) => {
      tunnels.push(url);
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    const env = { HTTPS_PROXY: `127.0.0.1:${proxy.address().port}` };
    const reply = (endpoint) =>
      openAiModel(resolveEndpoint({ endpoint, model: "m", allowRemote: true }, env)).reply({ messages });
    try {
      await assert.rejects(reply("https://model.invalid/v1"), { code: "model-unreachable", message: /proxy/i });
      assert.equal((await reply((await modelServer("near")).url)).text, "near");
      assert.deepEqual(tunnels, ["model.invalid:443"]);
    } finally {
      proxy.close();
    }
  });
});
