import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { unzipSync } from "fflate";
import manifest from "../../package.json";
import { checkout } from "../support/sandbox";

const vsix = join(checkout, "skilldeck.vsix");

describe("skilldeck.vsix", () => {
  let files;
  before(() => {
    const entries = Object.entries(unzipSync(readFileSync(vsix))).filter(([path]) => path.startsWith("extension/"));
    files = new Map(entries.map(([path, bytes]) => [path.slice("extension/".length), Buffer.from(bytes)]));
  });

  it("holds only what it runs, in under 3 MB", () => {
    const expected =
      /^(?:(?:dist|media|schemas|skill)\/(?!.*\.(?:map|ts|cache)$)|(?:package\.json|readme\.md|changelog\.md|license\.txt)$)/i;
    assert.deepEqual(
      [...files.keys()].filter((path) => !expected.test(path)),
      [],
    );
    assert.ok(statSync(vsix).size < 3_000_000, `It has ${statSync(vsix).size} bytes.`);
  });

  it("has every file that its manifest names", () => {
    const named = JSON.stringify(manifest).match(/(?<="(?:\.\/)?)(?:dist|media|schemas)\/[^"]+/g);
    assert.ok(named.includes("media/icon.png"));
    assert.deepEqual(
      named.filter((path) => !files.has(path)),
      [],
    );
  });

  it("carries the licences of what it bundles, and of nothing else", () => {
    const notices = files.get("dist/THIRD-PARTY-NOTICES.txt").toString();
    for (const name of ["zod", "preact", "@vscode/codicons", "@modelcontextprotocol/sdk", "@vscode/tree-sitter-wasm"])
      assert.ok(notices.includes(`\n${name} ${manifest.devDependencies[name]} (`), name);
    assert.doesNotMatch(notices, /^mocha /m);
  });

  it("names only its own commands in menus and links", () => {
    const { commands, ...contributions } = manifest.contributes;
    const known = [...commands.map(({ command }) => command), "skilldeck.sidebar.show"];
    const used = JSON.stringify(contributions).match(/(?<="command":"|\(command:)[\w.]+/g);
    assert.deepEqual(
      used.filter((id) => !known.includes(id)),
      [],
    );
  });

  it("loads no heavy library when it activates", async () => {
    const { metafile } = await build({
      absWorkingDir: checkout,
      entryPoints: ["src/extension.ts"],
      bundle: true,
      platform: "node",
      packages: "external",
      write: false,
      metafile: true,
    });
    const loaded = new Set(["src/extension.ts"]);
    for (const file of loaded)
      for (const { path, kind } of metafile.inputs[file]?.imports ?? [])
        if (kind !== "dynamic-import") loaded.add(path);
    assert.ok(loaded.has("vscode"));
    assert.deepEqual(
      [...loaded].filter((path) =>
        /^(?:openai|ajv|yaml|gray-matter|markdown-it|re2js|@modelcontextprotocol|@secretlint|@vscode|@decimalturn|node-sqlite3)/.test(
          path,
        ),
      ),
      [],
    );
  });
});
