// The long run of test/core/skills/hostile.test.ts and test/core/system/fuzz.test.ts.
// It takes some minutes, and SKILLDECK_TEST_SEED chooses its input.
import assert from "node:assert/strict";
import fc from "fast-check";
import { noise, parsers, PIECES, plainHeadersReadAsYaml, repeated } from "../support/fuzz";
import { commandParsers, noiseOf } from "../support/fuzz-commands";
import { holds } from "../support/properties";

/** Eight times the input takes 8 times as long if the work is linear, and 64 times if it is quadratic. */
const GROWTH = { input: 8, mostTime: 28 };
/** Less processor time than this is too little to measure, or to matter. */
const NOTICEABLE_MS = 500;

async function processorMs(work) {
  const before = process.cpuUsage();
  await work();
  return process.cpuUsage(before).user / 1000;
}

async function assertLinear({ name, size, parse }, piece) {
  const large = await processorMs(() => parse(repeated(piece, size)));
  if (large < NOTICEABLE_MS) return;
  const small = await processorMs(() => parse(repeated(piece, size / GROWTH.input)));
  assert.ok(large < GROWTH.mostTime * small, `${name} of ${JSON.stringify(piece)}: ${small} ms, and then ${large} ms`);
}

describe("long fuzzing", function () {
  this.timeout(30 * 60_000);

  it("finds no header that reads differently without the YAML parser", () => holds(plainHeadersReadAsYaml, 200_000));

  it("finds no crash", async () => {
    for (const { parse } of await parsers()) {
      await holds(
        fc.asyncProperty(noise, async (text) => assert.ok(await parse(text))),
        10_000,
      );
    }
  });

  it("finds no repeated text whose time grows faster than its length", async () => {
    const mixed = fc.array(fc.constantFrom(...PIECES), { minLength: 2, maxLength: 4 });
    for (const parser of await parsers()) {
      for (const piece of PIECES) await assertLinear(parser, piece);
      await holds(
        fc.asyncProperty(fc.noShrink(mixed), (pieces) => assertLinear(parser, pieces.join(""))),
        100,
      );
    }
  });

  for (const parser of commandParsers()) {
    it(`finds no crash and no slow input for ${parser.name}`, async () => {
      holds(
        fc.property(noiseOf(parser.pieces), (text) => assert.ok(parser.parse(text))),
        20_000,
      );
      for (const piece of parser.pieces) await assertLinear(parser, piece);
      await holds(
        fc.asyncProperty(fc.noShrink(noiseOf(parser.pieces, 4)), (piece) => assertLinear(parser, piece)),
        200,
      );
    });
  }
});
