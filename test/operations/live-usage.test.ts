import assert from "node:assert/strict";
import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { activityFolder, countLoads, countOffer, DAY_MS } from "../../src/core/usage/activity";
import { traceUsage, usageOverview } from "../../src/operations/clients/usage";
import { createSandbox, person, skill } from "../support/sandbox";

const daysAgo = (days) => new Date(Date.now() - days * DAY_MS);
const then = ({ host }, days) => ({ ...host, now: () => daysAgo(days) });
const twoSkills = () => createSandbox({ ...skill("tides", "Tells tides."), ...skill("knots", "Ties knots.") });

async function overview(sandbox) {
  const { skills } = await usageOverview.run(sandbox.project(), {}, person);
  return Object.fromEntries(skills.map(({ name, offered, loaded, unused }) => [name, [offered, loaded, unused]]));
}

function transcript(...days) {
  const content = (id) => [{ type: "tool_use", id, name: "Skill", input: { skill: "tides" } }];
  const records = days.map((day) => ({
    type: "assistant",
    timestamp: daysAgo(day),
    message: { content: content(day) },
  }));
  return records.map((record) => JSON.stringify(record)).join("\n");
}

describe("usage that is counted as it happens", () => {
  it("claims no number before anything has counted, and calls a skill unused only after 30 days", async () => {
    const sandbox = twoSkills();
    assert.deepEqual(await overview(sandbox), { knots: [0, null, false], tides: [0, null, false] });
    countOffer(then(sandbox, 10), "codex", ["tides", "knots"]);
    countLoads(then(sandbox, 10), "codex", ["tides"]);
    assert.deepEqual(await overview(sandbox), { knots: [1, 0, false], tides: [1, 1, false] });
    countOffer(then(sandbox, 40), "codex", []);
    countLoads(then(sandbox, 40), "codex", ["knots"]);
    assert.deepEqual(await overview(sandbox), { knots: [1, 1, true], tides: [1, 1, false] });
    const unused = async (input) =>
      (await traceUsage.run(sandbox.project(), { unused: true, ...input }, person)).unused;
    assert.deepEqual([await unused(), await unused({ since: "50d" })], [["knots"], []]);
  });

  it("counts a load once that is in a transcript too, and adds those from before", async () => {
    const sandbox = twoSkills();
    sandbox.write({
      "~/.claude/projects/a/old.jsonl": transcript(9, 8),
      "~/.claude/projects/a/new.jsonl": transcript(2),
    });
    for (const days of [2, 1]) countLoads(then(sandbox, days), "claude-code", ["tides"]);
    assert.deepEqual((await traceUsage.run(sandbox.project(), {}, person)).skills, [["tides", 4]]);
    assert.deepEqual((await traceUsage.run(sandbox.project(), { since: "204h" }, person)).skills, [["tides", 3]]);
    assert.equal((await overview(sandbox)).tides[1], 4);
  });

  it("forgets days after half a year, and skips a damaged line", async () => {
    const sandbox = twoSkills();
    for (const days of [200, 1]) countLoads(then(sandbox, days), "codex", ["tides"]);
    const files = readdirSync(activityFolder(sandbox.host));
    assert.equal(files.length, 1);
    appendFileSync(join(activityFolder(sandbox.host), files[0]), '{"v":1,"skills":7}\nnull\n{"v":1,"ts":"20');
    assert.equal((await overview(sandbox)).tides[1], 1);
  });
});
