import assert from "node:assert/strict";
import fc from "fast-check";
import { readSkill } from "../../../src/core/skills/read";
import { normalize } from "../../../src/core/system/unicode";
import { validateSkills } from "../../../src/operations/skills/validate";
import { noise, parsers, plainHeadersReadAsYaml, repeated } from "../../support/fuzz";
import { holds } from "../../support/properties";
import { EVERYDAY, pick, sandboxOf } from "../../support/routing";
import { createSandbox, person, skill } from "../../support/sandbox";

const MARKS = "\u0316\u0301";
/** Nearly the largest SKILL.md. Work that grew with the square of this would outlast mocha's timeout many times. */
const HUGE = 2_000_000;

const read = (text) => readSkill("demo", "SKILL.md", Buffer.from(text));

describe("generated input", () => {
  it("never crashes the reading of a header, of links or of a request", async () => {
    for (const { parse } of await parsers()) {
      await holds(
        fc.asyncProperty(noise, async (text) => assert.ok(await parse(text))),
        100,
      );
    }
  });

  it("gives the same header with and without the YAML parser", () => holds(plainHeadersReadAsYaml, 1000));
});

describe("input that is made to be slow", () => {
  it("keeps the first 30 of a run of combining marks, and leaves real text alone", () => {
    assert.equal(normalize(`x${"\u0316".repeat(100)}y`, "NFC"), `x${"\u0316".repeat(30)}y`);
    assert.equal(normalize("Vie\u0323\u0302t", "NFC"), "Việt");
  });

  it("routes a skill and a request that are full of combining marks", async () => {
    const marked = skill("marked", "Tune a guitar.", { body: `a${repeated(MARKS, HUGE / 2)}` });
    const library = await sandboxOf(EVERYDAY, marked).project().library();
    assert.equal(await pick(library, "tune my guitar"), "marked");
    // A request is too short for one alone to reach the timeout.
    for (let round = 0; round < 20; round++) {
      assert.equal(await pick(library, `/pdf x${round}${repeated(MARKS, 199_000)}`), "pdf");
    }
  });

  it("finds a dead link after a huge run of spaces", async () => {
    const sandbox = createSandbox(skill("a", "One.", { body: `x${" ".repeat(HUGE)}] [b](gone.md)` }));
    assert.match(JSON.stringify(await validateSkills.run(sandbox.project(), {}, person)), /no file \\"gone\.md/);
  });

  it("reports only the first 50 of a header's repeated keys", () => {
    const { problems, description } = read(`---\nname: demo\ndescription: One.\n${"a: b\n".repeat(12_000)}---\nSteps.`);
    assert.equal(description, "One.");
    assert.deepEqual(
      problems.map(({ code }) => code),
      Array(50).fill("duplicate-key"),
    );
  });

  it("refuses a header that nests deep enough to overflow the stack", () => {
    for (const piece of ["- ", "? ", "[", "{a: ", "a: "]) {
      const { refused, problems } = read(`---\nname: demo\nx:\n ${repeated(piece, 60_000)}\n---\nSteps.`);
      assert.ok(refused && problems.some(({ message }) => /over 100 levels/.test(message)), piece);
    }
  });

  for (const piece of [" ", "\n", "/", "#", "`", "<!--"]) {
    it(`reads a huge run of ${JSON.stringify(piece)} in every part of a file`, async () => {
      for (const { parse, name } of await parsers()) {
        if (name !== "a request") assert.ok(await parse(repeated(piece, HUGE)), name);
      }
    });
  }
});
