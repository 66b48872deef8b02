import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Workspace } from "../../src/core/project/workspace";
import { llmTool } from "../../src/model-tools/llm";
import { calling, closeModelServers, failing, modelServer } from "../support/model-server";
import { skill } from "../support/sandbox";
import { declaring, ECHO, withScripts } from "../support/scripts";

const REQUEST = "inspect the widgets and count their sprockets";
const argsSchema = { type: "object", required: ["port"], properties: { port: { type: "integer" } } };

function demoWith(env = {}) {
  return withScripts(
    {
      "echo.sh": `# Echoes.\n${ECHO}`,
      "serve.sh": ECHO,
      "touch.sh": "touch ran",
      "wipe.sh": "touch ran",
      "big.sh": "yes | head -c 50000",
    },
    {
      env,
      header: declaring({ demo__serve: { argsSchema } }),
      files: {
        "skilldeck.json": { json: { tools: { deny: ["*wipe"] } } },
        ".agents/skills/demo/notes.txt": "Sprockets have teeth.",
        ...skill("aardvark", "Bakes sourdough bread.", { body: "Knead it.", files: { "scripts/bake.sh": "" } }),
      },
    },
  );
}

async function converse(demo, replies, flags = [], request = REQUEST) {
  const { requests, flags: endpoint } = await modelServer(...replies);
  const { code, json, stderr } = await demo.cli(["llm", request, ...endpoint, "--json", ...flags]);
  const results = requests.at(-1).messages.flatMap(({ role, content }) => (role === "tool" ? content : []));
  return { code, json, stderr, requests, results };
}

describe("skilldeck llm", () => {
  afterEach(closeModelServers);

  it("offers the selected skills' allowed tools, runs the calls, and traces them", async () => {
    const demo = demoWith();
    await demo.approve();
    const calls = calling(
      ["demo__echo", { args: "'a b'" }],
      ["demo__serve", { port: 80 }],
      ["read_skill_file", { name: "demo", path: "notes.txt" }],
      ["use_skill", { name: "aardvark" }],
      ["demo__big"],
    );
    const { code, json, requests, results } = await converse(demo, [calls, "Twelve."]);
    const offers = new Map(requests[0].tools.map((tool) => [tool.function.name, tool.function]));
    assert.deepEqual(
      [...offers.keys()],
      ["use_skill", "read_skill_file", "demo__big", "demo__echo", "demo__serve", "demo__touch"],
    );
    assert.equal(offers.get("demo__echo").description, "Echoes. [risk: low]");
    assert.deepEqual(offers.get("demo__serve").parameters, argsSchema);
    assert.match(requests[0].messages[0].content, /Do the work and report back/);
    assert.deepEqual([JSON.parse(results[0]).stdout, JSON.parse(results[1]).stdout], ["[a b]\n", "[port=80]\n"]);
    assert.deepEqual(
      [results[2], results[3].includes("Knead it."), JSON.parse(results[4]).stdout.length],
      ["Sprockets have teeth.", true, 20_000],
    );
    assert.deepEqual([code, json.model, json.selectedSkills, json.response], [0, "mock", ["demo"], "Twelve."]);
    assert.deepEqual(
      { ...json.tool_calls[0], duration_ms: 0 },
      { name: "demo__echo", status: 0, ok: true, duration_ms: 0, dry_run: false },
    );
    assert.deepEqual(
      demo.ledger().map(({ caller, picked_by }) => `${caller} ${picked_by}`),
      Array(3).fill("llm model"),
    );
  });

  it("hands each refusal back to the model and goes on, with --yes too", async () => {
    const demo = demoWith();
    const calls = calling(
      ["demo__touch"],
      ["demo__wipe"],
      ["aardvark__bake"],
      ["demo__echo", "{oops"],
      ["demo__serve", { port: "x" }],
      ["demo__echo", { file: "a" }],
    );
    const { code, json, requests, results } = await converse(demo, [calls, "Sorry."], ["--yes"]);
    assert.deepEqual(
      [code, json.response, json.tool_calls.map(({ status }) => status)],
      [0, "Sorry.", [2, 2, 2, 3, 3, 3]],
    );
    assert.deepEqual(
      json.tool_calls.map(({ error }) => error),
      results,
    );
    [/not approved/, /denied/, /unknown/, /valid JSON/, /"port"/, /no argsSchema/].forEach((why, index) =>
      assert.match(results[index], why),
    );
    assert.equal(requests[1].messages[2].tool_calls[3].function.arguments, "{}");
    assert.equal(existsSync(demo.path("ran")), false);
  });

  for (const flags of [["--no-tools"], ["--max-tool-calls", "0"], ["--tool-dry-run"]]) {
    it(`runs nothing with ${flags.join(" ")}, whatever the model asks`, async () => {
      const demo = demoWith();
      await demo.approve();
      const { json, requests } = await converse(demo, [calling(["demo__touch"]), "Done."], flags);
      const isPreview = flags[0] === "--tool-dry-run";
      assert.deepEqual([existsSync(demo.path("ran")), demo.ledger(), "tools" in requests[0]], [false, [], isPreview]);
      assert.deepEqual(
        json.tool_calls.map(({ dry_run }) => dry_run),
        isPreview ? [true] : [],
      );
    });
  }

  it("stops a model that never does", async () => {
    const forever = calling(...Array(20).fill(["use_skill"]));
    const { code, json, requests } = await converse(demoWith(), [forever], ["--max-tool-calls", "2"]);
    assert.deepEqual([code, requests.length, json.tool_calls.length], [1, 3, 32]);
    assert.match(json.notes[0], /still asked for tools after its 2 rounds/);
  });

  it("asks once more without tools if the first request is rejected", async () => {
    const { json, requests } = await converse(demoWith(), [failing(400, "tools unsupported"), "Plain."]);
    assert.deepEqual([json.response, requests.map((request) => "tools" in request)], ["Plain.", [true, false]]);
    const failed = await converse(demoWith(), [failing(400)]);
    assert.deepEqual([failed.code, failed.requests.length], [1, 2]);
  });

  it("keeps to its limits", async () => {
    const flags = ["--max-output-tokens", "999999", "--max-response-chars", "10", "--top", "1", "--max-chars", "0"];
    const { json, requests } = await converse(demoWith(), ["x".repeat(50)], flags, "use /demo and /aardvark");
    assert.deepEqual([requests[0].max_tokens, json.response.length, json.selectedSkills.length], [128_000, 10, 1]);
    assert.doesNotMatch(requests[0].messages[0].content, /Do the work|Knead/);
    const stalled = await converse(demoWith(), [() => undefined], ["--timeout", "3000"]);
    assert.deepEqual([stalled.code, stalled.json.code], [1, "model-timeout"]);
  });

  it("takes the model from the environment, and prints only the answer", async () => {
    const { url, requests } = await modelServer("Twelve.");
    const env = { PARASITE_SKILL_LLM_URL: url, SKILLDECK_LLM_MODEL: "m", SKILLDECK_LLM_API_KEY: "opaque-key-1" };
    const demo = demoWith({ ...env, OPENAI_ORG_ID: "other", OPENAI_CUSTOM_HEADERS: "x-other: other" });
    const { stdout } = await demo.cli([
      "llm",
      `${REQUEST} in ${demo.path("a.csv")} for ana@example.org with opaque-key-1`,
    ]);
    const [{ headers, messages, max_tokens }] = requests;
    assert.deepEqual([stdout, headers.authorization, max_tokens], ["Twelve.\n", "Bearer opaque-key-1", undefined]);
    assert.equal(messages[1].content, `${REQUEST} in ./a.csv for <email-redacted> with <redacted>`);
    assert.doesNotMatch(JSON.stringify([headers, messages]), /other"|skilldeck-\w{6}\b/);
  });

  it("warns of --api-key without repeating it, and takes --allow-remote", async () => {
    const { stderr, requests } = await converse(demoWith(), ["ok"], ["--api-key", "opaque-key-2", "--allow-remote"]);
    assert.deepEqual(
      [/warning/.test(stderr), stderr.includes("opaque"), requests[0].headers.authorization],
      [true, false, "Bearer opaque-key-2"],
    );
  });

  it("exits 1 without an endpoint, a model, a request or a usable URL", async () => {
    const { url, flags, requests } = await modelServer("unused");
    const { cli } = demoWith();
    const typed = [["x"], ["x", "--endpoint", url], flags, ["x", "--model", "m", "--endpoint", "not-a-url"]];
    const results = await Promise.all(typed.map((words) => cli(["llm", ...words])));
    assert.deepEqual([results.map(({ code }) => code), requests], [[1, 1, 1, 1], []]);
  });

  it("as a tool for models, sends the user's key only to the user's endpoint", async () => {
    const [own, named] = [await modelServer("Own."), await modelServer("Named.")];
    const demo = demoWith({
      SKILLDECK_LLM_URL: own.url,
      SKILLDECK_LLM_MODEL: "m",
      SKILLDECK_LLM_API_KEY: "opaque-key-3",
    });
    for (const endpoint of [undefined, named.url]) {
      await llmTool.call(new Workspace(demo.host, [demo.folder]), { request: REQUEST, endpoint }, { surface: "mcp" });
    }
    assert.deepEqual(
      [own, named].map(({ requests }) => requests[0].headers.authorization),
      ["Bearer opaque-key-3", undefined],
    );
  });
});
