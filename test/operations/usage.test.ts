import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import fc from "fast-check";
import { Database } from "node-sqlite3-wasm";
import { usesIn } from "../../src/core/usage/records";
import { usageCounts } from "../../src/core/usage/store";
import { discoverHistory, importHistory, traceUsage } from "../../src/operations/clients/usage";
import { clientSandbox } from "../support/clients";
import { holds } from "../support/properties";
import { person, skill, skillText } from "../support/sandbox";

const SKILLS = { ".agents/skills/pdf-main/SKILL.md": skillText("pdf", "Fills forms."), ...skill("art", "Draws.") };
const CATALOG = "- pdf: Fills forms. (file: r1/pdf-main/SKILL.md)\n- art: Draws. (file: r1/art/SKILL.md)";
const lines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const call = (name, input, id) => [{ type: "tool_use", id, name, input }];
const codex = (payload) => ({ type: "response_item", payload });
const activation = (id, status) => ({
  type: "gemini",
  toolCalls: [{ id, name: "activate_skill", args: { name: "pdf" }, status }],
});

/** Each holds the catalog and two uses of pdf. */
const TRANSCRIPTS = {
  "~/.claude/projects/p/1.jsonl": lines(
    { type: "attachment", sessionId: "1", attachment: { type: "skill_listing", content: CATALOG } },
    {
      type: "user",
      uuid: "a",
      timestamp: "2026-03-01T09:00:00Z",
      message: { content: "<command-name>/pdf-main</command-name>" },
    },
    { type: "user", uuid: "b", message: { content: "<command-name>/clear</command-name>" } },
    { type: "last-prompt", sessionId: "1", lastPrompt: "<command-name>/art</command-name>" },
    {
      type: "assistant",
      timestamp: "2026-03-02T09:00:00Z",
      message: { content: call("Skill", { skill: "kit:pdf" }, "1") },
    },
    { type: "assistant", message: { content: call("Read", { file_path: "/p/art/SKILL.md" }, "2") } },
  ),
  "~/.codex/sessions/2026/03/01/rollout-1.jsonl": lines(
    codex({ type: "message", role: "developer", content: [{ text: CATALOG }] }),
    codex({ type: "message", role: "user", content: [{ text: "<skill>\n<name>pdf</name>\n<path>x</path>" }] }),
    codex({
      type: "function_call",
      name: "exec_command",
      arguments: '{"cmd":"sed -n 1,99p .agents/skills/pdf-main/SKILL.md"}',
    }),
    codex({ type: "function_call", name: "exec_command", arguments: '{"cmd":"git add art/SKILL.md"}' }),
    codex({ type: "function_call_output", output: CATALOG }),
  ),
  "~/.copilot/session-state/1/events.jsonl": lines(
    { type: "system.message", data: { content: CATALOG } },
    { type: "tool.execution_start", data: { toolName: "skill", toolCallId: "1", arguments: { skill: "pdf" } } },
    { type: "skill.invoked", data: { name: "pdf" } },
    { type: "skill.invoked_ref", data: { name: "pdf" } },
  ),
  "~/.gemini/tmp/p/chats/session-1.jsonl": lines(
    { sessionId: "1", projectHash: "p", summary: CATALOG },
    ...[activation("1", "executing"), activation("1", "success"), activation("1", "success")],
    ...[activation("2", "success"), activation("3", "cancelled")],
  ),
  "~/.config/Code/User/workspaceStorage/1/GitHub.copilot-chat/transcripts/1.jsonl": lines(
    {
      type: "tool.execution_start",
      data: { toolName: "read_file", arguments: { filePath: "C:\\p\\pdf-main\\SKILL.md" } },
    },
    { type: "tool.execution_start", data: { toolName: "mcp_skilldeck_use_skill", arguments: { name: "pdf" } } },
  ),
  "~/.cline/data/sessions/1/1.messages.json": {
    json: {
      system_prompt: CATALOG,
      messages: [
        { role: "assistant", content: call("skills", { skill: "pdf" }, "1") },
        { role: "assistant", content: call("use_skill", { skill_name: "pdf" }, "2") },
      ],
    },
  },
  "~/.config/manicode/projects/p/chats/1/chat-messages.json": {
    json: [
      { variant: "user", content: '<skill name="pdf">Go</skill> then art' },
      {
        variant: "ai",
        blocks: [{ type: "agent", blocks: [{ type: "tool", toolName: "skill", input: { name: "pdf" } }] }],
      },
    ],
  },
  "~/.cursor/projects/p/agent-transcripts/1/1.jsonl": lines(
    { role: "user", message: { content: [{ text: "<manually_attached_skills>\nSkill Name: pdf\nPath: x" }] } },
    { role: "assistant", message: { content: call("Read", { path: "/p/pdf-main/SKILL.md" }) } },
  ),
};
const [CLAUDE] = Object.keys(TRANSCRIPTS);
const trace = (sandbox, input = {}) => traceUsage.run(sandbox.project(), input, person);

describe("counting uses", () => {
  for (const [path, content] of Object.entries(TRANSCRIPTS)) {
    it(`finds two uses, and not the catalog, in ${path}`, async () => {
      const sandbox = clientSandbox({ ...SKILLS, [path]: content });
      sandbox.host.platform = "linux";
      assert.deepEqual((await trace(sandbox)).skills, [["pdf", 2]]);
    });
  }

  it("reads OpenCode's database, also the rows that are still in its log", async () => {
    const sandbox = clientSandbox(SKILLS);
    mkdirSync(sandbox.path("~/.local/share/opencode"), { recursive: true });
    const database = new Database(sandbox.path("~/.local/share/opencode/opencode.db"));
    database.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; CREATE TABLE part (time_created, data)");
    for (const [status, name] of [
      ["completed", "pdf"],
      ["error", "art"],
    ]) {
      const data = JSON.stringify({ type: "tool", tool: "skill", state: { status, input: { name } } });
      database.run("INSERT INTO part VALUES (?, ?)", [Date.parse("2026-03-01T09:00:00Z"), data]);
    }
    const { usage } = await trace(sandbox).finally(() => database.close());
    assert.deepEqual(usage, [{ name: "pdf", uses: 1, last: "2026-03-01T09:00:00.000Z" }]);
  });

  it("reads a transcript with a torn line, CRLF and UTF-16 as the clean one", async () => {
    const text = `{"type":"us\n${TRANSCRIPTS[CLAUDE]}`.replaceAll("\n", "\r\n");
    const { usage } = await trace(clientSandbox({ ...SKILLS, [CLAUDE]: Buffer.from(`\ufeff${text}`, "utf16le") }));
    assert.deepEqual(usage, [{ name: "pdf", uses: 2, last: "2026-03-02T09:00:00.000Z" }]);
  });

  it("records only when asked, counts nothing twice, and outlasts the transcript", async () => {
    const sandbox = clientSandbox({ ...SKILLS, [CLAUDE]: TRANSCRIPTS[CLAUDE] });
    const recorded = () => usageCounts(sandbox.host).loads.get("pdf")?.uses;
    await discoverHistory.run(sandbox.project(), {}, person);
    await trace(sandbox, { dryRun: true });
    assert.equal(recorded(), undefined);
    await trace(sandbox);
    await importHistory.run(sandbox.project(), { file: sandbox.path(CLAUDE) }, person);
    rmSync(sandbox.path(CLAUDE));
    assert.equal(recorded(), 2);
  });

  it("counts whole names in plain text", async () => {
    const sandbox = clientSandbox({ ...SKILLS, "notes.txt": "Restart, then use PDF; pdf-tools is another. pdf!" });
    assert.deepEqual((await trace(sandbox, { paths: [sandbox.path("notes.txt")] })).skills, [["pdf", 2]]);
  });

  it("goes on past a file that cannot be read", async () => {
    const sandbox = clientSandbox({
      ...SKILLS,
      [CLAUDE]: TRANSCRIPTS[CLAUDE],
      "~/.local/share/opencode/opencode.db": "x".repeat(600),
    });
    const { skills, unreadable } = await trace(sandbox);
    assert.deepEqual([skills, unreadable.length], [[["pdf", 2]], 1]);
  });

  it("takes a record of any shape", () => {
    const keys = fc.constantFrom(
      "type",
      "payload",
      "data",
      "message",
      "content",
      "role",
      "toolCalls",
      "state",
      "variant",
      "blocks",
    );
    const words = fc.constantFrom(
      "user",
      "assistant",
      "tool",
      "gemini",
      "response_item",
      "tool.execution_start",
      null,
      1,
    );
    const records = fc.dictionary(keys, fc.anything({ key: keys, values: [words], maxDepth: 3 }));
    return holds(
      fc.property(records, (record) => (usesIn(record) ?? []).every(({ name }) => typeof name === "string")),
    );
  });
});

describe("importing a transcript", () => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  async function imported(text, maxChars) {
    const sandbox = clientSandbox({ "chat.jsonl": text });
    const { path } = await importHistory.run(sandbox.project(), { file: sandbox.path("chat.jsonl"), maxChars }, person);
    assert.equal(sandbox.read("chat.jsonl"), text);
    return readFileSync(path, "utf8");
  }

  it("redacts what JSON has escaped, and keeps ordinary text", async () => {
    const key = `-----BEGIN PRIVATE KEY-----\n${"MIIEvQIBADANBgkq".repeat(4)}\n${"SECONDLINE123456".repeat(4)}\n-----END PRIVATE KEY-----`;
    const content = `react@18.2.0 at /api/users\n${token}\nana@example.org\n/home/ana/notes.txt\n{"api_key": "hunter2hunter2"}\n${key}`;
    const copy = await imported(lines({ role: "user", content }));
    assert.doesNotMatch(copy, /ghp_|example\.org|home\/ana|hunter2|MIIE|SECONDLINE/);
    assert.match(JSON.parse(copy).content, /^react@18\.2\.0 at \/api\/users\n<redacted>\n/);
  });

  it("leaves no half of a secret at the cut", async () => {
    assert.equal(await imported(`see ${token}`, 12), "see <redacte");
  });
});
