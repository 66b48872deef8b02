import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { installFromNpm } from "../support/outside-tools";
import { runIsolated } from "./isolation";

const TARGET = `linux-${process.arch}`;
const RUST_TARGET = `${process.arch === "x64" ? "x86_64" : "aarch64"}-unknown-linux-musl`;

export const RELEASES = {
  codex: { specifier: "@openai/codex@0.177.3", file: `@openai/codex-${TARGET}/vendor/${RUST_TARGET}/bin/codex` },
  copilot: { specifier: "@github/copilot@1.0.102", file: `@github/copilot-${TARGET}/copilot` },
  gemini: { specifier: "@google/gemini-cli@0.72.0", file: "@google/gemini-cli/bundle/gemini.js" },
  opencode: { specifier: "opencode-ai@1.19.5", file: `opencode-${TARGET}/bin/opencode` },
  "claude-code": { specifier: "@anthropic-ai/claude-code@2.1.358", file: `@anthropic-ai/claude-code-${TARGET}/claude` },
  cline: { specifier: "cline@3.0.76", file: `@cline/cli-${TARGET}/bin/cline` },
};

const QUIET = {
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
};

export function program(client) {
  return join(installFromNpm(RELEASES[client].specifier), RELEASES[client].file);
}

export function runClient(client, sandbox, args, options = {}) {
  // Some clients end before a pipe has taken all of their output, so it goes through a file.
  const viaFile = options.until ? [] : ["sh", "-c", '"$@" > /tmp/output; cat /tmp/output', "sh"];
  const { PATH: _path, SystemRoot: _root, ...env } = sandbox.env;
  return runIsolated(sandbox, [...viaFile, ...(options.wrapper ?? []), program(client), ...args], {
    ...options,
    env: { ...QUIET, ...env, ...options.env },
  });
}

/** For each client, the skills that it has loaded and that are on: `{name, file}`. Claude Code tells descriptions instead of files. */
export const loadedSkills = {
  async codex(sandbox) {
    const input = [
      { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } },
      { method: "initialized" },
      { id: 2, method: "skills/list", params: { cwds: [sandbox.folder], forceReload: true } },
    ].map((message) => `${JSON.stringify(message)}\n`);
    const until = /^\{"id":2,.*\n/m;
    const { stdout } = await runClient("codex", sandbox, ["app-server"], { input: input.join(""), until });
    const { skills } = JSON.parse(until.exec(stdout)[0]).result.data[0];
    return skills.filter(({ enabled }) => enabled).map(({ name, path }) => ({ name, file: path }));
  },

  async copilot(sandbox) {
    const { stdout } = await runClient("copilot", sandbox, ["skill", "list", "--json"]);
    return JSON.parse(stdout)
      .filter(({ enabled, source }) => enabled && source !== "builtin")
      .map(({ name, path }) => ({ name, file: join(path, "SKILL.md") }));
  },

  async gemini(sandbox) {
    const { stdout } = await runClient("gemini", sandbox, ["skills", "list"]);
    return [...stdout.matchAll(/^(\S.*) \[(Enabled|Disabled)\]$[^]*?^ {2}Location: +(.*)$/gm)]
      .filter(([, , state]) => state === "Enabled")
      .map(([, name, , file]) => ({ name, file }));
  },

  async opencode(sandbox) {
    const { stdout } = await runClient("opencode", sandbox, ["debug", "skill"]);
    return JSON.parse(stdout)
      .filter(({ location }) => location.startsWith("/"))
      .map(({ name, location }) => ({ name, file: location }));
  },

  async cline(sandbox) {
    const { stdout } = await runClient("cline", sandbox, ["config", "skills", "--json"]);
    return JSON.parse(stdout).map(({ name, path }) => ({ name, file: path }));
  },

  async "claude-code"(sandbox) {
    const { names, content } = await claudeCatalog(sandbox);
    const lineOf = (name) => content.split("\n").find((line) => line.startsWith(`- ${name}: `));
    return names.map((name) => ({ name, description: lineOf(name)?.slice(name.length + 4) }));
  },
};

/** The lines of the catalog that Codex would send. */
export async function codexCatalog(sandbox) {
  const { stdout } = await runClient("codex", sandbox, ["debug", "prompt-input", "hi"]);
  const texts = JSON.parse(stdout).flatMap(({ content = [] }) => content.map(({ text = "" }) => text));
  return texts.find((text) => text.includes("<skills_instructions>")) ?? "";
}

/** Claude Code stops because nobody is signed in, but by then its transcript holds the catalog. */
export async function claudeCatalog(sandbox) {
  const projects = sandbox.path("~/.claude/projects");
  rmSync(projects, { recursive: true, force: true });
  await runClient("claude-code", sandbox, ["-p", "hi"]);
  const [file] = readdirSync(projects, { recursive: true }).filter((name) => name.endsWith(".jsonl"));
  const records = readFileSync(join(projects, file), "utf8").trim().split("\n").map(JSON.parse);
  return records.find(({ attachment }) => attachment?.type === "skill_listing").attachment;
}
