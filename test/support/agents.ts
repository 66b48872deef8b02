import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { evalsSandbox, TRIGGERS } from "./evals";
import { checkout } from "./sandbox";

export const RECORDED_AGENTS = join(checkout, "test", "fixtures", "recorded-agents.json");

export const PROGRAMS = {
  "claude-code": "claude",
  codex: "codex",
  copilot: "copilot",
  gemini: "gemini",
  opencode: "opencode",
};

/** "alpha" with one query that should load it, one that should not, and one case. */
export function agentSandbox(options = {}) {
  const expectations = ["[DET file_exists] total.txt", "[DET tool_used] Skill"];
  const cases = [{ id: 1, prompt: "Write the sum to total.txt.", expectations }];
  return evalsSandbox({ triggers: [TRIGGERS[0], TRIGGERS[2]], cases, ...options });
}

/** Returns the folder that the program is in. */
export function putOnPath(sandbox, name, text) {
  const bin = join(sandbox.root, "bin");
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, name), text, { mode: 0o755 });
  if (!sandbox.env.PATH.startsWith(bin)) sandbox.env.PATH = bin + delimiter + sandbox.env.PATH;
  return bin;
}

/**
 * Puts programs in the five clients' places that print what the real ones printed. They load `skill` for a prompt that
 * matches `pattern`, and then wait to be stopped. `always` is the name of a recording, or lines, to print whatever the
 * prompt. `says` replaces the final answer. Without `hooks` they skip a prompt hook. Returns a function that lists how
 * they were started.
 */
export function replayingAgents(
  sandbox,
  { pattern = "invoices", skill = "alpha", always, says = "Done.", hooks = true } = {},
) {
  const log = join(sandbox.root, "agents.jsonl");
  for (const [client, name] of Object.entries(PROGRAMS)) {
    const options = JSON.stringify({ client, pattern, skill, always, says, hooks, log, recorded: RECORDED_AGENTS });
    const script = `#!${process.execPath}\n(${replay})(process.getBuiltinModule, ${options});\n`;
    const bin = putOnPath(sandbox, name, script);
    writeFileSync(join(bin, `${name}.cmd`), `@"${process.execPath}" "%~dp0${name}" %*\r\n`);
  }
  return () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n").map(JSON.parse) : []);
}

/** Runs in a process of its own. */
function replay(builtin, { client, pattern, skill, always, says, hooks, log, recorded }) {
  const fs = builtin("node:fs");
  const prompt = fs.readFileSync(0, "utf8");
  const settings = { "claude-code": ".claude/settings.json", copilot: `${process.env.COPILOT_HOME}/hooks/offer.json` }[
    client
  ];
  const hook =
    hooks && settings && fs.existsSync(settings) && JSON.parse(fs.readFileSync(settings)).hooks.UserPromptSubmit;
  const answer = hook && builtin("node:child_process").execFileSync("sh", ["-c", hook[0].hooks[0].command]);
  const context = answer ? JSON.parse(answer).hookSpecificOutput.additionalContext : "";
  const files = fs.readdirSync(".", { recursive: true }).filter((path) => fs.statSync(path).isFile());
  const started = {
    client,
    prompt,
    context,
    args: process.argv.slice(2),
    env: process.env,
    folder: process.cwd(),
    files,
  };
  fs.appendFileSync(log, `${JSON.stringify(started)}\n`);
  const chosen = prompt.startsWith(`Use the ${skill} skill.`)
    ? "works"
    : new RegExp(pattern).test(prompt + context)
      ? "loads"
      : "declines";
  const name = always ?? chosen;
  const lines = Array.isArray(name) ? name : JSON.parse(fs.readFileSync(recorded, "utf8"))[client][name];
  if (name === "works") fs.writeFileSync("total.txt", "42");
  for (const line of lines) {
    const text = line.replaceAll("alpha", skill).replaceAll('"Done."', JSON.stringify(says));
    fs.writeSync(line.startsWith("{") ? 1 : 2, `${text}\n`);
  }
  if (name === "loads" && client !== "claude-code") setTimeout(() => undefined, 100_000);
}
