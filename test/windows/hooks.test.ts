import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { hookCommand, hookEntry } from "../../src/core/hooks/connect/command";
import { DIALECTS } from "../../src/core/hooks/dialects/all";
import { claudeCode, codex } from "../../src/core/hooks/dialects/command-hooks";
import { eventually } from "../support/eventually";
import { homeFiles, ledgerOf, PROMPT } from "../support/hooks";
import { skill } from "../support/sandbox";
import { CONFIG, FOREIGN_TEXT, runHidden, windowsSandbox } from "./sandbox";

const EVERY_CLIENT = DIALECTS.map(({ id }) => id).join(",");
const files = { "scripts/run.js": "console.log(1);\n" };

/** The script of `tides` is approved, that of `knots` is not, and that of `flares` is denied. */
async function createHarbour(more = {}) {
  const sandbox = windowsSandbox({
    ...skill("tides", `Prints the tide table of a harbour: ${FOREIGN_TEXT}.`, { files }),
    ...skill("knots", "Explains how to tie knots.", { files }),
    ...skill("flares", "Launches signal flares.", { files }),
    [CONFIG]: { json: { tools: { deny: ["flares__*"] } } },
    ...more,
  });
  await sandbox.succeed("tools", "approve", "tides", "--yes");
  return sandbox;
}

const start = (sandbox, argv, event) =>
  runHidden(sandbox, argv, JSON.stringify({ session_id: "one", cwd: sandbox.folder, ...event }));
const powerShell = (line) => ["pwsh", "-NoProfile", "-NonInteractive", "-Command", line];
const shellEvent = (hook_event_name, tool_name, command) => ({ hook_event_name, tool_name, tool_input: { command } });

describe("connect and disconnect", () => {
  it("leave every client's files as they were, byte for byte", async () => {
    const sandbox = windowsSandbox({
      "~/.claude/settings.json": '\ufeff{\r\n\t"theme": "café"\r\n}',
      "~/.codex/config.toml": '# Mine.\r\nmodel   = "big"\r\n',
      "~/.gemini/settings.json": '// Mine.\r\n{"theme": "dark",}\r\n',
    });
    const before = homeFiles(sandbox);
    await sandbox.succeed("connect", "--client", EVERY_CLIENT, "--yes");
    const { json } = await sandbox.cli(["connect", "--status", "--client", EVERY_CLIENT, "--json"]);
    const states = Object.fromEntries(json.clients.map(({ client, state }) => [client, state]));
    assert.deepEqual(states, { ...Object.fromEntries(DIALECTS.map(({ id }) => [id, "waiting"])), codex: "blocked" });
    await sandbox.succeed("disconnect", "--yes");
    assert.deepEqual(homeFiles(sandbox), before);
  });
});

describe("the registered hooks", () => {
  let sandbox, denied;
  const hooksIn = (file) => JSON.parse(sandbox.read(file)).hooks;
  const scriptOf = (name) => sandbox.path(`.agents/skills/${name}/scripts/run.js`);

  /** Claude Code starts its hook's program with no shell. */
  async function askClaudeHook(event) {
    const [{ command, args }] = hooksIn("~/.claude/settings.json")[event.hook_event_name][0].hooks;
    const { code, stdout, stderr } = await start(sandbox, [command, ...args], event);
    assert.deepEqual([code, stderr], [0, ""]);
    return stdout ? JSON.parse(stdout).hookSpecificOutput : {};
  }
  const verdictOn = async (command, more = {}) =>
    (await askClaudeHook({ ...shellEvent("PreToolUse", "PowerShell", command), ...more })).permissionDecision ?? "pass";

  before(async () => {
    sandbox = await createHarbour();
    await sandbox.succeed("connect", "--client", EVERY_CLIENT, "--yes");
    denied = `node "${scriptOf("flares")}"`;
  });

  it("offer a skill on a prompt", () =>
    eventually(async () => {
      const { additionalContext = "" } = await askClaudeHook({ hook_event_name: "UserPromptSubmit", prompt: PROMPT });
      assert.ok(additionalContext.includes(`- tides *: "Prints the tide table of a harbour: ${FOREIGN_TEXT}."`));
    }));

  it("deny, ask about and pass scripts that are written with a drive and backslashes", async () => {
    const verdicts = [];
    for (const name of ["flares", "knots", "tides"]) verdicts.push(await verdictOn(`node "${scriptOf(name)}"`));
    assert.deepEqual(verdicts, ["deny", "ask", "pass"]);
  });

  const SPELLINGS = {
    "relative, with backslashes": () => "node .\\.agents\\skills\\flares\\scripts\\run.js",
    "in other letter case": () => `NODE.EXE '${scriptOf("flares").toUpperCase()}'`,
    "after a quoted program": () => `& "${process.execPath}" '${scriptOf("flares")}'`,
    "as Git Bash writes it": () => `node "${scriptOf("flares").replaceAll("\\", "/").replace("C:", "/c")}"`,
    "from a variable": () => 'node "$env:USERPROFILE\\..\\project\\.agents\\skills\\flares\\scripts\\run.js"',
    "after a change of folder": () => "cd .agents\\skills\\flares; node scripts\\run.js",
    "from a variable of cmd": () =>
      'cmd /c node "%USERPROFILE%\\..\\project\\.agents\\skills\\flares\\scripts\\run.js"',
    "inside cmd /c": () => 'cmd /c "cd /d .agents\\skills\\flares && node scripts\\run.js"',
  };
  for (const [how, command] of Object.entries(SPELLINGS))
    it(`deny a script's path ${how}`, async () => assert.equal(await verdictOn(command()), "deny"));

  it("keep an approval where the client writes the drive in lower case, and record the run", async () => {
    const [command, cwd] = ["node .agents\\skills\\tides\\scripts\\run.js", sandbox.folder.replace("C:", "c:")];
    assert.equal(await verdictOn(command, { cwd }), "pass");
    await askClaudeHook({ ...shellEvent("PostToolUse", "PowerShell", command), cwd });
    const { name, outcome, project } = ledgerOf(sandbox).at(-1);
    assert.deepEqual([name, outcome, project], ["tides__run", "ok", sandbox.folder]);
  });

  /** For each client that uses PowerShell: the line that it reads, and its event before a command. */
  const THROUGH_POWERSHELL = {
    Codex: () => [
      hooksIn("~/.codex/hooks.json").PreToolUse[0].hooks[0].commandWindows,
      shellEvent("PreToolUse", "Bash", denied),
    ],
    "Copilot CLI": () => [
      hooksIn("~/.copilot/hooks/skilldeck.json").PreToolUse[0].hooks[0].powershell,
      shellEvent("PreToolUse", "powershell", denied),
    ],
    "VS Code": () => [
      hooksIn("~/.copilot/hooks/skilldeck.json").PreToolUse[0].hooks[0].windows,
      shellEvent("PreToolUse", "run_in_terminal", denied),
    ],
    "Gemini CLI": () => [
      hooksIn("~/.gemini/settings.json").BeforeTool[0].hooks[0].command,
      shellEvent("BeforeTool", "run_shell_command", denied),
    ],
    Cursor: () => [
      hooksIn("~/.cursor/hooks.json").beforeShellExecution[0].command,
      {
        hook_event_name: "beforeShellExecution",
        command: "node .agents\\skills\\flares\\scripts\\run.js",
        cwd: "",
        // Cursor sends the path of a URL.
        workspace_roots: [`/c:${sandbox.folder.slice(2).replaceAll("\\", "/")}`],
      },
    ],
  };
  for (const [client, prepare] of Object.entries(THROUGH_POWERSHELL)) {
    it(`deny a script through PowerShell, for ${client}`, async () => {
      const [line, event] = prepare();
      const { code, stdout, stderr } = await start(sandbox, powerShell(line), event);
      assert.deepEqual([code, stderr], [0, ""]);
      assert.match(JSON.stringify(JSON.parse(stdout)), /"deny".*flares/);
    });
  }

  it("deny a script by the exit code through PowerShell, for Windsurf", async () => {
    const [{ powershell }] = hooksIn("~/.codeium/windsurf/hooks.json").pre_run_command;
    const event = { agent_action_name: "pre_run_command", tool_info: { command_line: denied, cwd: sandbox.folder } };
    const { code, stderr } = await start(sandbox, powerShell(powershell), event);
    assert.match(stderr, /flares/);
    assert.equal(code, 2);
  });

  it("offer a skill through PowerShell when the editor stands in for Node, which takes a variable and a pipe", async () => {
    const runtime = { command: process.execPath, env: { ELECTRON_RUN_AS_NODE: "1" } };
    // With no Git Bash on the machine, Claude Code gives a hook's line to PowerShell.
    const { command } = hookEntry(sandbox.host, claudeCode, hookCommand(sandbox.host, claudeCode, runtime));
    const event = { hook_event_name: "UserPromptSubmit", session_id: "two", prompt: PROMPT };
    await eventually(async () => {
      const { stdout, stderr } = await start(sandbox, powerShell(command), event);
      assert.equal(stderr, "");
      assert.ok(JSON.parse(stdout).hookSpecificOutput.additionalContext.includes(FOREIGN_TEXT), stdout);
    });
  });

  it("deny a script through cmd, for a Codex that finds no PowerShell", async () => {
    const runtime = { command: process.execPath, env: { ELECTRON_RUN_AS_NODE: "1" } };
    const { commandWindows } = hookEntry(
      { ...sandbox.host, env: {} },
      codex,
      hookCommand(sandbox.host, codex, runtime),
    );
    // Node wraps a line for cmd in one pair of quotes, as Codex does.
    const input = JSON.stringify({
      session_id: "one",
      cwd: sandbox.folder,
      ...shellEvent("PreToolUse", "Bash", denied),
    });
    const stdout = execSync(commandWindows, { input, env: sandbox.env, encoding: "utf8", windowsHide: true });
    assert.match(stdout, /"deny".*flares/);
  });

  it("deny a script from inside a plugin, for OpenCode", async () => {
    sandbox.write({ "plugin.mjs": sandbox.read("~/.config/opencode/plugins/skilldeck.js") });
    const program = `const { Skilldeck } = await import(${JSON.stringify(pathToFileURL(sandbox.path("plugin.mjs")))});
      const hooks = await Skilldeck({ directory: process.cwd() });
      await hooks["tool.execute.before"]({ tool: "bash", sessionID: "one" }, { args: { command: process.argv[1] } });`;
    const { code, stderr } = await start(sandbox, ["node", "--input-type=module", "--eval", program, denied], {});
    assert.match(stderr, /Error: .*flares/);
    assert.equal(code, 1);
  });

  it("report success once Skilldeck is gone, since Copilot denies every call after a failure", async () => {
    rmSync(sandbox.path("~/.skilldeck/server"), { recursive: true });
    const [line, event] = THROUGH_POWERSHELL["Copilot CLI"]();
    const { code, stdout } = await start(sandbox, powerShell(line), event);
    assert.deepEqual([code, stdout], [0, ""]);
  });
});
