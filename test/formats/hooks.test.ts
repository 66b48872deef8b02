import assert from "node:assert/strict";
import { join } from "node:path";
import { connectionsFile } from "../../src/core/clients/connections";
import { usageCounts } from "../../src/core/usage/store";
import { placedIn } from "../support/samples";
import { checkout, createSandbox } from "../support/sandbox";

const sample = (sandbox, name) => placedIn(sandbox, join(checkout, "test/fixtures/formats/0.2.0/hooks", name));

describe("what the hooks stored in 0.2.0", () => {
  it("opens the connections whole", () => {
    const sandbox = createSandbox();
    const text = sample(sandbox, "connections.json");
    sandbox.write({ "~/.skilldeck/connections.json": text });
    assert.deepEqual(connectionsFile(sandbox.host).read().clients, JSON.parse(text).clients);
  });

  it("opens a day's offers and loads", () => {
    const sandbox = createSandbox();
    sandbox.write({ "~/.skilldeck/activity/2026-12-29.jsonl": sample(sandbox, "2026-12-29.jsonl") });
    const { offers, loads, countedSince } = usageCounts(sandbox.host);
    assert.deepEqual(Object.fromEntries(offers), { tides: 1, knots: 1 });
    assert.deepEqual([...loads.values()], [{ name: "tides", uses: 1, last: "2026-12-29T09:00:05.000Z" }]);
    assert.equal(countedSince, "2026-12-29T09:00:00.000Z");
  });
});
