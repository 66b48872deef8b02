// What programs are written against. A line may be added to the snapshot, and never removed or changed:
// SKILLDECK_PIN=1 npx mocha test/surface adds the new ones.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import manifest from "../../package.json";
import { FIRST_WORDS, loadCommands } from "../../src/cli/command-table";
import { GLOBAL_FLAGS, spelled } from "../../src/cli/flags";
import { flagsOf } from "../../src/cli/syntax";
import { settingsSchema } from "../../src/core/config/schema";
import { inputSchemaOf } from "../../src/model-tools/tool";
import { MCP_TOOLS } from "../../src/model-tools/offered";
import { OLDER_TOOLS } from "../../src/model-tools/older";
import { checkout } from "../support/sandbox";
import { jsonSurface, WITHOUT_JSON_SAMPLE } from "./json-surface";

function assertPinned(name, current) {
  const file = join(checkout, "test", "fixtures", "surface", `${name}.txt`);
  const pinned = existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : [];
  assert.deepEqual(
    pinned.filter((line) => !current.includes(line)),
    [],
    "Users' programs rely on these.",
  );
  if (process.env.SKILLDECK_PIN) writeFileSync(file, `${[...new Set(current)].sort().join("\n")}\n`);
  else
    assert.deepEqual(
      current.filter((line) => !pinned.includes(line)),
      [],
      "These are new. Pin them with SKILLDECK_PIN=1.",
    );
}

const flagLines = (command, flags) =>
  flags.flatMap(({ spellings, placeholder }) =>
    spellings.map((spelling) => `${command} ${spelling} ${placeholder.replace(/(?<=.).+(?=.)/, "value")}`.trim()),
  );

function schemaLines(path, schema, isRequired = false) {
  const forms = schema.anyOf ?? schema.oneOf ?? [schema];
  return forms.flatMap(
    ({ type = "any", enum: values = [], properties = {}, required = [], items, additionalProperties }) => [
      `${path}: ${isRequired ? "" : "optional "}${type}`,
      ...values.map((value) => `${path} = ${value}`),
      ...Object.entries(properties).flatMap(([key, inner]) =>
        schemaLines(`${path}.${key}`, inner, required.includes(key)),
      ),
      ...(items ? schemaLines(`${path}[]`, items, true) : []),
      ...(additionalProperties?.type ? schemaLines(`${path}.*`, additionalProperties, true) : []),
    ],
  );
}

describe("the public surface", () => {
  it("keeps its commands and flags", async () => {
    const commands = await loadCommands(FIRST_WORDS);
    assertPinned("commands", [
      ...flagLines("*", spelled(GLOBAL_FLAGS)),
      ...commands.flatMap((command) => [command.name, ...flagLines(command.name, flagsOf(command))]),
    ]);
  });

  it("keeps its tools and their arguments", () => {
    assertPinned(
      "tools",
      [...MCP_TOOLS, ...OLDER_TOOLS].flatMap((tool) => schemaLines(tool.name, inputSchemaOf(tool), true)),
    );
  });

  it("keeps its config keys, editor settings and command ids", () => {
    const { commands, configuration, languageModelTools } = manifest.contributes;
    assertPinned("settings", [
      ...schemaLines("config", z.toJSONSchema(settingsSchema, { io: "input" }), true),
      ...Object.entries(configuration.properties).map(([key, { type }]) => `setting ${key}: ${type}`),
      ...commands.map(({ command }) => `command ${command}`),
      ...languageModelTools.map(({ name }) => `chat tool ${name}`),
    ]);
  });

  it("keeps its JSON keys and exit codes", async function () {
    this.timeout(600_000);
    const { lines, sampled } = await jsonSurface();
    const commands = [...new Set((await loadCommands(FIRST_WORDS)).map(({ name }) => name))];
    assert.deepEqual(commands.filter((name) => !sampled.has(name)).sort(), WITHOUT_JSON_SAMPLE.toSorted());
    assertPinned("json", lines);
  });
});
