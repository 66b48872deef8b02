import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { semanticStatus } from "../../src/operations/requests/semantic";
import { checkout, createSandbox, person } from "../support/sandbox";

describe("the record of the installed model, as 0.1.0 wrote it", () => {
  it("is read whole", async () => {
    const sample = readFileSync(join(checkout, "test/fixtures/formats/0.1.0/semantic/model.json"), "utf8");
    // An unreadable record gives the default model, so the sample is made to differ from that one.
    const record = sample.replace("ibm-granite/", "recorded/");
    const project = createSandbox({ "~/.skilldeck/semantic/model.json": record }).project();
    const { bytes, folder, ...model } = (await semanticStatus.run(project, {}, person)).model;
    assert.deepEqual([model, bytes], [JSON.parse(record).model, 223_082_311]);
  });
});
