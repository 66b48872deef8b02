import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { program, runClient } from "./real-clients";

const ORIGIN = "http://127.0.0.1:8099";
const BASE_URL = `${ORIGIN}/v1`;
const call = (name, input) => ({ name, input });

/** How to give each client a task for the stand-in model, and how its model runs a command and loads a skill. */
export const AGENTS = {
  "claude-code": {
    args: (prompt) => ["-p", prompt, "--allowedTools", "Bash,Skill"],
    env: { ANTHROPIC_BASE_URL: ORIGIN, ANTHROPIC_API_KEY: "none" },
    shell: (command) => call("Bash", { command }),
    load: (skill) => call("Skill", { skill }),
  },
  codex: {
    args: (prompt) => [
      ..."exec --dangerously-bypass-hook-trust -s danger-full-access -m stand-in -c model_provider=local -c".split(" "),
      `model_providers.local={name="local",base_url="${BASE_URL}",wire_api="responses"}`,
      prompt,
    ],
    shell: (cmd) => call("exec_command", { cmd, login: false }),
    load: (skill) => call("exec_command", { cmd: `cat .agents/skills/${skill}/SKILL.md`, login: false }),
  },
  copilot: {
    args: (prompt) => ["-p", prompt, "--allow-all-tools"],
    env: { COPILOT_OFFLINE: "true", COPILOT_PROVIDER_BASE_URL: BASE_URL, COPILOT_MODEL: "stand-in" },
    shell: (command) => call("bash", { command, description: "Run it" }),
    load: (skill) => call("skill", { skill }),
  },
  gemini: {
    args: (prompt) => ["-p", prompt, "--yolo", "-m", "gemini-2.5-pro"],
    env: { GOOGLE_GEMINI_BASE_URL: ORIGIN, GEMINI_API_KEY: "none" },
    shell: (command) => call("run_shell_command", { command }),
    load: (name) => call("activate_skill", { name }),
  },
  opencode: {
    args: (prompt) => ["run", "--model", "local/stand-in", prompt],
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        provider: {
          local: { npm: "@ai-sdk/openai-compatible", options: { baseURL: BASE_URL }, models: { "stand-in": {} } },
        },
      }),
    },
    shell: (command) => call("bash", { command, description: "Run it" }),
    load: (name) => call("skill", { name }),
  },
  cline: {
    setUp: ["auth", "-p", "openai-compatible", "-k", "none", "-m", "stand-in", "-b", BASE_URL],
    args: (prompt) => ["--json", "--act", "--auto-approve", "true", "-t", "90", prompt],
    shell: (command) => call("run_commands", { commands: [command] }),
    load: (skill) => call("skills", { skill }),
  },
};

/**
 * Has the client work on `prompt` with a stand-in model that makes the tool calls in `steps`. Returns its requests.
 * `prompt` may be a list of several arguments.
 */
export async function converse(client, sandbox, prompt, steps, readable = []) {
  const { setUp, args, env } = AGENTS[client];
  const log = join(sandbox.root, "requests.jsonl");
  rmSync(log, { force: true });
  if (setUp) await runClient(client, sandbox, setUp);
  // OpenCode loads a skill only if it finds ripgrep, which Codex's package brings.
  const PATH = [join(program("codex"), "../../codex-path"), dirname(process.execPath), "/usr/bin", "/bin"].join(":");
  const { stdout, stderr } = await runClient(client, sandbox, args(prompt).flat(), {
    env: { ...env, PATH },
    wrapper: ["node", join(__dirname, "stand-in-model.mjs"), log, JSON.stringify(steps)],
    readable: [__dirname, ...readable],
  });
  if (!existsSync(log)) throw new Error(`${client} never called the model: ${stdout}${stderr}`);
  const requests = readFileSync(log, "utf8").trim().split("\n").map(JSON.parse);
  return requests.filter(({ tools }) => tools?.length > 0);
}

/** For a client that speaks OpenAI's format: has its model use `skill`, and returns the text that it was first sent. */
export async function talk(client, sandbox, skill) {
  const [{ messages, tools }] = await converse(client, sandbox, "hi", [AGENTS[client].load(skill)]);
  return [...messages.map(({ content }) => content), ...tools.map((tool) => tool.function.description)].join("\n");
}
