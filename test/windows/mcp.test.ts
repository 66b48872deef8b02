import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { eventually } from "../support/eventually";
import { connectMcp } from "../support/mcp";
import { skill } from "../support/sandbox";
import { FOREIGN_TEXT, windowsSandbox } from "./sandbox";

const TIDES = "Prints the tide table of a harbour.";

describe("the MCP server, started in the home folder with a root as VS Code writes it", () => {
  let sandbox, client, call;
  before(async () => {
    sandbox = windowsSandbox({
      ...skill("tides", TIDES, {
        body: "Read ${CLAUDE_SKILL_DIR}/references/ports.md.",
        files: { "references/ports.md": FOREIGN_TEXT, "scripts/run.py": `print("${FOREIGN_TEXT}")\n` },
      }),
      ...skill("knots", "Explains how to tie knots.", {
        root: "~/.agents/skills",
        body: "See {baseDir}/loops.md.",
        files: { "loops.md": "Bowline", "scripts/run.js": "console.log(1);" },
      }),
    });
    // The person approves in a terminal, where the drive's letter is a capital.
    await sandbox.succeed("tools", "approve", "tides", "--yes");
    const roots = [{ uri: pathToFileURL(sandbox.folder).href.replace("file:///C:", "file:///c%3A") }];
    ({ client, call } = await connectMcp(sandbox, {
      cwd: sandbox.home,
      capabilities: { roots: {} },
      prepare: (client) => client.setRequestHandler(ListRootsRequestSchema, () => ({ roots })),
    }));
  });
  after(() => client?.close());

  it("finds the project's skill", async () => {
    assert.match((await call("find_skills", { request: "print the tide table" })).text, /:\n- tides: "Prints/);
  });

  it("gives a skill's folder, also in place of placeholders, in a form that every shell reads", async () => {
    const { text } = await call("use_skill", { name: "tides" });
    assert.match(text, /folder is \.agents\/skills\/tides\n[^]*Read \.agents\/skills\/tides\/references\/ports\.md/);
    assert.match((await call("use_skill", { name: "knots" })).text, /See ~\/\.agents\/skills\/knots\/loops\.md/);
  });

  it("reads a skill's file by any of its Windows spellings, and nothing outside the skill", async () => {
    const whole = sandbox.path(".agents/skills/tides/references/ports.md");
    for (const path of [
      "references\\ports.md",
      "REFERENCES/Ports.md",
      ".agents\\skills\\tides\\references\\ports.md",
      whole,
    ])
      assert.equal((await call("read_skill_file", { name: "tides", path })).text, FOREIGN_TEXT, path);
    sandbox.write({ "outside.md": "Private" });
    for (const path of ["..\\..\\..\\outside.md", sandbox.path("outside.md")])
      assert.ok((await call("read_skill_file", { name: "tides", path })).isError, path);
  });

  it("runs an approved script, and no other", async () => {
    const { text } = await call("skill_tools_run", { name: "tides__run" });
    assert.equal(JSON.parse(text).stdout?.trim(), FOREIGN_TEXT, text);
    assert.match((await call("skill_tools_run", { name: "knots__run" })).text, /approve/);
  });

  it("notices a skill that is edited, added or deleted", async () => {
    const textOf = async (name) => (await call("use_skill", { name })).text;
    const catalog = async () => (await client.listTools()).tools.find(({ name }) => name === "use_skill").description;
    sandbox.write(skill("tides", "Predicts the currents.", { body: "Ask the pilot." }));
    await eventually(async () => assert.match(await catalog(), /tides: Predicts the currents/));
    assert.match(await textOf("tides"), /Ask the pilot/);
    sandbox.write(skill("flares", "Launches signal flares."));
    await eventually(async () => assert.match(await catalog(), /flares/));
    rmSync(sandbox.path(".agents/skills/flares"), { recursive: true });
    await eventually(async () => assert.doesNotMatch(await catalog(), /flares/));
  });
});
