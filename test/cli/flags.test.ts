import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseArguments } from "../../src/cli/parse";
import { createSandbox, skill } from "../support/sandbox";

describe("reading flags", () => {
  it("takes a value from the next word or after =, and an optional one only if no flag follows", async () => {
    for (const [typed, expected] of [
      ["route a --top 3", { top: 3 }],
      ["--top=3 route a", { top: 3 }],
      ["route a --set ops --json", { set: "ops", json: true }],
      ["route a --set --json", { set: true, json: true }],
    ])
      assert.deepEqual((await parseArguments(typed.split(" "))).values, expected, typed);
  });

  it("keeps a negative number and a pasted list item as words", async () => {
    assert.deepEqual((await parseArguments(["route", "-5", "- fix it"])).words, ["-5", "- fix it"]);
  });

  it("refuses a missing value, and a value for a switch", async () => {
    await assert.rejects(parseArguments(["route", "a", "--top"]), /--top needs a value/);
    await assert.rejects(parseArguments(["route", "a", "--json=1"]), /no flag --json/);
  });

  it("rebuilds the index for --force, except where the command has its own", async () => {
    const { cli, path } = createSandbox(skill("tides", "Prints tides."));
    const cache = path("~/.skilldeck/cache");
    const writtenAt = () => readdirSync(cache, { recursive: true }).map((name) => statSync(join(cache, name)).mtimeMs);
    await cli(["list"]);
    const indexed = writtenAt();
    assert.equal((await cli(["uninstall", "--force", "--yes"])).code, 0);
    assert.deepEqual(writtenAt(), indexed);
    await cli(["list", "--force"]);
    assert.notDeepEqual(writtenAt(), indexed);
  });
});
