import assert from "node:assert/strict";
import fc from "fast-check";
import { expand } from "../../../src/core/routing/expansion/expand";
import { offersFor } from "../../../src/core/routing/offer";
import { holds } from "../../support/properties";
import { EVERYDAY, libraryOf, pick } from "../../support/routing";
import { skill } from "../../support/sandbox";

const offered = ({ index, available }, request) =>
  offersFor(request, index.search(request, available)).map(({ name }) => name);

describe("requests as people type them", () => {
  let library;
  before(async () => {
    library = await libraryOf({
      ...EVERYDAY,
      presenter: "Create presentations with slides and speaker notes.",
      "root-causes": "Debug any bug or error step by step before proposing a fix.",
      checks: "Repair failing workflows in a CI pipeline.",
      canvas: "Create visual art and graphic design as an image.",
    });
  });

  for (const [request, expected] of [
    ["ci is red again", "checks"],
    ["turn notes.md into a deck", "presenter"],
    ["make a poster", "canvas"],
    ["two more posters", "canvas"],
    ["Traceback (most recent call last):\n  File \"a.py\", line 3, in <module>\nKeyError: 'id'", "root-causes"],
    ["web-7d9f CrashLoopBackOff", "cluster-debugging"],
  ]) {
    it(`answers ${JSON.stringify(request)} with ${expected}`, async () => {
      assert.equal(await pick(library, request), expected);
    });
  }

  describe("a subject that a description rules out", () => {
    const body = [
      "# Release notes",
      "1. Run `git log --oneline` from the last tag.",
      "2. Group the entries under Added, Changed and Fixed.",
      "3. Leave out refactoring, and say what users can now do.",
    ].join("\n");
    const description = "Writes release notes. Input: the git log.";
    const libraryWith = (text, instructions) => libraryOf({}, skill("release-notes", text, { body: instructions }));
    const scoreOf = async (text, request) => {
      const { index, offered } = await libraryWith(text, "Follow the steps.");
      const { matches, nearest } = index.route(request, offered, 1);
      return [...matches, ...nearest][0]?.score ?? 0;
    };

    it("does not match through a synonym", async () => {
      const notes = await libraryWith(`${description} Do not use for commit messages.`, body);
      assert.equal(await pick(notes, "Write a commit message for this fix"), undefined);
      assert.equal(await pick(notes, "Write the release notes"), "release-notes");
    });

    for (const [claim, disclaimer, request] of [
      [description, "Do not use for commits.", "commit and stage"],
      [description, "Do not use for commit messages.", "stage"],
      ["Edits a spreadsheet.", "Not for .tsv files.", "a.tsv"],
      ["Sizes Kubernetes pods.", "For CrashLoopBackOff, see the runbook.", "CrashLoopBackOff"],
    ]) {
      it(`gets no score for "${request}" after "${disclaimer}"`, async () => {
        assert.ok((await scoreOf(claim, request)) > 0);
        assert.equal(await scoreOf(`${claim} ${disclaimer}`, request), 0);
      });
    }

    it("is not one that the description also claims, or only compares", async () => {
      assert.ok((await scoreOf("Makes presentations. Do not use for printing presentations.", "deck")) > 0);
      assert.ok((await scoreOf("Makes presentations. Use it for a deck instead of a script.", "deck")) > 0);
    });
  });

  it("puts a skill for a product that the request lacks behind a general one", async () => {
    const rivals = await libraryOf({
      "acme-deploys": "Deploy services with Acme.",
      "safe-deploys": "Deploy services with care.",
    });
    const first = async (request) => (await rivals.rank(request)).skills[0].name;
    assert.deepEqual([await first("deploy it"), await first("deploy it on acme")], ["safe-deploys", "acme-deploys"]);
  });

  it("adds less for a word that many skills use of themselves", async () => {
    const scoreOfPresenter = async (subject) => {
      const others = Array.from({ length: 30 }, (_, n) => [`chore-${n}`, `Sands a ${subject}.`]);
      const { index, offered } = await libraryOf({ presenter: "Creates slides.", ...Object.fromEntries(others) });
      return index.search("deck", offered).match(offered.find(({ name }) => name === "presenter")).score;
    };
    const [known, unknown] = [await scoreOfPresenter("deck"), await scoreOfPresenter("floor")];
    assert.ok(known > 0 && known < unknown / 2);
  });

  it("offers skills for a task, and not for a follow-up", () => {
    const offers = (request) => offered(library, request).length > 0;
    for (const request of ["make a poster", "ok now merge these PDFs", "yes, /review"])
      assert.ok(offers(request), request);
    for (const request of ["yes", "ok same for the other file", "try again", ""]) assert.ok(!offers(request), request);
  });

  it("pads no offer with skills that are far behind the best", () => {
    assert.deepEqual(offered(library, "merge these PDF files and extract the tables"), ["pdf", "pdf-reader"]);
  });

  it("offers nothing for words that only steer the conversation, even where a skill has them", async () => {
    const chatty = await libraryOf({
      ...EVERYDAY,
      coach: "Suggests a different approach or option when a step does not work.",
      trimmer: "Makes a long text shorter and simpler.",
    });
    const offers = (request) => offered(chatty, request).length > 0;
    for (const request of ["a bit shorter", "didnt work", "lets go with the second option", "did you skip a step?"])
      assert.ok(!offers(request), request);
    for (const request of ["make the text shorter", "great, now write the release notes", "no, resize the images"])
      assert.ok(offers(request), request);
  });

  it("expands any text, within a bound", () => {
    const piece = fc.oneof(
      fc.string({ unit: "binary" }),
      fc.constantFrom("slow", "constructor", "a.csv", "Error:", "deck"),
    );
    holds(
      fc.property(fc.array(piece), (pieces) => {
        const expansions = expand(pieces.join(" "));
        assert.ok(expansions.length <= 12 && expansions.every(({ words }) => words.length > 0));
      }),
    );
  });
});
