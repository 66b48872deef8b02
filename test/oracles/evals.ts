import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { agentSandbox, PROGRAMS, putOnPath, RECORDED_AGENTS } from "../support/agents";
import { checkout, cliPath, skill } from "../support/sandbox";
import { AGENTS } from "./agents";
import { runIsolated } from "./isolation";
import { program } from "./real-clients";

const RUN = "evals run alpha --isolated --runs 1 --concurrency 1";

const QUIET = {
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
};

/** The user's settings that point each client at the stand-in model, where variables cannot. */
const SETTINGS = {
  "~/.codex/config.toml":
    'model = "stand-in"\nmodel_provider = "local"\n[model_providers.local]\nname = "local"\n' +
    'base_url = "http://127.0.0.1:8099/v1"\nwire_api = "responses"\n',
  "~/.gemini/settings.json": {
    json: { security: { auth: { selectedType: "gemini-api-key" } }, model: { name: "gemini-2.5-pro" } },
  },
  "~/.config/opencode/opencode.json": { json: { model: "local/stand-in" } },
};

/** How each client's model writes a file. */
const WRITE = {
  "claude-code": { name: "Write", input: { file_path: "total.txt", content: "42" } },
  codex: AGENTS.codex.shell("printf 42 > total.txt"),
  copilot: { name: "create", input: { path: "total.txt", file_text: "42" } },
  gemini: { name: "write_file", input: { file_path: "total.txt", content: "42" } },
  opencode: { name: "write", input: { filePath: "total.txt", content: "42" } },
};

/** Runs `evals run` on the real client, which a script on PATH starts so that its output can be kept. */
async function runSuite(client, flags, steps, { signedIn = true, words = RUN, connected = false } = {}) {
  const usersOwn = ["~/.agents/skills", "~/.claude/skills"].map((root) => skill("users-own", "Is hidden.", { root }));
  const sandbox = agentSandbox({ more: Object.assign({}, signedIn && SETTINGS, ...usersOwn) });
  if (connected) assert.equal((await sandbox.cli(["connect", "--client", client, "--yes"])).code, 0);
  const log = join(sandbox.root, "requests.jsonl");
  const tap = `"${sandbox.root}/output-$(ls "${sandbox.root}" | grep -c "^output-[0-9]*$")"`;
  const bin = putOnPath(
    sandbox,
    PROGRAMS[client],
    `#!/bin/sh\nfile=${tap}\n"${program(client)}" "$@" 2> "$file.err" | (trap "" TERM; tee "$file")\ncat "$file.err" >&2\n[ -s "$file" ] || cp "$file.err" "$file"\nrm "$file.err"\n`,
  );
  // OpenCode loads a skill only if it finds ripgrep, which Codex's package brings.
  const PATH = [bin, join(program("codex"), "../../codex-path"), dirname(process.execPath), "/usr/bin", "/bin"];
  const command = ["node", cliPath, ...words.split(" "), "--yes", "--json"];
  const { stdout, stderr } = await runIsolated(
    sandbox,
    [
      "node",
      join(__dirname, "stand-in-model.mjs"),
      log,
      JSON.stringify(steps),
      ...command,
      "--agent",
      client,
      ...flags,
    ],
    {
      env: { ...QUIET, ...(signedIn && AGENTS[client].env), PATH: PATH.join(":") },
      readable: [__dirname, dirname(cliPath), join(checkout, "package.json")],
    },
  );
  assert.ok(stdout, stderr);
  const outputs = readdirSync(sandbox.root).filter((name) => /^output-\d+$/.test(name));
  const requests = existsSync(log) ? readFileSync(log, "utf8") : "";
  return {
    run: JSON.parse(stdout),
    requests,
    outputs: outputs.sort().map((name) => readFileSync(join(sandbox.root, name), "utf8")),
  };
}

/** Keeps the events that a client printed, without their bulky parts, such as its system prompt. */
function record(client, outputs) {
  if (!process.argv.includes("--record")) return;
  const recorded = existsSync(RECORDED_AGENTS) ? JSON.parse(readFileSync(RECORDED_AGENTS, "utf8")) : {};
  for (const [name, output] of Object.entries(outputs)) {
    const lines = output.replace(/\/tmp\/skilldeck-[\w-]+/g, "/tmp/run").split("\n");
    (recorded[client] ??= {})[name] = lines.filter((line) => line && line.length < 2500);
  }
  writeFileSync(RECORDED_AGENTS, `${JSON.stringify(recorded, null, 1)}\n`);
}

/** Whether `evals run --agent` starts each real client, and reads what it does. */
export const EVALS = Object.keys(PROGRAMS)
  .flatMap((client) => [
    {
      name: `evals triggers ${client}`,
      async run() {
        const flags = ["--case", "trigger-1,trigger-2"];
        const { run, requests, outputs } = await runSuite(client, flags, [AGENTS[client].load("alpha")]);
        record(client, { loads: outputs[0], declines: outputs[1] });
        assert.deepEqual(
          run.triggers?.results.map(({ triggers, runs }) => `${triggers}/${runs}`),
          ["1/1", "0/1"],
          JSON.stringify(run.notes ?? run),
        );
        assert.equal(run.verdict, "PASS");
        assert.ok(run.usage.tokens > 0, "No tokens were counted.");
        assert.match(requests, /trails/, "The rival is not listed.");
        assert.doesNotMatch(requests, /users-own/, "The user's own skill is listed.");
        return "one query loads the skill and one does not";
      },
    },
    {
      name: `evals offer ${client}`,
      async run() {
        const flags = ["--case", "trigger-1", "--compare-hooks"];
        const steps = [AGENTS[client].load("alpha")];
        const { run, requests } = await runSuite(client, flags, steps, { connected: true });
        assert.equal(run.failure, null, JSON.stringify(run.notes ?? run));
        const asked = requests.split("\n").filter((line) => line.includes('"tools":[{'));
        const offers = [asked[0], asked.at(-1)].map((request) => request.split("[Skilldeck]").length - 1);
        assert.deepEqual(offers, [0, 1], "Only the second run has the offer.");
        assert.doesNotMatch(requests, /use_skill|users-own/, "The user's connection to Skilldeck takes part.");
        assert.equal(run.offer_delivery, ["claude-code", "copilot"].includes(client) ? "hook" : "request");
        return `the offer arrives by ${run.offer_delivery}, and the user's own connection stays out`;
      },
    },
    {
      name: `evals case ${client}`,
      async run() {
        const { run, outputs } = await runSuite(client, ["--case", "1"], [AGENTS[client].load("alpha"), WRITE[client]]);
        record(client, { works: outputs[0] });
        assert.deepEqual(
          [run.shares?.with_skill, run.shares?.without_skill],
          [[1], [0]],
          JSON.stringify(run.tests ?? run),
        );
        return "it writes the file with the skill, and not without";
      },
    },
    {
      name: `evals text ${client}`,
      async run() {
        const { run } = await runSuite(client, [], [], { words: "examples write alpha" });
        // The stand-in says "Done.", which is an answer but no list of examples.
        assert.deepEqual(run.failed, ["alpha"], JSON.stringify(run));
        return "it answers as a model";
      },
    },
  ])
  .concat(
    // Without a network, Codex and OpenCode only keep trying to connect.
    ["claude-code", "copilot", "gemini"].map((client) => ({
      name: `evals signed-out ${client}`,
      async run() {
        const { run, outputs } = await runSuite(client, ["--case", "trigger-1"], [], { signedIn: false });
        record(client, { "signed-out": outputs[0] });
        assert.deepEqual(
          [run.verdict, run.failure?.code],
          ["NOT MEASURED", "model-signed-out"],
          JSON.stringify([run.notes, outputs]),
        );
        return run.failure.message;
      },
    })),
  );
