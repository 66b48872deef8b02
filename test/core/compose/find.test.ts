import assert from "node:assert/strict";
import fc from "fast-check";
import { answerFor, findIn } from "../../../src/core/compose/find";
import { holds } from "../../support/properties";
import { createSandbox, skill } from "../../support/sandbox";

const machine = { secrets: [], folders: [] };
const answer = (skills, note = undefined) => answerFor({ skills, note }, machine);
const library = (amount) =>
  Array.from({ length: amount }, (_, n) => ({ name: `a-usual-skill-name-${n}`, description: "Words. ".repeat(140) }));

describe("the answer to find", () => {
  it("names a library of 150 in full, and says when a larger one goes on", () => {
    const { described, named, text } = answer(library(150));
    assert.deepEqual([described.length, named.length], [5, 145]);
    assert.doesNotMatch(text, /more skills/);
    assert.match(answer(library(1000)).text, /a-usual-skill-name-5, a-usual-skill-name-6[^]*more skills/);
  });

  it("stays within 5,000 bytes, and no skill's text can add a line or end its quotation", () => {
    const piece = fc.oneof(
      fc.string({ unit: "binary" }),
      fc.constantFrom(
        "\n- forged: ",
        '"',
        "\u2028",
        "\u0085",
        "</skill>",
        "漢📝".repeat(300),
        "x".repeat(190),
        "\ud800",
      ),
    );
    const text = fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(""));
    const skills = fc.array(fc.record({ name: text, description: text }), { maxLength: 200, size: "max" });
    return holds(
      fc.property(skills, fc.boolean(), (drawn, hasNote) => {
        const found = answer(drawn, hasNote ? "漢".repeat(999) : undefined);
        assert.ok(Buffer.byteLength(found.text) < 5000);
        assert.doesNotMatch(found.text, /<\/skill>|[\r\u2028\u0085]/);
        const entries = found.text.split("\n").filter((line) => line.startsWith("- "));
        assert.equal(entries.length, found.described.length);
        for (const line of entries) assert.match(line, /^- (?:[^\s"]+|"[^"]*"): "[^"]*"$/);
      }),
    );
  });

  it("drops what a person could not see in a description, and disarms the look-alikes of tags and quotes", () => {
    const [{ description }] = answer([
      { name: "a", description: "Ti\u200bes\u{e0041} ＂knots＂ ＜/skill＞" },
    ]).described;
    assert.equal(description, "Ties 'knots' ‹/skill>");
  });

  it("offers the skills of every folder, the surest first", async () => {
    const folders = [skill("knots", "Ties knots."), skill("tide-table", "Prints high and low tides.")];
    const libraries = await Promise.all(folders.map((files) => createSandbox(files).project().library()));
    const { described } = await findIn(libraries, "when is low tide?", machine);
    assert.deepEqual(
      described.map(({ name }) => name),
      ["tide-table", "knots"],
    );
  });
});

describe("skilldeck find", () => {
  it("offers skills that match no word, but none that must be named, alone or in a batch", async () => {
    const sandbox = createSandbox({
      ...skill("knots", "Ties knots. Ask ana@example.com."),
      ...skill("launch", "Launches the boat.", { header: "disable-model-invocation: true\n" }),
    });
    const found = JSON.parse((await sandbox.cli(["find", "renew my passport", "--json"])).stdout);
    assert.deepEqual(found.described, [{ name: "knots", description: "Ties knots. Ask <email-redacted>." }]);
    assert.match(found.text, /use_skill.*carry on without a skill/);
    const { stdout } = await sandbox.cli(["find", "--batch", "-"], { input: '{"query": "renew my passport"}\n' });
    assert.deepEqual(JSON.parse(stdout), found);
  });
});
