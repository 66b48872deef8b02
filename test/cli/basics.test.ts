import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { FIRST_WORDS, loadCommands } from "../../src/cli/command-table";
import { parseArguments } from "../../src/cli/parse";
import { split } from "shlex";
import { createSandbox, skill } from "../support/sandbox";

const library = {
  ...skill("fresh-skill", "Bakes bread loaves.", { files: { "scripts/knead.py": "print(1)" } }),
  ...skill("tide-table", "Prints high and low tides for a harbour."),
};

describe("the command line", () => {
  it("takes flags before, between and after the words", async () => {
    for (const argv of [
      ["--top", "3", "--json", "route", "a", "b"],
      ["route", "a", "--top=3", "b", "--json"],
      ["route", "--json", "--top", "3", "--", "a", "b"],
    ]) {
      const { command, words, values } = await parseArguments(argv);
      assert.deepEqual([command.name, words, values], ["route", ["a", "b"], { top: 3, json: true }]);
    }
  });

  it("notes another command's flag, but never ignores --dry-run or --all", async () => {
    assert.deepEqual((await parseArguments(["scan", "--top", "3"])).ignored, ["--top"]);
    await assert.rejects(parseArguments(["scan", "--dry-run"]), { exitCode: 2 });
    await assert.rejects(parseArguments(["remove", "--all"]), { exitCode: 2 });
  });

  it("exits 2 for a wrong command, flag or value, and 1 for a missing request", async () => {
    const { cli } = createSandbox();
    for (const [args, code, message] of [
      [["compse"], 2, /Did you mean "compose"/],
      [["list", "--nope"], 2, /no flag --nope/],
      [["route", "x", "--top"], 2, /--top/],
      [["route", "x", "--top", "many"], 2, /takes a number/],
      [["compose"], 1, /Describe the task/],
    ]) {
      const result = await cli(["--json", ...args]);
      assert.deepEqual([result.code, result.json.ok], [code, false]);
      assert.match(result.stderr, message);
    }
  });

  it("has help for every command, with examples that parse as that command", async () => {
    for (const { name, mode, examples } of await loadCommands(FIRST_WORDS)) {
      assert.ok(examples.length > 0, name);
      for (const example of examples) {
        const { command, ignored } = await parseArguments(split(example));
        assert.deepEqual([command.name, command.mode, ignored], [name, mode, []], example);
      }
    }
    const { cli } = createSandbox();
    assert.match((await cli([])).stdout, /Everyday commands\n(?: {2}.+\n){10,14}\n/);
    assert.match((await cli(["help", "--all"])).stdout, /compose +Print[^]*tools ledger --purge +Erase/);
    assert.match((await cli(["help", "route"])).stdout, /--batch[^]*Examples/);
    for (const flag of ["-h", "--help"]) assert.match((await cli(["route", flag])).stdout, /--batch/);
    for (const flag of ["-v", "--version"]) assert.match((await cli([flag])).stdout, /^\d+\.\d+\.\d+\n$/);
  });

  it("prints whole JSON through a pipe, and no control character in text", async () => {
    const many = Array.from({ length: 120 }, (_, n) => skill(`s${n}`, `\u001b[2J\u202e${"long ".repeat(190)}`));
    const { cli } = createSandbox(Object.assign({}, ...many));
    assert.equal((await cli(["list", "--json"])).json.length, 120);
    for (const args of [["list"], ["show", "s1"], ["compose", "/s1"]]) {
      const { stdout } = await cli(args);
      assert.ok(stdout.includes("long long") && !stdout.includes("\u001b") && !stdout.includes("\u202e"), args[0]);
    }
  });
});

describe("commands on skills", () => {
  it("init, new, list, disable, show, remove and restore work together", async () => {
    const { cli, path } = createSandbox();
    assert.equal((await cli(["init", "--json"])).json.created.length, 2);
    await cli(["new", "api-review", "--template", "references"]);
    await cli(["disable", "api-review"]);
    const [listed] = (await cli(["list", "--json"])).json;
    const { description, file, ...facts } = listed;
    assert.deepEqual(facts, {
      name: "api-review",
      scope: "workspace",
      path: path(".agents/skills/api-review"),
      enabled: false,
      shadowed: false,
      problems: [],
    });
    assert.match((await cli(["show", "api-review"])).stdout, /State +off[^]*references\/guide\.md/);
    await cli(["remove", "api-review"]);
    assert.deepEqual((await cli(["list", "--json"])).json, []);
    await cli(["restore", "api-review"]);
    assert.ok(existsSync(file));
  });

  it("change nothing with --dry-run", async () => {
    const { cli, path } = createSandbox(library);
    for (const args of [
      ["init"],
      ["new", "x"],
      ["remove", "tide-table"],
      ["disable", "tide-table"],
      ["compose", "tides"],
      ["sets", "--new", "a", "--members", "b"],
    ]) {
      assert.equal((await cli([...args, "--dry-run"])).code, 0);
    }
    assert.deepEqual(
      [readdirSync(path(".")), readdirSync(path(".agents/skills"))],
      [[".agents"], ["fresh-skill", "tide-table"]],
    );
    assert.deepEqual(
      ["toggles.json", "sets.json", "payload", "trash"].filter((name) => existsSync(path(`~/.skilldeck/${name}`))),
      [],
    );
  });

  it("scan, validate and doctor report a broken skill", async () => {
    const { cli, path } = createSandbox({
      ...library,
      ".agents/skills/bad/SKILL.md": "---\nname: bad\ndescription: a: b\n---\nx",
    });
    const { elapsed_ms, ...scan } = (await cli(["scan", "--json", "--force"])).json;
    assert.deepEqual([scan, typeof elapsed_ms], [{ total: 3, languages: ["python"], issues: ["bad"] }, "number"]);
    const { code, json } = await cli(["validate", "--json"]);
    const { message, fix, ...problem } = json.problems[0];
    assert.deepEqual(problem, {
      skill: "bad",
      file: path(".agents/skills/bad/SKILL.md"),
      line: 3,
      code: "unquoted-colon",
      severity: "error",
    });
    assert.deepEqual([code, json.total, json.issues], [1, 3, [["bad", [message]]]]);
    const doctor = await cli(["doctor", "--json"]);
    assert.deepEqual([doctor.code, doctor.json.checks.find(({ check }) => check === "spec").ok], [1, false]);
  });

  it("go on with an unreadable config, naming its file and line, while doctor fails", async () => {
    const { cli } = createSandbox({ ...library, "skilldeck.json": "{\n\n,}" });
    const list = await cli(["list", "--json"]);
    assert.equal(list.json.length, 2);
    assert.match(list.stderr, /skilldeck\.json:3: not valid JSON/);
    assert.equal((await cli(["doctor", "--json"])).json.checks.find(({ check }) => check === "config").ok, false);
  });
});

describe("commands on requests", () => {
  it("route ranks, says when nothing matches, and reads a batch", async () => {
    const { cli } = createSandbox({
      ...library,
      "q.jsonl": '\ufeff{"query": "fresh skill"}\r\n\r\n{"query": "renew my passport"}\r\n',
      "bad.jsonl": '{"query": "a"}\n{"q": 1}',
    });
    const { json } = await cli(["route", "low", "tides", "--json"]);
    assert.deepEqual(
      [json.idea, json.scores[0][0], json.sets, json.filters],
      ["low tides", "tide-table", [], { excludeSkills: [], enabledSets: [], minScore: 0 }],
    );
    const lines = (await cli(["route", "--batch", "q.jsonl"])).stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    assert.deepEqual(
      lines.map(({ scores }) => scores[0]?.[0]),
      ["fresh-skill", undefined],
    );
    assert.match((await cli(["route", "--batch", "bad.jsonl"])).stderr, /bad\.jsonl:2: "query" is missing\./);
  });

  it("sets are made, edited, routed within and deleted", async () => {
    const { cli } = createSandbox(library);
    await cli(["sets", "--new", "sea", "--members", "absent,fresh-skill", "--desc", "At sea"]);
    assert.equal((await cli(["sets", "--new", "sea", "--members", "x"])).code, 1);
    await cli(["sets", "--add", "sea:tide-table"]);
    await cli(["sets", "--remove", "sea:fresh-skill"]);
    assert.deepEqual((await cli(["sets", "--apply", "sea", "--json"])).json.members, ["tide-table"]);
    const within = (await cli(["route", "bake bread", "--set", "sea", "--json"])).json;
    assert.deepEqual([within.set, within.scores], ["sea", []]);
    assert.deepEqual((await cli(["route", "low tides", "--json", "--set"])).json.order, ["tide-table"]);
    await cli(["sets", "--delete", "sea"]);
    assert.equal((await cli(["route", "tides", "--set", "sea"])).code, 1);
    assert.ok(JSON.parse((await cli(["sets", "--template"])).stdout).sets);
  });

  it("compose and plan print within the bound, and save under a name that leaks nothing", async () => {
    const { cli, path } = createSandbox(skill("tide-table", "Prints tides.", { body: "Look it up.\n\n".repeat(900) }));
    const request = "print tides for ana@example.com";
    const composed = await cli([
      "compose",
      request,
      "--json",
      "--max-chars",
      "2000",
      "--registry",
      "kept",
      "--top",
      "1",
    ]);
    assert.ok(composed.stdout.length <= 2000);
    assert.equal(composed.json.saved, "payload/print-tides-for-email-redacted.json");
    assert.deepEqual(JSON.parse(readFileSync(path(`kept/${composed.json.saved}`), "utf8")), composed.json);
    const plan = await cli(["plan", request, "--auto", "--max-chars", "2500"]);
    assert.ok(plan.stdout.length <= 2500 && /## Execution order\n\n1\. tide-table/.test(plan.stdout));
    assert.deepEqual(readdirSync(path("~/.skilldeck/plan")), [
      "print-tides-for-email-redacted-payload.json",
      "print-tides-for-email-redacted-plan.md",
    ]);
  });
});
