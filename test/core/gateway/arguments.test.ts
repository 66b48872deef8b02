import assert from "node:assert/strict";
import fc from "fast-check";
import { argumentsFor, joinArguments, splitArguments } from "../../../src/core/gateway/arguments";
import { holds } from "../../support/properties";

const schema = {
  type: "object",
  required: ["port"],
  properties: {
    port: { type: "integer" },
    tags: { type: "array", items: { type: "string" } },
    mode: { enum: ["fast", "slow"] },
    host: { type: "string", pattern: "^(a+)+$" },
  },
};

const linux = { platform: "linux", home: "/home/a b" };
const wordsFor = (given, argsSchema) => argumentsFor({ name: "demo__go", argsSchema }, given, linux);

describe("a script's arguments", () => {
  it("honour quotes and nothing else of a shell", async () => {
    const words = await wordsFor({ args: `"a b" 'c d' $HOME *.txt ; | $(id) #1 ""` });
    assert.deepEqual(words, ["a b", "c d", "$HOME", "*.txt", ";", "|", "$(id)", "#1", ""]);
  });

  it("take an unquoted leading ~ for the home folder, as a shell does", async () => {
    const words = await wordsFor({ args: `~ ~/a ~/"b c" "~/d" ' ~/e' \\~/f g\\ ~/h ~i j~/k` });
    assert.deepEqual(words, ["/home/a b", "/home/a b/a", "/home/a b/b c", "~/d", " ~/e", "~/f", "g ~/h", "~i", "j~/k"]);
    assert.deepEqual(await wordsFor({ args: joinArguments(["~/a", "~"]) }), ["~/a", "~"]);
  });

  it("keep the backslashes of a Windows path", () => {
    assert.deepEqual(splitArguments('"C:\\My Files\\" D:\\x ~\\y', { platform: "win32", home: "C:\\me" }), [
      "C:\\My Files\\",
      "D:\\x",
      "C:\\me\\y",
    ]);
  });

  it("are recorded in a form that gives them back", () => {
    holds(
      fc.property(fc.array(fc.string()), (words) =>
        assert.deepEqual(splitArguments(joinArguments(words), linux), words),
      ),
    );
  });

  it("become sorted key=value pairs from JSON, which replaces the plain ones", async () => {
    assert.deepEqual(await wordsFor({ args: "x", jsonArgs: '{"tags":["a"],"port":80,"mode":"fast"}' }, schema), [
      "mode=fast",
      "port=80",
      'tags=["a"]',
    ]);
  });

  it("may come with an empty JSON object where there is no schema", async () => {
    assert.deepEqual(await wordsFor({ args: "x", jsonArgs: {} }), ["x"]);
  });

  for (const [fault, given, argsSchema, message] of [
    ["a missing field", { jsonArgs: {} }, schema, /"port" is required/],
    ["a wrong type", { jsonArgs: { port: 1.5 } }, schema, /"port" must be integer/],
    ["a wrong item", { jsonArgs: { port: 1, tags: [2] } }, schema, /"tags.0" must be string/],
    [
      "a value outside an enum",
      { jsonArgs: { port: 1, mode: "x" } },
      schema,
      /"mode" must be one of \["fast","slow"\]/,
    ],
    ["an unknown field", { jsonArgs: '{"port":1,"__proto__":1}' }, schema, /"__proto__" is unknown/],
    ["text that a pattern would choke on", { jsonArgs: { port: 1, host: `${"a".repeat(5000)}!` } }, schema, /"host"/],
    ["an inherited name", { jsonArgs: {} }, { required: ["constructor"] }, /"constructor" is required/],
    ["a fault under $async", { jsonArgs: {} }, { ...schema, $async: true }, /"port" is required/],
    [
      "a fault under draft 2020",
      { jsonArgs: {} },
      { ...schema, $schema: "https://json-schema.org/draft/2020-12/schema" },
      /"port"/,
    ],
    ["plain words where fields are required", { args: "80" }, schema, /needs JSON arguments.*port/],
    ["plain words over their maxLength", { args: "12345" }, { properties: { args: { maxLength: 4 } } }, /"args"/],
    ["JSON without a schema", { jsonArgs: { a: 1 } }, undefined, /no argsSchema/],
    ["broken JSON", { jsonArgs: "{port" }, schema, /not valid JSON/],
    ["JSON that is not an object", { jsonArgs: "[]" }, schema, /must be an object/],
    ["a broken schema", { jsonArgs: { a: 1 } }, { properties: 5 }, /argsSchema cannot be used/],
    ["an open quote", { args: "it's" }, undefined, /inside a quote/],
    ["a NUL", { args: ["a\0b"] }, undefined, /NUL/],
    ["a megabyte", { args: ["a".repeat(1e6)] }, undefined, /over 120,000 bytes/],
  ]) {
    it(`are refused with exit 3 for ${fault}`, () =>
      assert.rejects(wordsFor(given, argsSchema), { exitCode: 3, message }));
  }
});
