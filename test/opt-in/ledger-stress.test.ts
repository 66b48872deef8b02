import assert from "node:assert/strict";
import { stressLedger } from "../support/ledger-stress";

describe("the ledger under full load", () => {
  it("keeps 8 × 200 runs beside gc, through 40 kills", async () => {
    const result = await stressLedger({ processes: 8, runs: 200, kills: 40 });
    console.log(result);
    assert.equal(result.finished, 1600);
  }).timeout(900_000);
});
