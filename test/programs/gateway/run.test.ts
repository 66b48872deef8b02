import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { mock } from "node:test";
import { scriptEnvironment } from "../../../src/core/gateway/environment";
import { runTool } from "../../../src/core/gateway/run";
import { switchSkills } from "../../../src/operations/skills/skills";
import { person } from "../../support/sandbox";
import { ECHO, untilGone, withScripts } from "../../support/scripts";

const pidsIn = (text) => text.trim().split(/\s+/).map(Number);

describe("running a tool", () => {
  it("returns both streams as they were written, and records the run", async () => {
    const demo = withScripts({
      "go.py": 'import sys\nprint("a  é\\n\\n/api/users")\nprint("careful", file=sys.stderr)\n',
    });
    const result = await demo.asPerson({ name: "demo__go", args: "x 'y z'" });
    assert.deepEqual([result.ok, result.stdout, result.stderr], [true, "a  é\n\n/api/users\n", "careful\n"]);
    const [{ ts, duration_ms, digest, id, ...record }] = demo.ledger();
    assert.ok(Date.parse(ts) && duration_ms >= 0 && digest.length === 64 && id);
    assert.deepEqual(record, {
      ...{
        name: "demo__go",
        skill: "demo",
        outcome: "ok",
        status: 0,
        args: "x 'y z'",
        stdout_chars: 17,
        stderr_chars: 8,
      },
      ...{ caller: "cli", picked_by: "person", terminal: false, project: demo.folder, sandbox: "none", v: 1 },
    });
  });

  it("starts in the project with no input, SKILL_DIR and only the allowed variables", async () => {
    const config = { tools: { env: ["WANTED", "SKILLDECK_LLM_API_KEY"] } };
    const demo = withScripts(
      { "go.sh": 'cat; echo "$PWD $SKILL_DIR $WANTED [$OTHER$SKILLDECK_LLM_API_KEY]"' },
      {
        files: { "~/.skilldeck/config.json": { json: config } },
        env: { WANTED: "1", OTHER: "2", SKILLDECK_LLM_API_KEY: "3" },
      },
    );
    assert.equal((await demo.asPerson("demo__go")).stdout, `${demo.folder} ${demo.path(".agents/skills/demo")} 1 []\n`);
  });

  it("matches variables by Windows' rules there", () => {
    const env = { Path: "C:\\bin", SystemRoot: "C:\\Windows", Api_Url: "u", OTHER: "o" };
    const passed = (platform) => Object.keys(scriptEnvironment({ env, platform }, ["API_URL"], {}));
    assert.deepEqual(
      [passed("win32"), passed("linux")],
      [
        ["Path", "SystemRoot", "Api_Url"],
        ["Path", "SystemRoot"],
      ],
    );
  });

  it("masks a secret in the output and in the record", async () => {
    const demo = withScripts({ "go.sh": ECHO }, { env: { MY_TOKEN: "opaque-value-1" } });
    const { stdout } = await demo.asPerson({ name: "demo__go", args: ["opaque-value-1", "--password", "hunter22"] });
    assert.match(stdout, /^\[<redacted>\]/);
    assert.equal(demo.ledger()[0].args, "<redacted> --password <redacted>");
  });

  it("streams output before the script ends, and stops it on cancel", async () => {
    const demo = withScripts({ "go.sh": "sleep 600 & echo $$ $!; wait" });
    const cancel = new AbortController();
    const result = await demo.asPerson(
      { name: "demo__go", onOutput: () => cancel.abort() },
      { ...person, signal: cancel.signal },
    );
    assert.deepEqual([result.outcome, demo.ledger()[0].outcome], ["interrupted", "interrupted"]);
    await untilGone(pidsIn(result.stdout));
  });

  it("needs only half a second to end a cancelled script that ignores SIGTERM", async () => {
    const demo = withScripts({ "go.sh": "trap '' TERM; sleep 600 & echo $$ $!; wait" });
    const cancel = new AbortController();
    // The timers that the cancellation sets get just this much time, so a longer wait would never end.
    const onOutput = () => {
      mock.timers.enable({ apis: ["setTimeout"] });
      cancel.abort();
      mock.timers.tick(500);
      mock.timers.reset();
    };
    const result = await demo.asPerson({ name: "demo__go", onOutput }, { ...person, signal: cancel.signal });
    assert.equal(result.outcome, "interrupted");
    await untilGone(pidsIn(result.stdout));
  });

  it("names the tool when it is asked for by its script's path", async () => {
    const demo = withScripts({ "go.sh": "" });
    for (const path of ["scripts/go.sh", "go.sh", "$SKILL_DIR/scripts/go.sh"])
      await assert.rejects(demo.asModel(path), /Did you mean demo__go\?$/);
    await assert.rejects(demo.asModel("scripts/other.sh"), /No tool is named "scripts\/other.sh"\.$/);
  });

  it("records a run that a client's agent typed as that client's", async () => {
    const demo = withScripts({ "go.sh": "" });
    await demo.approve();
    await demo.cli(["tools", "run", "demo__go"]);
    const call = { tool_name: "Bash", tool_input: { command: "skilldeck tools run demo__go" } };
    const input = JSON.stringify({ hook_event_name: "PreToolUse", session_id: "1", cwd: demo.folder, ...call });
    await demo.cli(["hook", "--client", "codex"], { input });
    await demo.cli(["tools", "run", "demo__go"]);
    assert.deepEqual(
      demo.ledger().map(({ caller, picked_by, sandbox }) => `${caller} ${picked_by} ${sandbox}`),
      ["cli person none", "codex model none"],
    );
  });

  it("records why a model's pick was refused, without what the model is told to do", async () => {
    const demo = withScripts({ "go.sh": "" });
    await assert.rejects(demo.asModel("demo__go"), /demo__go is not approved\. Ask the user/);
    assert.equal(demo.ledger()[0].reason, "demo__go is not approved.");
  });

  it("sends SIGTERM at the timeout, then kills what ignores it, in whatever session", async () => {
    const script = `const { spawn } = require("node:child_process");
      const child = spawn("sh", ["-c", "trap '' TERM; sleep 600"], { detached: process.platform === "linux", stdio: "ignore" });
      process.on("SIGTERM", () => console.error("asked"));
      console.log(process.pid, child.pid);
      setInterval(() => {}, 1000);`;
    const result = await withScripts({ "go.js": script }).asPerson({ name: "demo__go", timeoutMs: 4000 });
    assert.deepEqual([result.outcome, result.status, result.stderr], ["timeout", 1, "asked\n"]);
    assert.match(result.notes[0], /timed out after 4,000 ms/);
    await untilGone(pidsIn(result.stdout));
  });

  it("does not wait for a child that the script leaves behind", async () => {
    const result = await withScripts({ "go.sh": "sleep 600 & echo $!" }).asPerson("demo__go");
    assert.equal(result.outcome, "ok");
    await untilGone(pidsIn(result.stdout));
  });

  it("keeps the start of 50 MB, and counts the rest", async () => {
    const demo = withScripts({ "go.sh": "yes 0123456789 | head -c 50000000" });
    const { ok, stdout, truncated } = await demo.asPerson({ name: "demo__go", timeoutMs: 100_000 });
    assert.deepEqual([ok, stdout.length, truncated, demo.ledger()[0].stdout_chars], [true, 200_000, true, 50_000_000]);
  });

  it("reports the script's own exit code, or the signal that ended it", async () => {
    const demo = withScripts({ "fail.sh": "exit 7", "die.sh": "kill -9 $$" });
    assert.deepEqual([(await demo.asPerson("demo__fail")).status, (await demo.asPerson("demo__die")).status], [7, 137]);
  });

  it("says when a script fails for how it was saved", async () => {
    const demo = withScripts({ "crlf.sh": "set -e\r\nexit 0\r\n", "wide.py": Buffer.from("\ufeffprint(", "utf16le") });
    assert.match((await demo.asPerson("demo__crlf")).notes[0], /CRLF/);
    assert.match((await demo.asPerson("demo__wide")).notes[0], /UTF-16/);
  });

  it("names a missing interpreter, and runs JavaScript without Node on the PATH", async () => {
    const demo = withScripts({ "a.py": "", "b.ps1": "", "c.js": "console.log(1)" }, { env: { PATH: "/nowhere" } });
    await assert.rejects(demo.asPerson("demo__a"), { exitCode: 2, message: /python3 or python/ });
    await assert.rejects(demo.asPerson("demo__b"), { exitCode: 2, message: /pwsh/ });
    assert.equal((await demo.asPerson("demo__c")).stdout, "1\n");
  });

  for (const [cause, files, message] of [
    ["a deny pattern", { "skilldeck.json": { json: { tools: { deny: ["demo__*"] } } } }, /denied by "demo__\*"/],
    [
      "a parent's deny under a nearer {}",
      { "../skilldeck.json": '{"tools":{"deny":["*"]}}', "skilldeck.json": "{}" },
      /denied/,
    ],
    ["a config with a syntax error", { "skilldeck.json": '{"tools": ' }, /skilldeck.json:1: not valid JSON/],
    ["a deny given as a string", { "parasite-skill.json": '{"tools":{"deny":"other"}}' }, /tools.deny/],
    [
      "a UTF-16 config",
      { "skilldeck.json": Buffer.from('\ufeff{"tools":{"deny":["*"]}} // no\r\n', "utf16le") },
      /denied/,
    ],
    ["damaged switches", { "~/.skilldeck/toggles.json": "{" }, /toggles.json/],
  ]) {
    it(`is refused, and recorded, for ${cause}`, async () => {
      const demo = withScripts({ "go.sh": "touch ran" }, { files });
      await assert.rejects(demo.asPerson("demo__go"), { exitCode: 2, message });
      assert.equal(existsSync(demo.path("ran")), false);
      assert.deepEqual(
        demo.ledger().map(({ skill, outcome, status }) => [skill, outcome, status]),
        [["demo", "refused", 2]],
      );
    });
  }

  it("is refused in Restricted Mode, and for a skill that is off", async () => {
    const demo = withScripts({ "go.sh": "" });
    const request = { name: "demo__go", pickedBy: "person" };
    await assert.rejects(runTool(demo.project({ restricted: true }), request, person), { code: "restricted" });
    await switchSkills.run(demo.opened, { names: ["demo"], enabled: false }, person);
    await assert.rejects(demo.asPerson("demo__go"), { code: "skill-off", exitCode: 2 });
  });

  it("does not start when the ledger cannot be written", async () => {
    const demo = withScripts(
      { "go.sh": "echo ran > log" },
      { files: { log: "", "~/.skilldeck/tool-runs.jsonl/x": "" } },
    );
    await assert.rejects(demo.asPerson("demo__go"), { code: "cannot-write" });
    assert.equal(readFileSync(demo.path("log"), "utf8"), "");
  });
});
