import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { splitQueries } from "../../src/core/evals/optimize/loop";
import { applyDescription, optimizeDescription } from "../../src/operations/evals/optimize";
import { evalsSandbox, INVOICES, scriptedModel, toolCall } from "../support/evals";
import { holds } from "../support/properties";
import { person } from "../support/sandbox";

const triggers = ["one", "two", "three", "four", "five"].flatMap((word) => [
  { query: `totals of supplier invoices ${word}`, should_trigger: true },
  { query: `guitar lesson ${word}`, should_trigger: false },
]);

function proposing(...descriptions) {
  const trigger = ({ system, user }) =>
    /- alpha: .*invoices/.test(system) && user.includes("invoices") ? toolCall("use_skill", { name: "alpha" }) : "No.";
  const propose = () =>
    `<new_description>${descriptions.length > 1 ? descriptions.shift() : descriptions[0]}</new_description>`;
  return scriptedModel({ trigger, propose });
}

const weak = (more) => evalsSandbox({ description: "Helps.", triggers, more });
const optimize = (sandbox, input, caller = person) =>
  optimizeDescription.run(sandbox.project(), { skill: "alpha", ...input }, caller);

describe("evals optimize", () => {
  it("finds a better description without showing the test set or touching the file", async () => {
    const [sandbox, model] = [weak(), proposing("Still vague.", INVOICES)];
    const before = readFileSync(sandbox.inSkill("SKILL.md"));
    const result = await optimize(sandbox, { model });
    assert.deepEqual(
      [result.exit_reason, result.best_description, result.best_score, result.best_train_score, result.test_size],
      ["all_passed (iteration 3)", INVOICES, "4/4", "6/6", 4],
    );
    const shown = model.requests
      .filter(({ part }) => part === "propose")
      .map(({ user }) => user)
      .join();
    for (const { query } of result.history[0].test_results) assert.ok(!shown.includes(query), query);
    assert.deepEqual(readFileSync(sandbox.inSkill("SKILL.md")), before);
  });

  it("keeps the original on a tie, asks once to shorten, and drops what is invalid", async () => {
    const model = proposing("x".repeat(1025), "Short.", "Uses <b> for invoices.", "Vague.");
    const result = await optimize(weak(), { model, holdout: 0 });
    assert.deepEqual(
      [result.exit_reason, result.improved, result.best_test_score],
      ["max_iterations (5)", false, null],
    );
    assert.deepEqual(
      result.history.map(({ description }) => description),
      ["Helps.", "Short.", "Vague.", "Vague."],
    );
    assert.match(result.notes.join(), /Proposal 3 was dropped/);
  });

  it("shows what a proposal takes from the neighbours", async () => {
    const theirs = [{ query: "sum the supplier invoices", should_trigger: true }];
    const sandbox = weak({ ".agents/skills/payroll/evals/triggers.json": { json: theirs } });
    const { neighbours, model_calls: calls } = await optimize(sandbox, { model: proposing(INVOICES), router: true });
    assert.deepEqual([neighbours.taken, calls.made], [[{ skill: "payroll", query: theirs[0].query }], 1]);
  });

  it("does not start without a yes", async () => {
    const model = proposing(INVOICES);
    await assert.rejects(optimize(weak(), { model }, { surface: "cli" }), { code: "needs-consent" });
    assert.equal(model.requests.length, 0);
  });

  it("splits each class, loses no query, and repeats", () => {
    const queries = fc.uniqueArray(fc.record({ prompt: fc.string(), shouldTrigger: fc.boolean() }), {
      selector: ({ prompt }) => prompt,
    });
    holds(
      fc.property(queries, (all) => {
        const { train, test } = splitQueries(all, 0.4);
        const positives = (list) => list.filter(({ shouldTrigger }) => shouldTrigger).length;
        assert.equal(positives(test), Math.min(positives(all), Math.max(1, Math.floor(positives(all) * 0.4))));
        assert.equal(train.length + test.length, all.length);
        assert.deepEqual(splitQueries(all.toReversed(), 0.4).test, test);
      }),
    );
  });

  it("changes only the description's lines, and only when the diff is accepted", async () => {
    const text = (description) =>
      `---\r\nname: alpha # ours\r\n${description}\r\n# note\r\nlicense: MIT\r\n---\r\nBody\r\n`;
    const sandbox = weak({ ".agents/skills/alpha/SKILL.md": text("description: >\r\n  Two\r\n  lines.") });
    const apply = (confirm) =>
      applyDescription.run(sandbox.project(), { skill: "alpha", description: "Use: now" }, { ...person, confirm });
    await assert.rejects(
      apply(async () => false),
      { code: "declined" },
    );
    await apply(async ({ detail }) => /^-description: >$[^]*^\+description: "Use: now"$/m.test(detail));
    assert.equal(readFileSync(sandbox.inSkill("SKILL.md"), "utf8"), text('description: "Use: now"'));
  });
});
