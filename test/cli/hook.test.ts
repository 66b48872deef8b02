import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { examplesFile } from "../../src/core/examples/store";
import { clientStarting } from "../../src/core/hooks/calls";
import { DIALECTS } from "../../src/core/hooks/dialects/all";
import { usageCounts } from "../../src/core/usage/store";
import recorded from "../fixtures/recorded-hooks.json";
import { eventually } from "../support/eventually";
import { assertHarbourRecords, createHarbour, ledgerOf, loadsOf, prepare, PROMPT, script } from "../support/hooks";
import { createSandbox, skill, skillText } from "../support/sandbox";

async function send(sandbox, client, event, env = {}) {
  const input = JSON.stringify({ session_id: "one", cwd: sandbox.folder, ...event });
  const { code, stdout, stderr } = await sandbox.cli(["hook", "--client", client], { input, env });
  assert.deepEqual([code, stderr], [0, ""]);
  return stdout ? JSON.parse(stdout) : undefined;
}

async function offer(sandbox, prompt, more = {}, client = "claude-code") {
  const answer = await send(sandbox, client, { hook_event_name: "UserPromptSubmit", prompt, ...more });
  return answer?.hookSpecificOutput.additionalContext ?? "";
}

const bash = (hook_event_name, command, more = {}) => ({
  hook_event_name,
  tool_name: "Bash",
  tool_input: { command },
  ...more,
});
const decision = async (sandbox, command, client = "claude-code", more = {}) =>
  (await send(sandbox, client, bash("PreToolUse", command, more)))?.hookSpecificOutput.permissionDecision;
const loading = (name) => ({ hook_event_name: "PostToolUse", tool_name: "Skill", tool_input: { skill: name } });
const userConfig = (json) => ({ "~/.skilldeck/config.json": { json } });

async function preparedHarbour(files = {}) {
  const sandbox = await createHarbour(files);
  await prepare(sandbox, "claude-code");
  return sandbox;
}

function storedText(sandbox) {
  const state = sandbox.path("~/.skilldeck");
  const files = readdirSync(state, { recursive: true }).map((name) => join(state, name));
  return files.map((file) => (statSync(file).isFile() ? readFileSync(file, "utf8") : "")).join("\n");
}

describe("hook, with the events that the real clients sent", () => {
  for (const client of ["claude-code", "codex", "copilot", "gemini", "opencode", "cline"]) {
    it(`offers, refuses, records and counts for ${client}`, async () => {
      const sandbox = await createHarbour();
      await prepare(sandbox, client);
      const answers = [];
      for (const event of recorded[client]) {
        const text = JSON.stringify(event).replaceAll("<root>", JSON.stringify(sandbox.root).slice(1, -1));
        answers.push(JSON.stringify(await send(sandbox, client, JSON.parse(text))));
      }
      const [offered, denied, unapproved, ...rest] = answers.filter(Boolean);
      assert.match(offered, /Skills: charts.*- tides: \W+Prints the tide table/);
      assert.match(denied, /"deny".*flares/);
      assert.match(unapproved, ["claude-code", "copilot"].includes(client) ? /"ask"/ : /"deny"/);
      assert.match(unapproved, /risk is medium.*tools approve knots/);
      assert.deepEqual(rest, []);
      assertHarbourRecords(sandbox, client);
    });
  }
});

describe("hook, on a prompt", () => {
  it("names the skills that the client lacks and describes a skill once, until compaction", async () => {
    const sandbox = await preparedHarbour();
    assert.equal(await offer(sandbox, "yes"), "");
    const first = await offer(sandbox, PROMPT);
    assert.match(first, /use_skill[^]*Skills: charts\n[^]*- tides: "Prints/);
    const second = await offer(sandbox, PROMPT);
    assert.match(second, /^- tides$/m);
    assert.doesNotMatch(second, /Skills:|Prints/);
    assert.equal(await offer(sandbox, "continue"), "");
    assert.equal(await offer(sandbox, PROMPT, { session_id: "two" }), first);
    await send(sandbox, "claude-code", { hook_event_name: "PreCompact" });
    assert.equal(await offer(sandbox, PROMPT), first);
    assert.equal(usageCounts(sandbox.host).offers.get("tides"), 4);
  });

  it("names those skills on a first prompt that has no subject, unless it is a reply", async () => {
    assert.match(await offer(await preparedHarbour(), "hello"), /Skills: charts$/);
  });

  it("makes its index in the background when there is none", async () => {
    const sandbox = await createHarbour();
    await eventually(async () => assert.match(await offer(sandbox, PROMPT), /Skills: charts[^]*- tides/));
  });

  const SWITCHES = {
    "in Skilldeck": (sandbox) => sandbox.cli(["disable", "tides"]),
    "in the client": (sandbox) =>
      sandbox.write({ ".claude/settings.local.json": { json: { skillOverrides: { tides: "off" } } } }),
    "by its header": (sandbox) =>
      sandbox.write({
        ".agents/skills/tides/SKILL.md": skillText(
          "tides",
          "Prints the tide table.",
          "",
          "disable-model-invocation: true\n",
        ),
      }),
    "with all offers": (sandbox) => sandbox.write({ "skilldeck.json": { json: { hooks: { offers: false } } } }),
    "perhaps, in a config that does not parse": (sandbox) => sandbox.write({ "skilldeck.json": '{"excludeSkills": [' }),
  };
  for (const [how, switchOff] of Object.entries(SWITCHES)) {
    it(`never offers a skill that was switched off ${how}`, async () => {
      const sandbox = await preparedHarbour();
      assert.match(await offer(sandbox, PROMPT), /tides/);
      await switchOff(sandbox);
      assert.doesNotMatch(await offer(sandbox, "use the tides skill for the tide table"), /tides/);
      await prepare(sandbox, "claude-code");
      assert.doesNotMatch(await offer(sandbox, "use the tides skill for the tide table"), /tides/);
    });
  }

  it("offers a skill that a fit moved, and keeps to the client's limit", async () => {
    const many = Array.from({ length: 300 }, (_, index) => skill(`${"harbour-".repeat(6)}${index}`, `Chore ${index}.`));
    const sandbox = createSandbox(
      Object.assign({}, ...many, { "~/.codex/config.toml": "[skills]\nmax_context_tokens = 500\n" }),
    );
    assert.equal((await sandbox.cli(["budget", "--fit", "--client", "codex", "--global", "--yes"])).code, 0);
    await prepare(sandbox, "codex");
    const text = await offer(sandbox, "do a harbour chore", {}, "codex");
    assert.match(text, /Skills: harbour-[^]*no room for \d+ more skills/);
    assert.ok(Buffer.byteLength(text) <= 9500 && Buffer.byteLength(text) > 9000);
  });

  it("stores no prompt unless the user, and not a project, turns learning on", async () => {
    const sandbox = await preparedHarbour({ "skilldeck.json": { json: { hooks: { learn: true } } } });
    const token = `ghp_${"a1B2".repeat(9)}`;
    const converse = async () => {
      await offer(sandbox, `when is low water at Zanzibar ${token}`);
      await send(sandbox, "claude-code", loading("tides"));
    };
    await converse();
    assert.doesNotMatch(storedText(sandbox), /Zanzibar/i);

    sandbox.write(userConfig({ hooks: { learn: true } }));
    await prepare(sandbox, "claude-code");
    await converse();
    await offer(sandbox, "yes");
    await send(sandbox, "claude-code", loading("knots"));
    const [[only, ...others], ...otherSkills] = Object.values(examplesFile(sandbox.host).read().skills).map(
      ({ requests }) => requests,
    );
    assert.deepEqual([only.source, others, otherSkills], ["learned", [], []]);
    assert.match(only.text, /^when is low water at Zanzibar/);
    assert.ok(!storedText(sandbox).includes(token));
  });
});

describe("hook, around a tool call", () => {
  it("only records in the user's record mode, where denials still hold", async () => {
    const sandbox = await createHarbour({ "skilldeck.json": { json: { hooks: { scripts: "record" } } } });
    assert.equal(await decision(sandbox, script("knots")), "ask");
    sandbox.write(userConfig({ hooks: { scripts: "record" }, tools: { deny: ["flares__*"] } }));
    assert.equal(await decision(sandbox, script("knots")), undefined);
    assert.equal(await decision(sandbox, script("flares")), "deny");
    assert.equal(await decision(sandbox, "skilldeck disconnect --yes"), "deny");
  });

  it("records a run after the shell has changed folder, with its secrets masked", async () => {
    const sandbox = await createHarbour();
    const command = "cd .agents/skills/tides && node scripts/run.js 'two words' --password=hunter2hunter2";
    assert.equal(await decision(sandbox, command), undefined);
    assert.doesNotMatch(storedText(sandbox), /hunter2/);
    const after = { cwd: sandbox.path(".agents/skills/tides"), duration_ms: 42 };
    await send(sandbox, "claude-code", bash("PostToolUse", command, after), { CLAUDE_PROJECT_DIR: sandbox.folder });
    const [{ name, args, duration_ms, project, sandbox: kind }, ...others] = ledgerOf(sandbox);
    assert.deepEqual([name, duration_ms, project, kind, others], ["tides__run", 42, sandbox.folder, "none", []]);
    assert.match(args, /^'two words' .*--password=(?!hunter)/);
  });

  it("records the cause of a refusal, without what the model is told to do", async () => {
    const sandbox = await createHarbour();
    for (const name of ["flares", "knots"]) assert.equal(await decision(sandbox, script(name), "codex"), "deny");
    const [denied, unapproved] = ledgerOf(sandbox).map(({ reason }) => reason);
    assert.match(denied, /^Skilldeck does not let the script .* denied by "flares__\*"/);
    assert.match(unapproved, /^The script "scripts\/run.js" of the skill "knots" is not approved\. Its risk is/);
    assert.doesNotMatch(denied + unapproved, /another way|tools approve/);
  });

  it("points to the gateway when a script fails in the shell for lack of a package", async () => {
    const sandbox = await createHarbour();
    const after = (command, error) => send(sandbox, "claude-code", bash("PostToolUseFailure", command, { error }));
    const lacking = "Exit code 1\nModuleNotFoundError: No module named 'moon'";
    const { hookEventName, additionalContext } = (await after(script("tides"), lacking)).hookSpecificOutput;
    assert.equal(hookEventName, "PostToolUseFailure");
    assert.match(additionalContext, /skill_tools_run tool, as tides__run/);
    assert.equal(await after(script("tides"), "Exit code 1\nNo such harbour"), undefined);
    assert.equal(await after("python app.py", lacking), undefined);
  });

  it("leaves the record of `tools run` to the gateway, which can ask whose run it is", async () => {
    const sandbox = await createHarbour();
    for (const [moment, client] of [["PreToolUse", "codex"], ["PostToolUse"]]) {
      assert.equal(await send(sandbox, "codex", bash(moment, "skilldeck tools run tides__run")), undefined);
      assert.equal(clientStarting(sandbox.host, "tides__run"), client);
    }
    assert.deepEqual(ledgerOf(sandbox), []);
  });

  it("holds the project's policy after the agent has changed into a global skill", async () => {
    const sandbox = await createHarbour({
      ...skill("ropes", "Coils ropes.", { root: "~/.agents/skills", files: { "scripts/run.js": "" } }),
      ...userConfig({ hooks: { scripts: "record", offers: false } }),
      "skilldeck.json": { json: { tools: { deny: ["ropes__*"] } } },
    });
    await prepare(sandbox, "codex");
    await offer(sandbox, "coil the ropes", {}, "codex");
    const cwd = sandbox.path("~/.agents/skills/ropes");
    assert.equal(await decision(sandbox, "node scripts/run.js", "codex", { cwd }), "deny");
  });

  it("counts a load by any route, once", async () => {
    const sandbox = await preparedHarbour();
    const file_path = sandbox.path("~/more-skills/charts/SKILL.md");
    const reading = { hook_event_name: "PostToolUse", tool_name: "Read", tool_input: { file_path } };
    const served = {
      hook_event_name: "PostToolUse",
      tool_name: "mcp__skilldeck__use_skill",
      tool_input: { name: "tides" },
    };
    const failed = { ...loading("tides"), hook_event_name: "PostToolUseFailure" };
    const typed = { hook_event_name: "UserPromptExpansion", command_name: "knots" };
    for (const event of [reading, reading, served, failed, loading("not-installed"), typed])
      await send(sandbox, "claude-code", event);
    await prepare(sandbox, "codex");
    await offer(sandbox, "$flares now, from $home", {}, "codex");
    await sandbox.cli(["show", "tides"]);
    assert.deepEqual(loadsOf(sandbox), ["charts", "knots", "flares", "tides"]);
    const { usage, unused } = (await sandbox.cli(["trace", "--since", "1d", "--json"])).json;
    assert.deepEqual([usage.map(({ uses }) => uses), unused], [[1, 1, 1, 1], []]);
  });

  it("counts a typed skill that the client has put into the prompt, and offers nothing for that skill's words", async () => {
    const sandbox = await createHarbour();
    const prompts = {
      opencode: `${PROMPT}\n\n\nBase directory for this skill: ${sandbox.path(".agents/skills/knots")}\nRelative paths…\n\n"go"`,
      copilot: `<skill-context name="flares">\n${PROMPT}\n</skill-context>`,
    };
    for (const [client, prompt] of Object.entries(prompts)) {
      await prepare(sandbox, client);
      assert.equal(await send(sandbox, client, { hook_event_name: "UserPromptSubmit", prompt }), undefined);
    }
    assert.deepEqual(loadsOf(sandbox), ["knots", "flares"]);
  });

  it("counts what the compose command gives an agent, but not a preview or a list of names", async () => {
    const sandbox = await createHarbour();
    for (const flags of [["--dry-run"], ["--max-chars", "500"], []]) await sandbox.cli(["compose", PROMPT, ...flags]);
    assert.deepEqual(loadsOf(sandbox), ["tides"]);
  });

  it("loses no count or record when hooks run at once", async () => {
    const sandbox = await createHarbour();
    const events = [1, 2, 3, 4].flatMap((n) => [loading("tides"), bash("PostToolUse", `${script("tides")} ${n}`)]);
    await Promise.all(events.map((event) => send(sandbox, "claude-code", event)));
    assert.deepEqual([loadsOf(sandbox).length, ledgerOf(sandbox).length], [4, 4]);
  });

  it("makes one entry when Cursor runs Claude Code's hooks beside its own", async () => {
    const sandbox = await createHarbour();
    const [command, cursor] = [script("flares"), { cursor_version: "3.20", workspace_roots: [sandbox.folder] }];
    assert.equal(await decision(sandbox, command, "claude-code", cursor), undefined);
    const answer = await send(sandbox, "cursor", { hook_event_name: "beforeShellExecution", command, ...cursor });
    assert.equal(answer.permission, "deny");
    assert.deepEqual(
      ledgerOf(sandbox).map(({ caller }) => caller),
      ["cursor"],
    );
  });

  it("tells VS Code from Copilot CLI, which share a file", async () => {
    const sandbox = await createHarbour();
    assert.equal(await decision(sandbox, script("flares"), "copilot", { tool_name: "run_in_terminal" }), "deny");
    assert.equal(ledgerOf(sandbox)[0].caller, "vscode");
  });

  it("refuses through the exit code for Windsurf", async () => {
    const sandbox = await createHarbour();
    const tool_info = { command_line: script("knots"), cwd: sandbox.folder };
    const input = JSON.stringify({ agent_action_name: "pre_run_command", tool_info });
    const { code, stderr } = await sandbox.cli(["hook", "--client", "windsurf"], { input });
    assert.equal(code, 2);
    assert.match(stderr, /tools approve knots/);
  });
});

describe("hook, on bad input", () => {
  it("exits with 0 and says nothing", async () => {
    const sandbox = await createHarbour();
    const odd = {
      hook_event_name: "PreToolUse",
      session_id: {},
      cwd: 4,
      tool_name: "Bash",
      tool_input: { command: [null] },
    };
    const inputs = [
      "",
      "{",
      "null",
      "[]",
      '"text"',
      '{"hook_event_name":"constructor"}',
      JSON.stringify(odd),
      "\0\xff",
      "7",
    ];
    for (const [index, input] of inputs.entries()) {
      for (const id of new Set(["claude-code", DIALECTS[index].id])) {
        const { code, stdout, stderr } = await sandbox.cli(["hook", "--client", id], { input });
        assert.deepEqual([code, stdout.replace("{}\n", ""), stderr], [0, "", ""], `${id}: ${input}`);
      }
    }
    const unknown = await sandbox.cli(["hook", "--client", "nobody"], { input: "{}" });
    assert.deepEqual([unknown.code, unknown.stdout], [0, ""]);
    assert.match(unknown.stderr, /claude-code, codex/);
  });

  it("reads an event with a byte order mark, and a client's other id", async () => {
    const sandbox = await createHarbour();
    const input = `\ufeff${JSON.stringify(bash("PreToolUse", script("flares")))}\r\n`;
    assert.match((await sandbox.cli(["hook", "--client=claude"], { input })).stdout, /"deny"/);
  });

  it("refuses only skills' scripts while the policy cannot be read", async () => {
    const sandbox = await createHarbour({ "app.js": "" });
    sandbox.write({ "~/.skilldeck/config.json": '{"tools": {' });
    assert.equal(await decision(sandbox, script("tides")), "deny");
    assert.equal(await decision(sandbox, "node app.js"), undefined);
  });

  it("still denies when nothing can be written", async () => {
    const sandbox = await createHarbour();
    rmSync(sandbox.path("~/.skilldeck/cache"), { recursive: true });
    // A file in a folder's place stops even root, which ignores a read-only mode.
    sandbox.write({ "~/.skilldeck/cache": "", "~/.skilldeck/activity": "", "~/.skilldeck/tool-runs.jsonl/x": "" });
    assert.equal(await offer(sandbox, PROMPT), "");
    assert.equal(await decision(sandbox, script("flares")), "deny");
    assert.equal(await send(sandbox, "claude-code", bash("PostToolUse", script("tides"))), undefined);
  });
});
