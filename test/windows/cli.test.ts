import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { closeSync, existsSync, openSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { eventually } from "../support/eventually";
import { daysAgo, LEDGER, runLine } from "../support/ledger";
import { cliPath, skill, skillText } from "../support/sandbox";
import { windowsSandbox } from "./sandbox";

const TIDES = "Prints the tide table of a harbour.";
const LIBRARY = {
  ...skill("tides", TIDES, { body: "Ask the harbour master.", files: { "references/ports.md": "Brest" } }),
  "~/.agents/skills/knots/SKILL.md": `\ufeff${skillText("knots", "Ties knots à la française.").replaceAll("\n", "\r\n")}`,
};
const listed = async ({ succeed }) => (await succeed("list", "--json")).json;

describe("the command line, on skills", () => {
  it("lists skills, one of them with CRLF and a byte order mark", async () => {
    const sandbox = windowsSandbox(LIBRARY);
    const found = (await listed(sandbox)).map(({ name, description, path }) => [name, description, path]);
    assert.deepEqual(found.sort(), [
      ["knots", "Ties knots à la française.", sandbox.path("~/.agents/skills/knots")],
      ["tides", TIDES, sandbox.path(".agents/skills/tides")],
    ]);
  });

  it("finds and composes", async () => {
    const { succeed } = windowsSandbox(LIBRARY);
    assert.match((await succeed("find", "print the tide table")).stdout, /tides/);
    assert.match((await succeed("compose", "print the tide table")).stdout, /Ask the harbour master/);
  });

  it("creates, removes and restores a skill", async () => {
    const { succeed, path, read } = windowsSandbox();
    const file = ".agents/skills/notes/SKILL.md";
    await succeed("new", "notes");
    const text = read(file);
    await succeed("remove", "notes");
    assert.ok(!existsSync(dirname(path(file))));
    await succeed("restore", "notes");
    assert.equal(read(file), text);
  });

  it("refuses a name that Windows reserves", async () => {
    const { cli, folder } = windowsSandbox();
    const { code, stderr } = await cli(["new", "con"]);
    assert.match(stderr, /Windows/);
    assert.deepEqual([code, readdirSync(folder)], [1, []]);
  });

  it("adds a skill from a folder, and updates it while keeping an edit", async () => {
    const source = (body) => skill("tides", TIDES, { root: "~/My Skills", body, files: { "references/a.md": "A" } });
    const { succeed, write, path, read } = windowsSandbox(source("First version."));
    await succeed("add", path("~/My Skills"), "--skill", "tides", "--yes");
    assert.match(read(".agents/skills/tides/SKILL.md"), /First version/);
    write({ ...source("Second version."), ".agents/skills/tides/references/a.md": "Mine" });
    await succeed("update", "--yes");
    assert.match(read(".agents/skills/tides/SKILL.md"), /Second version/);
    assert.equal(read(".agents/skills/tides/references/a.md"), "Mine");
  });

  it("packs a skill with forward slashes in the archive", async () => {
    const { succeed, path } = windowsSandbox(LIBRARY);
    await succeed("pack", "tides", "out");
    const program =
      "import sys, zipfile; print(*sorted(i.orig_filename for i in zipfile.ZipFile(sys.argv[1]).filelist))";
    const names = execFileSync("python", ["-c", program, path("out/tides.skill")], { encoding: "utf8" });
    assert.equal(names.trim(), "tides/SKILL.md tides/references/ports.md");
  });

  it("passes Doctor", async () => {
    const { json } = await windowsSandbox(LIBRARY).succeed("doctor", "--json");
    assert.ok(json.checks.length > 0);
    assert.deepEqual(
      json.checks.filter(({ ok }) => !ok),
      [],
    );
  });

  it("audits Python and PowerShell", async () => {
    const files = {
      "scripts/fetch.py": "import urllib.request\r\nurllib.request.urlopen(input())\r\n",
      "scripts/wipe.ps1": "Remove-Item -Recurse -Force $args[0]\r\n",
    };
    const { stdout } = await windowsSandbox(skill("demo", "A demo.", { files })).cli(["tools", "audit", "demo"]);
    assert.match(stdout, /scripts.fetch\.py:2/);
    assert.match(stdout, /scripts.wipe\.ps1:1/);
  });

  it("reports a lower-case skill.md, although Windows opens it as SKILL.md", async () => {
    const { cli } = windowsSandbox({ ".agents/skills/tides/skill.md": skillText("tides", TIDES) });
    assert.match((await cli(["validate"])).stdout, /skill\.md[^]*SKILL\.md/);
  });
});

describe("the command line, on its own files", () => {
  const [old, recent] = [runLine(daysAgo(30)), runLine(daysAgo(1))];

  it("repairs, trims and purges the ledger", async () => {
    const { succeed, read } = windowsSandbox({ [LEDGER]: `${old}${recent}torn` });
    await succeed("tools", "ledger", "--repair");
    assert.equal(read(LEDGER), old + recent);
    await succeed("tools", "gc", "--ledger-keep", "1");
    assert.equal(read(LEDGER), recent);
    await succeed("tools", "ledger", "--purge");
    assert.equal(read(LEDGER), "");
  });

  it("waits for another process to close a file, and loses nothing if it never does", async () => {
    const sandbox = windowsSandbox(LIBRARY);
    await sandbox.succeed("disable", "tides");
    const state = sandbox.path("~/.skilldeck");
    const name = readdirSync(state).find(
      (file) => /\.json$/.test(file) && /tides/.test(sandbox.read(`~/.skilldeck/${file}`)),
    );
    const before = sandbox.read(`~/.skilldeck/${name}`);
    const reader = openSync(join(state, name), "r");

    const refused = await sandbox.cli(["enable", "tides"]);
    assert.match(refused.stderr, /Cannot write .*so it is unchanged/);
    assert.deepEqual([refused.code, sandbox.read(`~/.skilldeck/${name}`)], [1, before]);

    const enabling = sandbox.succeed("enable", "tides");
    await eventually(() => assert.ok(existsSync(join(state, `${name}.lock`))));
    await setTimeout(500);
    closeSync(reader);
    await enabling;
    assert.ok((await listed(sandbox)).every(({ enabled }) => enabled));
  });

  it("keeps every change of several commands that run at once", async () => {
    const names = ["one", "two", "three", "four"];
    const sandbox = windowsSandbox(Object.assign({}, ...names.map((name) => skill(name, `Counts to ${name}.`))));
    await Promise.all([...names.map((name) => sandbox.succeed("disable", name)), sandbox.succeed("find", "count")]);
    assert.deepEqual(
      (await listed(sandbox)).map(({ enabled }) => enabled),
      [false, false, false, false],
    );
  });

  it("saves a command's code cache once, and then uses it", async () => {
    const { succeed } = windowsSandbox(LIBRARY);
    const caches = () => readdirSync(dirname(cliPath)).filter((name) => /^show-.*\.cache$/.test(name));
    const stamps = () => caches().map((name) => statSync(join(dirname(cliPath), name)).mtimeMs);
    await succeed("show", "tides");
    const saved = stamps();
    assert.equal(saved.length, 1);
    assert.match((await succeed("show", "tides")).stdout, /tide table/);
    assert.deepEqual(stamps(), saved);
  });
});
