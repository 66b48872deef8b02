import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { FIRST_WORDS, loadCommands } from "../../src/cli/command-table";
import { commandFor } from "../../src/cli/next-steps";
import { parseArguments } from "../../src/cli/parse";
import { flagsOf } from "../../src/cli/syntax";
import * as exported from "../../src/operations/all";
import { checkout, createSandbox, skill } from "../support/sandbox";

const operations = Object.entries(exported).filter(([, value]) => typeof value?.run === "function");

describe("a flag of another command", () => {
  it("is refused where it would select or preview a change, and nothing is done", async () => {
    const { cli } = createSandbox(skill("a", "Prints.", { files: { "scripts/x.js": "" } }));
    await cli(["tools", "run", "a__x"]);
    for (const args of [
      ["tools", "ledger", "--purge", "--skill", "b"],
      ["tools", "history", "--clear", "--here"],
      ["tools", "gc", "--keep", "0", "--name", "b__y"],
    ]) {
      const { code, stderr } = await cli(args);
      assert.equal(code, 2);
      assert.match(stderr, /does not take --\w+\. Nothing was done/);
    }
    assert.equal((await cli(["tools", "history", "--json"])).json.count, 1);
  });

  it("is honoured or refused by every command that changes something", async () => {
    const changing = (await loadCommands(FIRST_WORDS)).filter(({ operation }) => operation?.changes);
    assert.ok(changing.length > 30);
    for (const command of changing) {
      const own = flagsOf(command);
      const mode = own.find(({ spellings }) => spellings.includes(command.mode));
      const base = [...command.name.split(" "), ...(mode ? [command.mode] : []), ...(mode?.placeholder ? ["x"] : [])];
      for (const flag of [["--skill", "x"], ["--name", "x"], ["--agent", "x"], ["--client", "x"], ["--dry-run"]]) {
        const parsed = await parseArguments([...base, ...flag]).catch((error) => error);
        if (parsed instanceof Error) assert.match(parsed.message, /does not take/, base.join(" "));
        else assert.deepEqual(parsed.ignored, [], [...base, ...flag].join(" "));
      }
    }
  });

  it("is passed over with a note where it is harmless", async () => {
    const { code, stderr } = await createSandbox().cli(["init", "--yes", "--max-chars", "9"]);
    assert.equal(code, 0);
    assert.match(stderr, /--yes has no effect on "init"[^]*--max-chars has no effect/);
  });

  it("selects one client for mcp remove, under any of its spellings", async () => {
    const { cli } = createSandbox();
    await cli(["mcp", "add", "--clients", "codex,gemini"]);
    await cli(["mcp", "remove", "--agent", "codex"]);
    const { targets } = (await cli(["mcp", "list", "--json"])).json;
    assert.deepEqual(
      targets.flatMap(({ id, registered }) => (registered ? id : [])),
      ["gemini"],
    );
  });
});

describe("a wrong command line", () => {
  it("names the flag or argument that the user typed", async () => {
    const { cli } = createSandbox(skill("a", "Prints."));
    for (const [args, message] of [
      [["route", "x", "--top", "0"], "--top must be more than 0."],
      [["tools", "gc", "--ledger-keep", "1.5"], "--ledger-keep must be a whole number."],
      [["new", "b", "--template", "none"], /--template must be one of instructions, /],
      [["evals", "run", "a", "--trigger-timeout", "0"], "--trigger-timeout must be at least 1."],
      [["ledger"], 'There is no command "ledger". Did you mean "tools ledger"?'],
      [["xyzzy"], 'There is no command "xyzzy". See "skilldeck help --all".'],
      [["uninstall", "a"], /\nNext: skilldeck remove a\n$/],
      [["tools", "revoke", "a", "--network"], '"tools revoke" does not take --network. Nothing was done.'],
      [["show"], '"show" needs <skill>.'],
      [["budget", "--fit", "--undo"], "Give only one of --fit, --undo."],
      [["install", "--copy", "--link"], "Give --copy or --link, not both."],
      [["install", "acme/kit"], /\nNext: skilldeck add acme\/kit\n$/],
    ]) {
      const { stderr } = await cli(args);
      if (message instanceof RegExp) assert.match(stderr, message);
      else assert.equal(stderr, `skilldeck: ${message}\n`);
    }
  });

  it("has help that says what --force does in that command", async () => {
    const { cli } = createSandbox();
    assert.match((await cli(["uninstall", "--help"])).stdout, /--force +Also delete a copy that somebody has edited/);
    assert.match((await cli(["list", "--help"])).stdout, /--force +Rebuild the index/);
  });
});

describe("next steps", () => {
  it("become commands, with quoting and with placeholders for what is missing", async () => {
    for (const [operation, input, command] of [
      ["trustProject", undefined, "trust"],
      ["initSync", undefined, "sync --init <address>"],
      ["pullSkills", { prefer: "local" }, "sync --pull --prefer local"],
      ["addSkills", { scope: "global" }, "add --global"],
      ["switchInClients", { names: ["a b"], clients: ["codex"], enabled: false }, "disable 'a b' --client codex"],
    ])
      assert.equal(await commandFor({ operation, input }), `skilldeck ${command}`);
  });

  it("name only operations that exist, each under the name that it is exported by", () => {
    for (const [name, operation] of operations) assert.equal(operation.name, name);
    const sources = readdirSync(join(checkout, "src"), { recursive: true }).filter((file) => file.endsWith(".ts"));
    const text = sources.map((file) => readFileSync(join(checkout, "src", file), "utf8")).join("\n");
    const named = [...text.matchAll(/(?:\.suggest|\bnextStep)\(\s*"(\w+)"|= defineOperation\(\{\s*name: "(\w+)"/g)];
    assert.ok(named.length > operations.length);
    assert.deepEqual(
      named.map(([, step, defined]) => step ?? defined).filter((name) => !(name in exported)),
      [],
    );
  });
});
