import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import * as z from "zod";
import cases from "../fixtures/reading.json";
import { connectMcp } from "../support/mcp";
import { installFromNpm } from "../support/outside-tools";
import { cliPath, createSandbox, skill } from "../support/sandbox";

const files = { "docs/a b é.md": "one\r\ntwo", "logo.png": Buffer.from([0x89, 0xff, 0]), ".env": "K=1" };
const tides = skill("tides", "Prints tides.", { body: "Ask the harbour master.", files });

describe("MCP's skills extension", () => {
  let client;
  const ask = (method, params) => client.request({ method, params }, z.looseObject({}));
  before(async () => {
    const many = Array.from({ length: 120 }, (_, n) => skill(`s${n}`, "x"));
    const manual = skill("manual", "x", { header: "disable-model-invocation: true\n" });
    const excluded = { ...skill("hidden", "x"), "skilldeck.json": { json: { excludeSkills: ["hidden"] } } };
    ({ client } = await connectMcp(createSandbox(Object.assign({}, tides, manual, excluded, ...many))));
  });
  after(() => client.close());

  it("lists skills in pages, and answers for one that it does not list", async () => {
    const first = await ask("skills/list");
    const second = await ask("skills/list", { cursor: first.nextCursor });
    assert.deepEqual([first.skills.length + second.skills.length, second.nextCursor], [121, undefined]);
    assert.equal(
      (await ask("skills/get", { uri: "skill://manual/SKILL.md" })).skill.frontmatter["disable-model-invocation"],
      true,
    );
  });

  it("serves a skill's exact bytes, and nothing else", async () => {
    const { skill: entry } = await ask("skills/get", { uri: "skill://tides/SKILL.md" });
    const contents = await Promise.all(
      entry.resources.slice(1).map(async ({ uri }) => (await client.readResource({ uri })).contents[0]),
    );
    assert.deepEqual(
      contents.map(({ text, blob }) => text ?? blob),
      ["one\r\ntwo", "if8A"],
    );
    for (const uri of [
      "skill://tides/.env",
      "skill://tides/..%2Fs1%2FSKILL.md",
      "skill://hidden/SKILL.md",
      "skill://tides",
      "x",
    ]) {
      await assert.rejects(client.readResource({ uri }), { code: -32602 }, uri);
    }
  });
});

describe("the MCP Inspector", function () {
  this.timeout(600_000);
  async function inspect(library, ...args) {
    const inspector = join(installFromNpm("@modelcontextprotocol/inspector@2.12.0"), ".bin", "mcp-inspector");
    const { folder, env } = createSandbox(library);
    const run = promisify(execFile)(inspector, ["--cli", process.execPath, cliPath, "mcp", ...args], {
      cwd: folder,
      env,
      shell: process.platform === "win32",
    });
    return (await run).stdout;
  }

  it("calls use_skill", async () => {
    assert.match(
      await inspect(tides, "--method", "tools/call", "--tool-name", "use_skill", "--tool-arg", "name=tides"),
      /harbour master/,
    );
  });

  it("verifies the digests and headers of all that is listed, among every kind of odd file", async () => {
    const odd = cases.filter(({ id }) => id !== "linked-skills-root").map(({ files }) => files);
    const report = await inspect(Object.assign({}, tides, ...odd), "--method", "skills/list", "--verify");
    for (const name of ["tides", "shift-roster", "2031-04-09"])
      assert.ok(report.includes(`skill://${name}/SKILL.md`), name);
  });
});
