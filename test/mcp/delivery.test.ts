import assert from "node:assert/strict";
import fc from "fast-check";
import { splitText } from "../../src/core/compose/pages";
import { connectMcp } from "../support/mcp";
import { holds } from "../support/properties";
import { createSandbox, skill } from "../support/sandbox";
import { withScripts } from "../support/scripts";

const FOOTER = /\n\[[\d,]+ more characters follow\. For the next page, call (\w+) with (\{.*\})\.\]/;
const longText = Array.from({ length: 5000 }, (_, n) => `Line ${n} has 📝 in it.`).join("\n");

/** Follows each page's own directions to the end, as a model would. */
async function readAll(call, tool, input) {
  const { text, isError } = await call(tool, input);
  assert.ok(!isError && text.length <= 30_000, text.slice(0, 200));
  const next = FOOTER.exec(text);
  return next ? text.slice(0, next.index) + (await readAll(call, next[1], JSON.parse(next[2]))) : text;
}

describe("what a model gets over MCP", () => {
  let client, call;
  before(async () => {
    const sandbox = createSandbox({
      ...skill("menu", "Plans weekly menus.", {
        body: "Read ${CLAUDE_SKILL_DIR}/references/a.md and {baseDir}/forms.md for $ARGUMENTS.\n\nToday: !`date`",
        files: { "references/a.md": "Soup", "forms.md": "Form" },
      }),
      ...skill("atlas", "Draws maps.", { body: longText, files: { "long.md": longText } }),
      ...skill("mail", "Sends letters.", {
        root: "~/.claude/plugins/cache/m/post/1.0.0/skills",
        body: "See ${CLAUDE_PLUGIN_ROOT}/shared/b.md.",
        files: { "c.md": "Stamp" },
      }),
      "~/.claude/plugins/installed_plugins.json": {
        json: { plugins: { "post@m": [{ installPath: "cache/m/post/1.0.0" }] } },
      },
      "~/.claude/settings.json": { json: { enabledPlugins: { "post@m": true } } },
    });
    ({ client, call } = await connectMcp(sandbox));
  });
  after(() => client.close());

  it("starts with find_skills, as the server's instructions say", async () => {
    assert.match(client.getInstructions(), /find_skills[^]*use_skill/);
    assert.match((await call("find_skills", { request: "plan a menu" })).text, /:\n- menu: "Plans weekly menus\."/);
  });

  it("names the runners-up of a match, and describes the nearest skills when there is none", async () => {
    assert.match((await call("use_skill", { request: "plan a weekly menu" })).text, /<\/skill>\n\n.*runner-up.*atlas/);
    assert.match((await call("use_skill", { request: "rename getUser" })).text, /No skill matches[^]*"Draws maps\."/);
  });

  it("has real folders in place of placeholders, and an explanation of a client's syntax", async () => {
    const { text } = await call("use_skill", { name: "menu" });
    assert.match(text, /folder is \.agents\/skills\/menu\n\$ARGUMENTS stands for.*\n.*has not been run/);
    assert.match(text, /Read \.agents\/skills\/menu\/references\/a\.md and \.agents\/skills\/menu\/forms\.md/);
    assert.match(
      (await call("use_skill", { request: "send letters" })).text,
      /See ~\/\.claude\/.*\/1\.0\.0\/shared\/b\.md/,
    );
  });

  it("reads a file by any spelling that instructions use, and never another skill's", async () => {
    for (const path of [
      "${CLAUDE_SKILL_DIR}/references/a.md",
      "{baseDir}/references/a.md",
      ".agents/skills/menu/references/a.md",
      "./References/A.md#soup",
      "@references\\a.md",
      "a.md",
    ]) {
      assert.equal((await call("read_skill_file", { name: "menu", path })).text, "Soup", path);
    }
    assert.equal((await call("read_skill_file", { name: "menu", path: "FORMS.md" })).text, "Form");
    for (const path of ["../atlas/forms.md", "{baseDir}/../atlas/long.md"]) {
      assert.ok((await call("read_skill_file", { name: "menu", path })).isError, path);
    }
  });

  it("lists a folder of the skill, and the skill's own", async () => {
    assert.equal((await call("read_skill_file", { name: "menu", path: "references/" })).text, "references/a.md");
    for (const path of [".", "{baseDir}", "${CLAUDE_SKILL_DIR}/"])
      assert.equal((await call("read_skill_file", { name: "menu", path })).text, "forms.md\nreferences/a.md", path);
  });

  it("comes in pages that join to the whole text", async () => {
    assert.ok((await readAll(call, "use_skill", { name: "atlas" })).includes(longText));
    assert.ok((await readAll(call, "use_skill", { request: "draw maps" })).includes(longText));
    assert.equal(await readAll(call, "read_skill_file", { name: "atlas", path: "long.md" }), longText);
  });

  it("is one page of valid JSON from compose, however high the bound", async () => {
    const { text } = await call("compose", { request: "draw maps", maxChars: 100_000 });
    assert.ok(text.length > 25_000 && text.length <= 30_000);
    assert.match(JSON.parse(text).selectedSkills[0].notes[0], /not complete.*use_skill/);
  });
});

describe("a script's long output over MCP", () => {
  it("keeps the result's keys, and is read to its end with one run", async () => {
    const demo = withScripts({ "go.sh": "seq 1 20000; echo oops >&2" });
    await demo.approve();
    const { client, call } = await connectMcp(demo);
    try {
      const { text } = await call("skill_tools_run", { name: "demo__go" });
      const { ok, stdout, stderr, truncated, more } = JSON.parse(text);
      assert.deepEqual([text.length <= 30_000, ok, stderr, truncated], [true, true, "oops\n", true]);
      const rest = await readAll(call, "read_script_output", JSON.parse(/\{.*\}/.exec(more[0])[0]));
      assert.equal(stdout + rest, Array.from({ length: 20_000 }, (_, n) => `${n + 1}\n`).join(""));
      assert.equal(demo.ledger().length, 1);
    } finally {
      await client.close();
    }
  });
});

describe("the parts of an answer", () => {
  it("are within their limit, split no character, and join to the answer", () =>
    holds(
      fc.property(
        fc.array(fc.constantFrom("a", "\n", "📝"), { size: "large" }),
        fc.integer({ min: 2, max: 30 }),
        (units, limit) => {
          const parts = splitText(units.join(""), limit);
          assert.equal(parts.join(""), units.join(""));
          assert.ok(parts.every((part) => part.length <= limit && !/\p{Cs}/u.test(part)));
        },
      ),
    ));
});
