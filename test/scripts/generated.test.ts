import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { generatedFiles } from "../../scripts/generated-files";
import { checkout } from "../support/sandbox";

describe("generated files", () => {
  it("match the definitions", async () => {
    for (const [path, text] of Object.entries(await generatedFiles())) {
      assert.equal(readFileSync(join(checkout, path), "utf8"), text, `${path} is out of date. Run "npm run generate".`);
    }
  });
});
