import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { MessageChannel } from "node:worker_threads";
import { UserError } from "../../src/core/system/errors";
import { EngineClient } from "../../src/engine/client";
import { connect } from "../../src/engine/connection";
import { eventually } from "../support/eventually";
import { checkout, createSandbox, skill } from "../support/sandbox";

describe("the connection between two threads", () => {
  let channel;
  afterEach(() => channel.port1.close());

  function serve(functions) {
    channel = new MessageChannel();
    connect(channel.port1, () => functions);
    return connect(channel.port2, () => ({})).remote;
  }

  it("carries a model whose own request holds a callback and a signal", async () => {
    const remote = serve({
      async ask({ model }) {
        const [controller, words] = [new AbortController(), []];
        const onText = (word) => words.push(word) === 2 && controller.abort();
        return [await model.reply({ signal: controller.signal, onText }), words];
      },
    });
    async function reply({ signal, onText }) {
      onText("one");
      onText("two");
      await once(signal, "abort");
      return "stopped";
    }
    assert.deepEqual(await remote.ask({ model: { reply } }), ["stopped", ["one", "two"]]);
  });

  it("carries a signal that is already aborted", async () => {
    assert.equal(await serve({ isAborted: (signal) => signal.aborted }).isAborted(AbortSignal.abort()), true);
  });

  it("keeps an error's code and next steps", async () => {
    const remote = serve({ fail: () => Promise.reject(new UserError("no-backup", "None.").suggest("initSync")) });
    const error = await remote.fail().catch((thrown) => thrown);
    assert.ok(error instanceof UserError);
    assert.deepEqual([error.code, error.message, error.nextSteps[0].operation], ["no-backup", "None.", "initSync"]);
  });

  it("fails only the call whose result is not plain data", async () => {
    const remote = serve({ bad: () => ({ method() {} }), good: () => 1 });
    await assert.rejects(remote.bad(), /could not be cloned/);
    assert.equal(await remote.good(), 1);
  });
});

describe("the engine", () => {
  const WAIT = 'process.on("SIGTERM", () => {}); console.log("pid " + process.pid); setInterval(() => {}, 1000);\n';
  const realEnv = { ...process.env };
  let sandbox, client, project, crashes, posted;

  function replaceEnv(env) {
    for (const name of Object.keys(process.env)) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, Object.fromEntries(Object.entries(env).filter(([, value]) => value)));
  }

  beforeEach(async () => {
    sandbox = createSandbox(skill("waiter", "Waits for ever.", { files: { "scripts/wait.js": WAIT } }));
    // The worker shares this process's environment, as it shares the extension host's.
    replaceEnv(sandbox.env);
    [crashes, posted] = [0, []];
    const options = { home: sandbox.home, installFolder: checkout, folders: [sandbox.folder], restricted: false };
    client = new EngineClient(
      () => options,
      { postToPage: (message) => void posted.push(message) },
      () => crashes++,
    );
    [project] = await client.api.projects();
  });
  afterEach(() => client.stop().finally(() => replaceEnv(realEnv)));

  async function startScript(signal) {
    let output = "";
    const input = { name: "waiter__wait", onOutput: (_stream, text) => (output += text) };
    const result = client.api.run("runToolAsPerson", project, input, { surface: "editor", signal });
    result.catch(() => undefined);
    await eventually(() => assert.match(output, /pid \d+\n/));
    return { result };
  }

  it("fails a pending call when it dies, and answers the next one", async () => {
    const { result } = await startScript();
    await client.worker.terminate();
    await assert.rejects(result, { code: "engine-crashed", message: /crashed before this was finished/ });
    assert.equal(crashes, 1);
    await client.api.fromPage({ kind: "ready" });
    assert.deepEqual(
      posted[0].changed.map(({ name }) => name),
      ["waiter"],
    );
  });

  it("is paused after three crashes in a row", async () => {
    for (let crash = 0; crash < 3; crash++) {
      await client.api.projects();
      await client.worker.terminate();
    }
    await assert.rejects(client.api.projects(), { code: "engine-paused" });
    assert.equal(client.worker, undefined);
  });

  it("ends and records a cancelled script before it stops", async () => {
    const controller = new AbortController();
    await startScript(controller.signal);
    controller.abort();
    await client.stop();
    assert.equal(JSON.parse(readFileSync(sandbox.path("~/.skilldeck/tool-runs.jsonl"), "utf8")).outcome, "interrupted");
    assert.deepEqual([client.worker, crashes], [undefined, 0]);
    await assert.rejects(client.api.projects(), /switched off/);
  });
});
