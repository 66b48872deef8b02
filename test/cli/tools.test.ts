import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { cliPath, skill } from "../support/sandbox";
import { declaring, ECHO, untilGone, withScripts } from "../support/scripts";

const header = declaring({
  "scripts/serve.sh": {
    timeoutMs: 5000,
    argsSchema: { required: ["port"], properties: { port: { type: "integer" } } },
  },
});
const SCRIPTS = {
  "echo.sh": `# Prints its arguments.\n${ECHO}`,
  "serve.sh": ECHO,
  "fail.sh": "echo oops >&2; exit 5",
  "env.sh": 'echo "$A,$B,$PWD"',
  "wipe.sh": 'eval "$1"; touch ran',
};
const demoWith = (files = {}) => withScripts(SCRIPTS, { header, files, env: { A: "a", B: "b" } });
const denying = { "skilldeck.json": { json: { tools: { deny: ["*__wipe"] } } } };
const names = ({ json }) => json.map(({ name }) => name.replace("demo__", "")).join(" ");

describe("skilldeck tools", () => {
  it("lists what policy allows, by skill and by risk", async () => {
    const { cli, path } = demoWith({ ...skill("other", "Other.", { files: { "tools/x.sh": "" } }) });
    const { json } = await cli(["tools", "--json", "--skill", "de*"]);
    assert.equal(names({ json }), "echo env fail serve wipe");
    assert.deepEqual(json[0], {
      ...{ name: "demo__echo", skill: "demo", path: "scripts/echo.sh", language: "shell", command: "bash" },
      folder: path(".agents/skills/demo"),
      ...{ description: "Prints its arguments.", risk: "low", allowed: true, approval: "none" },
    });
    assert.equal(names(await cli(["tools", "list", "--risk", "high", "--json"])), "wipe");
    assert.equal((await cli(["tools", "list", "--risk", "wild"])).code, 1);
    assert.equal((await cli(["tools", "frobnicate"])).code, 1);
  });

  it("hides a denied tool, and describes why", async () => {
    const { cli } = demoWith(denying);
    assert.equal(names(await cli(["tools", "list", "--json"])), "echo env fail serve");
    const { json } = await cli(["tools", "describe", "demo__wipe"]);
    assert.deepEqual([json.allowed, json.approval, json.run.timeoutMs], [false, "none", 30_000]);
    assert.match(json.reason, /"\*__wipe" in .*skilldeck.json/);
    const unknown = await cli(["tools", "describe", "demo__wip"]);
    assert.deepEqual([unknown.code, /demo__wipe\?/.test(unknown.stderr)], [1, true]);
  });

  it("runs a tool with words, --args and what follows --, and prints only its output", async () => {
    const { code, stdout, stderr } = await demoWith().cli([
      "tools",
      "run",
      "demo__echo",
      "c d",
      "--args",
      "-n 'a b'",
      "--",
      "--json",
    ]);
    assert.deepEqual([code, stdout], [0, "[-n]\n[a b]\n[c d]\n[--json]\n"]);
    assert.match(stderr, /exit 0/);
  });

  it("takes --name and --json-args, and records the values", async () => {
    const { cli, ledger } = demoWith();
    const { json } = await cli(["tools", "run", "--name", "demo__serve", "--json-args", '{"port":80}', "--json"]);
    assert.deepEqual(
      [json.ok, json.skill, json.command, json.status, json.stdout, json.stderr],
      [true, "demo", "bash", 0, "[port=80]\n", ""],
    );
    assert.equal(ledger()[0].args, "port=80");
  });

  it("exits 1 for a failure or a timeout, 2 for a refusal and 3 for invalid arguments", async () => {
    const { cli } = demoWith({ ...denying, ".agents/skills/demo/scripts/slow.sh": "sleep 600" });
    const runs = [
      ["demo__fail"],
      ["demo__slow", "--timeout-ms", "1000"],
      ["demo__nope"],
      ["demo__wipe"],
      ["demo__serve", "--json-args", '{"port":"x"}'],
    ];
    const results = await Promise.all(runs.map((words) => cli(["tools", "run", ...words, "--json"])));
    assert.deepEqual(
      results.map(({ code }) => code),
      [1, 1, 2, 2, 3],
    );
    assert.deepEqual([results[0].json.status, results[1].json.outcome], [5, "timeout"]);
    assert.match(results[4].json.error, /"port"/);
  });

  it("passes variables by --env-filter and --tool-env, with no config", async () => {
    const { cli, folder } = demoWith();
    const run = async (...flags) =>
      (await cli(["tools", "run", "demo__env", ...flags])).stdout.replace(`,${folder}\n`, "");
    assert.deepEqual(
      await Promise.all([
        run(),
        run("--env-filter", "A"),
        run("--tool-env", "A=1,2,B=3"),
        run("--env-filter", "A", "--tool-env", "A=1,B=2"),
      ]),
      [",", "a,", "1,2,3", "1,"],
    );
  });

  it("prints more than a pipe holds as whole JSON", async () => {
    const { json } = await withScripts({ "big.sh": "yes line | head -c 150000" }).cli([
      "tools",
      "run",
      "demo__big",
      "--json",
    ]);
    assert.equal(json.stdout, "line\n".repeat(30_000));
  });

  it("runs and records nothing on a dry run", async () => {
    const { cli, path, folder, ledger } = demoWith();
    for (const words of [
      ["dry-run", "demo__wipe", "x"],
      ["run", "demo__wipe", "x", "--dry-run"],
    ]) {
      const { json } = await cli(["tools", ...words]);
      assert.deepEqual(
        [json.name, json.command, json.argv, json.cwd, json.timeoutMs, json.would_execute],
        ["demo__wipe", "bash", [path(".agents/skills/demo/scripts/wipe.sh"), "x"], folder, 30_000, true],
      );
    }
    assert.deepEqual([existsSync(path("ran")), ledger()], [false, []]);
    const denied = demoWith(denying);
    const results = await Promise.all(
      ["nope", "wipe", "serve"].map((stem) => denied.cli(["tools", "dry-run", `demo__${stem}`])),
    );
    assert.deepEqual([results.map(({ code }) => code), denied.ledger()], [[1, 2, 3], []]);
  });

  it("runs a batch in order, stops at a failure, and exits with the worst", async () => {
    const { cli } = demoWith(denying);
    const batch = async (...words) => {
      const { code, json } = await cli(["tools", "run-batch", ...words, "--json"]);
      return [
        code,
        (json.results ?? json.previews).map(({ ok, stdout, status }) => (ok ? (stdout ?? "would") : status)),
      ];
    };
    assert.deepEqual(await batch("demo__echo,demo__fail,demo__echo", "--args", "x"), [1, ["[x]\n", 5]]);
    assert.deepEqual(await batch("--names", "demo__wipe,demo__serve,demo__echo", "--continue"), [3, [2, 3, ""]]);
    assert.deepEqual(await batch("demo__serve,demo__echo", "--json-args", '{"demo__serve":{"port":1}}'), [
      0,
      ["[port=1]\n", ""],
    ]);
    assert.deepEqual(await batch("demo__serve", "--json-args", '{"port":2}'), [0, ["[port=2]\n"]]);
    assert.deepEqual(await batch("demo__wipe,demo__echo", "--dry-run"), [1, [2, "would"]]);
    assert.deepEqual(await batch("demo__wipe,demo__serve", "--dry-run"), [3, [2, 3]]);
  });

  it("verifies: a required field and a denied tool are not broken, a missing script and a bad schema are", async () => {
    const sound = await demoWith(denying).cli(["tools", "verify", "--json"]);
    assert.deepEqual(
      [sound.code, sound.json.count, sound.json.broken, sound.json.checks.at(-1).blocked],
      [0, 5, 0, true],
    );
    const header = declaring({ "scripts/gone.sh": {}, demo__go: { argsSchema: { properties: [] } } });
    const { code, json } = await withScripts({ "go.sh": "" }, { header }).cli(["tools", "verify", "--json"]);
    assert.deepEqual([code, json.broken, json.checks[0].badSchema, json.checks[1].missing], [1, 2, true, true]);
  });

  it("approves only with a yes, shows a change, and revokes", async () => {
    const { cli, write, path } = demoWith({ "~/data/x": "" });
    assert.equal((await cli(["tools", "approve", "demo__echo"])).code, 2);
    const { json } = await cli([
      "tools",
      "approve",
      "demo__echo",
      "--yes",
      "--network",
      "--read",
      "~/data",
      "--write",
      ".",
      "--json",
    ]);
    assert.deepEqual(json.grants, { network: true, read: [path("~/data")], write: [path(".")] });
    write({ ".agents/skills/demo/scripts/fail.sh": "exit 6\n" });
    assert.deepEqual((await cli(["tools", "describe", "demo__echo"])).json.changed, [
      { path: "scripts/fail.sh", change: "modified" },
    ]);
    assert.match((await cli(["tools", "diff", "demo"])).stdout, /^\+exit 6$/m);
    assert.deepEqual((await cli(["tools", "revoke", "demo", "--json"])).json.revoked, ["demo__echo"]);
  });

  for (const signal of ["SIGINT", "SIGKILL"]) {
    it(`ends the script's tree and records the run when it gets ${signal}`, async () => {
      const demo = withScripts({ "go.sh": "trap '' TERM; sleep 600 & echo $$ $!; wait", "next.sh": "" });
      const child = spawn(process.execPath, [cliPath, "tools", "run", "demo__go"], { cwd: demo.folder, env: demo.env });
      const pids = String(await once(child.stdout, "data"))
        .trim()
        .split(" ")
        .map(Number);
      child.kill(signal);
      await once(child, "exit");
      await untilGone(pids);
      await demo.asPerson("demo__next");
      assert.deepEqual(
        demo.ledger().map(({ outcome }) => outcome),
        ["interrupted", "ok"],
      );
    });
  }
});

describe("skilldeck tools policy", () => {
  it("creates a config that holds at once, in either spelling", async () => {
    const { cli } = demoWith();
    assert.deepEqual((await cli(["tools", "policy"])).json, { unset: true });
    await cli([
      "tools",
      "policy",
      "--policy-allow",
      "demo__*",
      "--policy-deny",
      "x",
      "--policy-env",
      "B",
      "--policy-timeout-ms",
      "2000",
    ]);
    await cli(["tools", "policy", "--allow", "*", "--deny", "a,b", "--env", "A"]);
    await cli([
      "tools",
      "policy",
      "--scoped",
      "sets:s",
      "--scoped-allow",
      "c",
      "--scoped-deny",
      "d",
      "--scoped-env",
      "E",
    ]);
    const scoped = { "sets:s": { allow: ["c"], deny: ["d"], env: ["E"] } };
    assert.deepEqual((await cli(["tools", "policy"])).json, {
      allow: ["*"],
      deny: ["a", "b"],
      env: ["A"],
      timeoutMs: 2000,
      scoped,
    });
    assert.match((await cli(["tools", "run", "demo__env"])).stdout, /^a,,/);
    assert.deepEqual(
      (await cli(["tools", "policy", "--scoped", "sets:s", "--clear-scoped", "--json"])).json.after.scoped,
      undefined,
    );
    await cli(["tools", "policy", "--drop-policy"]);
    assert.deepEqual((await cli(["tools", "policy"])).json, { unset: true });
  });

  it("keeps a file's comments and line endings, and does not make it trusted", async () => {
    const text = '{\r\n\t// ours\r\n\t"tools": {\r\n\t\t"deny": [],\r\n\t\t"env": ["A"]\r\n\t}\r\n}\r\n';
    const { cli, path } = demoWith({ "parasite-skill.json": text });
    await cli(["tools", "policy", "--deny", "x", "--dry-run"]);
    assert.equal(readFileSync(path("parasite-skill.json"), "utf8"), text);
    await cli(["tools", "policy", "--deny", "x"]);
    assert.equal(readFileSync(path("parasite-skill.json"), "utf8"), text.replace("[]", '[\r\n\t\t\t"x"\r\n\t\t]'));
    assert.match((await cli(["tools", "run", "demo__env"])).stdout, /^,,/);
  });

  it("edits a named file or the user's, and refuses bad values and broken files", async () => {
    const { cli, path } = demoWith({ "broken.json": "{" });
    await cli(["tools", "policy", "--policy-file", "conf/p.json", "--cwd", "skill"]);
    await cli(["tools", "policy", "--global", "--sandbox", "required"]);
    assert.deepEqual(JSON.parse(readFileSync(path("conf/p.json"), "utf8")), { tools: { cwd: "skill" } });
    assert.deepEqual(JSON.parse(readFileSync(path("~/.skilldeck/config.json"), "utf8")), {
      tools: { sandbox: "required" },
    });
    const bad = [
      ["--policy-timeout-ms", "5"],
      ["--policy-timeout-ms", "x"],
      ["--clear-scoped"],
      ["--policy-file", "broken.json", "--deny", "x"],
    ];
    const results = await Promise.all(bad.map((flags) => cli(["tools", "policy", ...flags])));
    assert.deepEqual(
      results.map(({ code }) => code),
      [1, 1, 1, 1],
    );
    assert.deepEqual([readFileSync(path("broken.json"), "utf8"), existsSync(path("skilldeck.json"))], ["{", false]);
  });
});

describe("skilldeck trust", () => {
  it("binds the config's text: variables, working folder and outside folders hold until it changes", async () => {
    const config = { tools: { env: ["A"], cwd: "skill" }, dirs: ["../far"] };
    const { cli, write, folder, path } = demoWith({
      "skilldeck.json": { json: config },
      ...skill("far", "Far.", { root: "../far" }),
    });
    const state = async () => [
      (await cli(["tools", "run", "demo__env"])).stdout,
      (await cli(["list", "--json"])).json.length,
    ];
    const narrow = [`,,${folder}\n`, 1];
    const asked = await cli(["trust"]);
    assert.deepEqual([asked.code, asked.stderr.includes('"env":["A"]')], [2, true]);
    await cli(["trust", "--yes", "--dry-run"]);
    assert.deepEqual(await state(), narrow);
    await cli(["trust", "--yes"]);
    assert.deepEqual(await state(), [`a,,${path(".agents/skills/demo")}\n`, 2]);
    write({ "skilldeck.json": { json: { ...config, _comment: "" } } });
    assert.deepEqual(await state(), narrow);
  });

  it("binds an outside link until it is revoked", async () => {
    const { cli } = demoWith({
      ...skill("far", "Far.", { root: "../far" }),
      ".agents/skills/far": { link: "../../../far/far" },
    });
    const count = async () => (await cli(["list", "--json"])).json.length;
    assert.equal((await cli(["trust", "--yes", "--json"])).json.links.length, 1);
    assert.equal(await count(), 2);
    await cli(["trust", "--revoke"]);
    assert.equal(await count(), 1);
  });
});
