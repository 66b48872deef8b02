// test/opt-in/fuzz.test.ts is the long run, which also compares times.
import assert from "node:assert/strict";
import fc from "fast-check";
import { commandParsers, noiseOf } from "../../support/fuzz-commands";
import { holds } from "../../support/properties";

describe("generated input", () => {
  const parsers = commandParsers();
  for (const { name, pieces, parse } of parsers) {
    it(`never crashes the reading of ${name}`, () => {
      holds(
        fc.property(noiseOf(pieces), (text) => assert.ok(parse(text))),
        500,
      );
      for (const piece of pieces) assert.ok(parse(piece.repeat(500)));
    });
  }

  it("masks an address after a million carriage returns, as a progress bar prints them", () => {
    assert.ok(parsers[0].parse(`${"\r".repeat(1_000_000)}\nana@example.org`)[0].endsWith("\n<email-redacted>"));
  });

  it("never lets a known secret or a vendor's token through masking", () => {
    const [{ pieces, parse }] = parsers;
    const secret = fc.constantFrom("hunter2secret", `ghp_${"Z9".repeat(18)}`);
    holds(
      fc.property(noiseOf(pieces), secret, noiseOf(pieces), (before, hidden, after) =>
        assert.ok(!parse(`${before} ${hidden} ${after}`)[0].includes(hidden)),
      ),
      500,
    );
  });
});
