import assert from "node:assert/strict";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import fc from "fast-check";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { editSettings, readSettings } from "../../../src/core/settings/file";
import { backupFile } from "../../../src/core/settings/journal";
import { patchJson } from "../../../src/core/settings/json-text";
import { patchToml } from "../../../src/core/settings/toml-text";
import { listAt, tableAt } from "../../../src/core/settings/values";
import { sha256 } from "../../../src/core/system/disk";
import { clientSandbox, snapshot } from "../../support/clients";
import { holds } from "../../support/properties";

const plain = (value) => JSON.parse(JSON.stringify(value));

function strictJsonc(text) {
  const errors = [];
  const value = parseJsonc(text, errors, { allowTrailingComma: true });
  assert.deepEqual(errors, [], text);
  return value;
}

describe("patching JSON", () => {
  const gap = fc.constantFrom("", " ", "\n  ", "\n\n\t", " /* note */ ", " // note\n  ");
  const member = fc.tuple(gap, fc.constantFrom("1", '"a,b"', "[]", '{ "x": [1, 2] }'), gap);
  const object = fc.tuple(fc.array(member, { maxLength: 4 }), fc.boolean(), gap).map(([members, trailing, end]) => {
    const texts = members.map(([before, value, after], index) => `${before}"k${index}": ${value}${after}`);
    return `{${texts.join(",")}${trailing && texts.length > 0 ? "," : ""}${end}}\n`;
  });

  it("says what is wanted and keeps every comment, whatever is added and removed", () =>
    holds(
      fc.property(object, fc.subarray(["k0", "k1", "k2", "k3"]), fc.subarray(["new", "newer"]), (text, gone, added) => {
        const wanted = strictJsonc(text);
        for (const key of gone) Reflect.deleteProperty(wanted, key);
        for (const key of added) wanted[key] = { list: ["a"] };
        const patched = patchJson(text, wanted, "\n");
        assert.deepEqual(Object.entries(strictJsonc(patched)), Object.entries(wanted));
        assert.equal(patched.split("note").length, text.split("note").length, patched);
      }),
      2000,
    ));

  it("gives the first text back when what was added is removed", () => {
    for (const text of [
      '{\n\t"a": 1 // mine\n}\n',
      '{\n  "a": [1,2,\n 3],\n  // the end\n}',
      '{"a":1}',
      '{ "a": 1 }',
      "{}",
      '// only\n{\n    "a": {}\n}\n',
    ]) {
      const added = patchJson(text, { ...strictJsonc(text), b: { c: [1] } }, "\n");
      assert.equal(patchJson(added, strictJsonc(text), "\n"), text);
    }
  });

  it("follows the file's indentation, and leaves a comment on its own line", () => {
    assert.equal(
      patchJson('{\n\t"a": 1 // mine\n}\n', { a: 1, b: ["x"] }, "\n"),
      '{\n\t"a": 1, // mine\n\t"b": [\n\t\t"x"\n\t]\n}\n',
    );
  });
});

describe("patching TOML", () => {
  const TEXTS = {
    empty: "",
    "no last line break": 'model = "x" # mine',
    "other servers": '# top\nmodel = "x"\n\n[mcp_servers.other] # theirs\ncommand = "y"\n\n# the end\n',
    "a list already":
      '[skills]\nmax_context_tokens = 5\n\n[[skills.config]]\npath = "/a" # mine\nenabled = false\n\n[tui]\nx = 1.0\n',
    "an inline list": '[skills]\nconfig = [{ path = "/a", enabled = false }] # mine\n',
    "a header inside a string": 'notes = """\n[[skills.config]]\n"""\n',
  };
  for (const [kind, text] of Object.entries(TEXTS)) {
    it(`adds and removes sections in a file with ${kind}`, async () => {
      const wanted = parseToml(text);
      listAt(wanted, ["skills", "config"]).push({ path: "C:\\b #1", enabled: false });
      Object.assign(tableAt(wanted, ["mcp_servers", "skilldeck"]), { command: "node", args: ["a"], env: { A: "1" } });
      const added = await patchToml(text, wanted, "\n");
      assert.deepEqual(plain(parseToml(added)), plain(wanted));
      assert.equal(await patchToml(added, parseToml(text), "\n"), text);
    });
  }
});

describe("editing a client's file", () => {
  const add = (settings) => listAt(settings, ["skills", "disabled"]).push("pdf");
  const remove = (settings) => listAt(settings, ["skills", "disabled"]).pop();
  const edit = (sandbox, name, change) => editSettings(sandbox.project(), sandbox.path(name), change, false);
  const TEXT = '{\n  // café\n  "theme": "dark"\n}\n';

  for (const [kind, bytes] of Object.entries({
    "a byte order mark": Buffer.from(`\ufeff${TEXT}`),
    CRLF: Buffer.from(TEXT.replaceAll("\n", "\r\n")),
    "UTF-16": Buffer.from(`\ufeff${TEXT}`, "utf16le"),
    "big-endian UTF-16": Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16(),
    "nothing in it": Buffer.alloc(0),
  })) {
    it(`keeps a file with ${kind} as it is saved`, async () => {
      const sandbox = clientSandbox({ "~/s.json": bytes });
      const before = snapshot(sandbox);
      await edit(sandbox, "~/s.json", add);
      assert.deepEqual(plain(readSettings(sandbox.path("~/s.json")).skills), { disabled: ["pdf"] });
      assert.deepEqual(readFileSync(backupFile(sandbox.host, sandbox.path("~/s.json"))), bytes);
      if (kind === "CRLF") assert.doesNotMatch(sandbox.read("~/s.json"), /[^\r]\n/);
      await edit(sandbox, "~/s.json", remove);
      assert.deepEqual(snapshot(sandbox), before);
    });
  }

  for (const [name, content, cause] of [
    ["s.json", '{ "a": 1,\n oops }', /s\.json:2: not valid JSON/],
    ["s.json", "[1]", /one JSON object/],
    ["s.json", '{ "skills": "all" }', /"skills" should be a map/],
    ["s.json", Buffer.from('{ "a": "caf\xe9" }', "latin1"), /is not UTF-8/],
    ["s.toml", "a = 1\n[broken\n", /s\.toml:2: not valid TOML/],
  ]) {
    it(`leaves a file alone, and says ${cause.source}`, async () => {
      const sandbox = clientSandbox({ [`~/${name}`]: content });
      const before = snapshot(sandbox);
      await assert.rejects(edit(sandbox, `~/${name}`, add), { code: "invalid-client-file", message: cause });
      assert.deepEqual(snapshot(sandbox), before);
    });
  }

  it("removes the file and the keys that it made, and no empty key of the user's", async () => {
    const sandbox = clientSandbox({ "~/theirs.json": '{ "skills": {} }' });
    for (const change of [add, remove])
      for (const name of ["~/ours.json", "~/theirs.json"]) await edit(sandbox, name, change);
    assert.deepEqual(Object.values(snapshot(sandbox)), ['{ "skills": {} }']);
  });

  it("keeps the user's own .bak, a linked file's link, and a private file's mode", async () => {
    const sandbox = clientSandbox({
      "~/dotfiles/s.json": TEXT,
      "~/s.json": { link: "dotfiles/s.json" },
      "~/s.json.bak": "mine",
    });
    chmodSync(sandbox.path("~/s.json"), 0o600);
    await edit(sandbox, "~/s.json", add);
    assert.equal(sandbox.read("~/s.json.bak"), "mine");
    assert.ok(lstatSync(sandbox.path("~/s.json")).isSymbolicLink());
    const file = sandbox.path("~/s.json");
    for (const path of [file, backupFile(sandbox.host, file)]) assert.equal(statSync(path).mode & 0o777, 0o600);
  });

  it("does not write through a project's link to the outside", async () => {
    const sandbox = clientSandbox({ "~/private.json": "{}", ".mcp.json": { link: "../home/private.json" } });
    await assert.rejects(edit(sandbox, ".mcp.json", add), { code: "outside-link" });
    assert.equal(sandbox.read("~/private.json"), "{}");
  });

  it("leaves nothing beside the file", async () => {
    const sandbox = clientSandbox({ ".claude/settings.json": TEXT });
    await edit(sandbox, ".claude/settings.json", add);
    assert.deepEqual(readdirSync(sandbox.path(".claude")), ["settings.json"]);
  });

  it("leaves a read-only file alone, also in a dry run", async () => {
    const sandbox = clientSandbox({ "~/s.json": TEXT });
    chmodSync(sandbox.path("~/s.json"), 0o444);
    for (const dryRun of [true, false])
      await assert.rejects(editSettings(sandbox.project(), sandbox.path("~/s.json"), add, dryRun), /is read-only/);
    assert.equal(sandbox.read("~/s.json"), TEXT);
  });

  it("keeps what the client writes in the middle of the edit", async () => {
    const sandbox = clientSandbox({ "~/s.json": '{ "writes": 0 }' });
    let writes = 0;
    await edit(sandbox, "~/s.json", (settings) => {
      if (writes < 5) sandbox.write({ "~/s.json": `{ "writes": ${++writes} }` });
      add(settings);
    });
    assert.deepEqual(plain(readSettings(sandbox.path("~/s.json"))), { writes: 5, skills: { disabled: ["pdf"] } });
  });

  for (const [what, change, left] of [
    ["restores the file from", remove, '{"skills":{"disabled":[ ]}}'],
    ["replaces", add, '{"skills":{"disabled":["pdf","pdf"]}}'],
  ]) {
    it(`${what} the .bak that release 0.1.0 made, and removes it`, async () => {
      const edited = '{"skills":{"disabled":["pdf"]}}';
      const sandbox = clientSandbox({ "~/c/s.json": edited, "~/c/s.json.bak": '{"skills":{"disabled":[ ]}}' });
      const file = sandbox.path("~/c/s.json");
      const record = { made: false, containers: [], backup: `${file}.bak`, digest: sha256(edited) };
      sandbox.write({ "~/.skilldeck/client-changes.json": { json: { version: 1, files: { [file]: record } } } });
      await edit(sandbox, "~/c/s.json", change);
      if (change === remove) assert.equal(sandbox.read("~/c/s.json"), left);
      else assert.deepEqual(plain(readSettings(file)), JSON.parse(left));
      assert.deepEqual(readdirSync(sandbox.path("~/c")), ["s.json"]);
    });
  }

  it("loses no edit when several come at once", async () => {
    const sandbox = clientSandbox();
    const names = ["a", "b", "c", "d", "e", "f"];
    await Promise.all(
      names.map((name) => edit(sandbox, "~/s.json", (settings) => listAt(settings, ["off"]).push(name))),
    );
    assert.deepEqual(readSettings(sandbox.path("~/s.json")).off.sort(), names);
  });
});
