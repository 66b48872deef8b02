import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createSandbox, skill } from "../support/sandbox";

const TIDES = skill("tides", "Prints tide tables.", {
  files: { "evals/triggers.json": { json: [{ query: "print the tide table", should_trigger: true }] } },
});

describe("a file that a command is told to write", () => {
  for (const [command, name] of [
    ["tools audit --sarif", "audit.sarif"],
    ["evals run tides --junit", "results.xml"],
    ["pack tides --yes --out", "tides.skill"],
  ]) {
    it(`is replaced by "${command}", but not through a link that leads out of the project`, async () => {
      const link = { link: "../../home/outside" };
      const sandbox = createSandbox({ ...TIDES, "~/outside": "mine", [`docs/${name}`]: link, [name]: "old" });
      const [refused] = await Promise.all(
        [`docs/${name}`, name].map((file) => sandbox.cli([...command.split(" "), file])),
      );
      assert.deepEqual([refused.code, readFileSync(sandbox.path("~/outside"), "utf8")], [2, "mine"]);
      assert.match(refused.stderr, /leads outside the project/);
      assert.notEqual(readFileSync(sandbox.path(name), "utf8"), "old");
    });
  }
});
