import assert from "node:assert/strict";
import fc from "fast-check";
import { holds } from "../../support/properties";
import { EVERYDAY, libraryOf, namesOf, pick } from "../../support/routing";
import { skill } from "../../support/sandbox";

describe("the router", () => {
  let library;
  before(async () => (library = await libraryOf(EVERYDAY)));

  for (const [request, expected] of [
    ["merge these two PDFs", "pdf"],
    ["my pods keep crashing", "cluster-debugging"],
    ["fresh skill", "fresh-skill"],
    ["open report.xlsx", "spreadsheet"],
    ["debug kubernets", "cluster-debugging"],
    ["write the chagnelog", "release-notes"],
    ["make a spreadsheat", "spreadsheet"],
    ["what is the capital of Peru?", undefined],
    ["tell me a joke about files", undefined],
    ["the of and", undefined],
  ]) {
    it(`answers "${request}" with ${expected ?? "no match"}`, async () => {
      assert.equal(await pick(library, request), expected);
    });
  }

  it("gives the nearest skills when nothing matches", async () => {
    const { matches, nearest, selected } = await library.route("book a table for two at a quiet restaurant in Lyon");
    assert.deepEqual([matches, selected], [[], []]);
    assert.ok(namesOf(nearest).includes("pdf"));
  });

  it("ranks every skill without a threshold, and leaves out one that must be named", async () => {
    const manual = "---\nname: ship-it\ndescription: Merge PDFs.\ndisable-model-invocation: true\n---\nShip.";
    const all = await libraryOf(EVERYDAY, { ".agents/skills/ship-it/SKILL.md": manual });
    const rank = async (request, options) => (await all.rank(request, options)).skills.map(({ name }) => name);
    assert.deepEqual((await rank("what is the capital of Peru?")).sort(), Object.keys(EVERYDAY).sort());
    assert.deepEqual(await rank("merge these two PDFs", { limit: 2 }), ["pdf", "pdf-reader"]);
    assert.deepEqual((await rank("/ship-it merge these two PDFs")).slice(0, 2), ["ship-it", "pdf"]);
  });

  it("says which word matched in which field", async () => {
    const body = "# Herbs\n\nGrow them.\n\n## Pruning\n\nCut above a node with scissors.";
    const garden = await libraryOf(EVERYDAY, skill("garden", "Care for basil and mint.", { body }));
    const [best] = (await garden.route("garden: Prune the basil with scissors tomorrow")).matches;
    assert.deepEqual(best.words, [
      { word: "garden", field: "name" },
      { word: "Prune", field: "heading" },
      { word: "basil", field: "description" },
      { word: "scissors", field: "body" },
    ]);
  });

  it("does not count what a skill says that it is not for", async () => {
    const letters = await libraryOf({ ...EVERYDAY, letters: "Draft formal letters. Do not use for tax invoices." });
    assert.equal(await pick(letters, "tax invoices"), undefined);
  });

  it("tells C, C++, C# and .NET apart, and takes constructor and __proto__ as words", async () => {
    const code = await libraryOf({
      one: "Find memory leaks in C programs.",
      two: "Find memory leaks in C++ programs.",
      three: "Find memory leaks in C# programs.",
      four: "Find memory leaks in .NET programs.",
      five: "Refactor a constructor that takes too many arguments.",
      six: "Stop __proto__ pollution.",
    });
    const picks = [];
    for (const word of ["C", "c++", "C#", ".NET"]) picks.push(await pick(code, `memory leak in my ${word} program`));
    for (const word of ["constructor", "__proto__"]) picks.push(await pick(code, word));
    assert.deepEqual(picks, ["one", "two", "three", "four", "five", "six"]);
    assert.equal(await pick(library, "constructor __proto__ toString"), undefined);
  });

  it("answers and stays quiet with a single skill too", async () => {
    const alone = await libraryOf({ pdf: EVERYDAY.pdf });
    assert.equal(await pick(alone, "fill in this PDF form"), "pdf");
    assert.equal(await pick(alone, "split the restaurant bill between four friends"), undefined);
  });

  for (const request of [
    "read this PDF and chart it in a spreadsheet",
    "chart the numbers in a spreadsheet after you read this PDF",
  ]) {
    it(`selects one skill for each job of "${request}", in the order of the work`, async () => {
      assert.deepEqual(namesOf((await library.route(request)).selected), ["pdf-reader", "spreadsheet"]);
    });
  }

  it("selects one skill for two clauses of one job", async () => {
    assert.deepEqual(namesOf((await library.route("resize the image and compress it")).selected), ["image-resize"]);
  });

  it("orders equal skills by name", async () => {
    const twins = await libraryOf({ zulu: "Bake sourdough bread.", alfa: "Bake sourdough bread." });
    assert.deepEqual(namesOf((await twins.route("bake sourdough")).matches), ["alfa", "zulu"]);
  });

  it("gives any request finite, falling scores, whatever the order of the skills", () => {
    const word = fc.oneof(
      fc.constantFrom(...Object.entries(EVERYDAY).join(" ").split(" ")),
      fc.string({ unit: "binary" }),
    );
    const scoresOf = (request, among) =>
      library.index.route(request, among, 8).matches.map(({ skill, score }) => [skill.name, score]);
    holds(
      fc.property(fc.array(word, { maxLength: 12 }), (words) => {
        const scores = scoresOf(words.join(" "), library.offered);
        assert.ok(scores.every(([, score], at) => Number.isFinite(score) && score <= (scores[at - 1]?.[1] ?? score)));
        assert.deepEqual(scoresOf(words.join(" "), library.offered.toReversed()), scores);
      }),
    );
  });
});
