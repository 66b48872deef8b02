import assert from "node:assert/strict";
import { EVERYDAY, libraryOf, namesOf, pick } from "../../support/routing";
import { skill } from "../../support/sandbox";

describe("naming a skill", () => {
  let library;
  const hidden = skill("ship-it", "Deploy the site to production.", { header: "disable-model-invocation: true\n" });
  before(async () => (library = await libraryOf(EVERYDAY, hidden)));

  for (const form of ["/review", "$review", "`review`", "the review skill", "the Review skill", "(/review)"]) {
    it(`as ${form} forces the pick`, async () => {
      const { matches, selected } = await library.route(`${form} merge and split PDF documents`);
      assert.deepEqual([matches[0].skill.name, matches[0].named, selected[0].named], ["review", true, true]);
    });
  }

  it("by its hyphenated form forces the pick", async () => {
    assert.equal(await pick(library, "merge and split PDF documents with release-notes."), "release-notes");
  });

  for (const form of [
    "review",
    "src/review",
    "/review/old",
    "https://example.com/review",
    "$REVIEW",
    "release-notes.md",
  ]) {
    it(`is not what ${form} does`, async () => {
      const { matches } = await library.route(`merge and split PDF documents ${form}`);
      assert.deepEqual([matches[0].skill.name, matches.some(({ named }) => named)], ["pdf", false]);
    });
  }

  for (const refusal of ["don't use pdf-reader", "without `pdf-reader`", "not with /pdf-reader", "sans pdf-reader"]) {
    it(`in "${refusal}" leaves it out`, async () => {
      const names = namesOf((await library.route(`extract the text of this PDF, ${refusal}`)).matches);
      assert.deepEqual([names[0], names.includes("pdf-reader")], ["pdf", false]);
    });
  }

  it("in a list that is turned down leaves out each one, but not a skill after the list", async () => {
    const named = async (request) => namesOf((await library.route(request)).matches.filter((match) => match.named));
    assert.deepEqual(await named("split this PDF, without pdf-reader, release-notes or image-resize"), []);
    assert.deepEqual(await named("don't use pdf-reader, release-notes is the one"), ["release-notes"]);
  });

  it("is the only way to a skill with disable-model-invocation", async () => {
    assert.equal(await pick(library, "deploy the site to production"), undefined);
    assert.equal(await pick(library, "/ship-it"), "ship-it");
  });
});
