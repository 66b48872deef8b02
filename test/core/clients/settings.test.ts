import assert from "node:assert/strict";
import { chmodSync, existsSync, lstatSync, readFileSync, statSync } from "node:fs";
import fc from "fast-check";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { editSettings, readSettings } from "../../../src/core/clients/settings/file";
import { patchJson } from "../../../src/core/clients/settings/json-text";
import { patchToml } from "../../../src/core/clients/settings/toml-text";
import { listAt, tableAt } from "../../../src/core/clients/settings/values";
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
      assert.deepEqual(readFileSync(sandbox.path("~/s.json.bak")), bytes);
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
    for (const name of ["~/s.json", "~/s.json.bak2"]) assert.equal(statSync(sandbox.path(name)).mode & 0o777, 0o600);
  });

  it("does not write through a project's link to the outside", async () => {
    const sandbox = clientSandbox({ "~/private.json": "{}", ".mcp.json": { link: "../home/private.json" } });
    await assert.rejects(edit(sandbox, ".mcp.json", add), { code: "outside-link" });
    assert.ok(!existsSync(sandbox.path(".mcp.json.bak")));
  });

  it("loses no edit when several come at once", async () => {
    const sandbox = clientSandbox();
    const names = ["a", "b", "c", "d", "e", "f"];
    await Promise.all(
      names.map((name) => edit(sandbox, "~/s.json", (settings) => listAt(settings, ["off"]).push(name))),
    );
    assert.deepEqual(readSettings(sandbox.path("~/s.json")).off.sort(), names);
  });
});
