import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import fc from "fast-check";
import { findRuntime } from "../../../src/core/gateway/interpreter";
import { ProcessTree } from "../../../src/core/gateway/process-tree";
import { Workspace } from "../../../src/core/project/workspace";
import { documentedScripts } from "../../../src/core/tools/documented";
import { foldersOf } from "../../../src/core/tools/walk";
import { listToolsTool, runToolTool } from "../../../src/model-tools/scripts";
import { composeTool, findSkillsTool, readSkillFileTool, useSkillTool } from "../../../src/model-tools/skills";
import { acceptBaseline, runAudit } from "../../../src/operations/scripts/audit";
import { denyTool } from "../../../src/operations/scripts/policy";
import { listTools, verifyTools } from "../../../src/operations/scripts/tools";
import { revokeTrust, trustProject } from "../../../src/operations/scripts/trust";
import { checkout, createSandbox, person, skill, skillText } from "../../support/sandbox";
import { withScripts } from "../../support/scripts";

const DEMO = ".agents/skills/demo";
const instructions = (body) => ({ [`${DEMO}/SKILL.md`]: skillText("demo", "A demo.", body) });
const listed = async (demo, input = {}) =>
  (await listTools.run(demo.opened, input, person)).map(({ name }) => name.slice(6));

describe("starting a script as its skill says", () => {
  it("runs a module of a package from the project's folder, whatever that holds", async () => {
    const go =
      'import os, sys\nfrom scripts.util import X\nif __name__ == "__main__":\n    print("got", X, sys.argv[1:], os.getcwd())\n';
    const demo = withScripts(
      { "__init__.py": "", "util.py": "X = 7", "go.py": go, "sub/near.py": "from ..util import X\nprint(X)" },
      { files: { "scripts/__init__.py": "", "scripts/util.py": "X = 0", "runpy.py": "print('project')" } },
    );
    await demo.approve();
    for (const run of [demo.asPerson, demo.asModel]) {
      assert.equal((await run({ name: "demo__go", args: "-c a" })).stdout, `got 7 ['-c', 'a'] ${demo.folder}\n`);
      assert.equal((await run("demo__near")).stdout, "7\n");
    }
  });

  it("runs TypeScript with the runtime that is there, and says when none is", async () => {
    const script = { "go.ts": "#!/usr/bin/env bun\nconst n: number = 3;\nconsole.log(n);\n", "types.d.ts": "" };
    const demo = withScripts(script, {
      env: { PATH: join(checkout, "node_modules", ".bin") + delimiter + process.env.PATH },
    });
    await demo.approve();
    assert.deepEqual([await listed(demo), (await demo.asModel("demo__go")).stdout], [["go"], "3\n"]);
    const config = { "~/.skilldeck/config.json": { json: { tools: { interpreters: { node: "absent" } } } } };
    const bare = withScripts(script, { env: { PATH: "" }, files: config });
    assert.match((await verifyTools.run(bare.opened, {}, person)).checks[0].error, /needs bun, tsx, deno or Node 22/);
  });

  it("passes standard input on, from a pipe and from a model", async () => {
    const demo = withScripts({ "go.py": "import sys\nprint(len(sys.stdin.read()))" });
    assert.equal((await demo.cli(["tools", "run", "demo__go"], { input: "hello" })).stdout, "5\n");
    await demo.approve();
    assert.equal((await demo.asModel({ name: "demo__go", stdin: "héllo!" })).stdout, "6\n");
  });

  it("uses the project's .venv and interpreter only while the project is trusted", async () => {
    const demo = withScripts({ "go.py": "import sys\nprint(sys.prefix)" });
    await demo.approve();
    for (const name of [".venv", "other"]) execFileSync("python3", ["-m", "venv", "--without-pip", demo.path(name)]);
    const uses = async (name) => (await demo.asModel("demo__go")).stdout.trim() === demo.path(name);
    assert.equal(await uses(".venv"), false);
    await trustProject.run(demo.opened, {}, person);
    demo.write({ "skilldeck.json": { json: { tools: { interpreters: { python: "other/bin/python" } } } } });
    assert.equal(await uses(".venv"), true);
    await trustProject.run(demo.opened, {}, person);
    assert.equal(await uses("other"), true);
    await revokeTrust.run(demo.opened, {}, person);
    assert.deepEqual([await uses("other"), await uses(".venv")], [false, false]);
  });

  it("takes a script anywhere for a tool if the instructions say to run it", async () => {
    const body =
      "```\nnohup python <path>/viewer/show.py \\\n  x\n./top.sh\nuv run --with a {baseDir}/viewer/go.py\n```\nSee `examples/read.py`.";
    const files = ["viewer/show.py", "viewer/go.py", "top.sh", "examples/read.py"].map((path) => [
      `${DEMO}/${path}`,
      "",
    ]);
    const demo = withScripts({ "deep/go.py": "" }, { files: { ...instructions(body), ...Object.fromEntries(files) } });
    assert.deepEqual(await listed(demo), ["go", "show", "top", "viewer_go"]);
  });

  it("finds a bounded number of commands in any text", () => {
    const word = fc.oneof(fc.constantFrom("python ", "-m ", "a/b.py ", "./x ", "\n", "\\\n", "`"), fc.string());
    fc.assert(
      fc.property(fc.array(word), (words) => {
        const { paths, modules } = documentedScripts([{ path: "SKILL.md", text: words.join("") }]);
        return [...modules].every((path) => paths.has(path));
      }),
      { seed: 1 },
    );
    assert.ok(
      documentedScripts([
        {
          path: "SKILL.md",
          text: Array.from({ length: 5000 }, (_, n) => `python -m m${n}\npython ${n}.py`).join("\n"),
        },
      ]).paths.size <= 1000,
    );
  });

  it("offers a model no test file that the skill does not name, and still runs one", async () => {
    const demo = withScripts(
      { "test_a.py": "print(1)", "tests/b.sh": "", "test_link.py": "" },
      { files: instructions("Run test_link.py first.") },
    );
    assert.deepEqual(await listed(demo, { forModel: true }), ["test_link"]);
    await demo.approve();
    assert.equal((await demo.asModel("demo__test_a")).stdout, "1\n");
  });

  it("names every folder to watch, an empty one too", async () => {
    const demo = withScripts({ "go.sh": "mkdir $SKILL_DIR/new" });
    await demo.asPerson("demo__go");
    const library = await demo.opened.library();
    assert.ok(foldersOf(library.find("demo"), library.plan).includes(demo.path(`${DEMO}/new`)));
  });
});

describe("two open folders with a tool of one name", () => {
  function twoFolders() {
    const deploy = (root, description) =>
      skill("deploy", description, { root: `${root}/.agents/skills`, files: { "scripts/run.sh": `echo ${root}` } });
    const box = createSandbox({
      ...deploy("web", "Publishes the website to the CDN."),
      ...deploy("api", "Migrates the database and restarts Kubernetes pods."),
    });
    const workspace = new Workspace(box.host, [box.path("web"), box.path("api")]);
    const questions = [];
    const model = { surface: "mcp", confirm: async ({ detail }) => questions.push(detail) > 0 };
    const call = async (tool, input) => (await tool.call(workspace, input, model)).text;
    const run = async (input) => JSON.parse(await call(runToolTool, { name: "deploy__run", ...input }));
    return { workspace, questions, call, run };
  }

  it("a model runs the script of the skill that it was given, and the question names the folder", async () => {
    const { call, run, questions } = twoFolders();
    const text = await call(useSkillTool, { request: "migrate the database and restart the Kubernetes pods" });
    const { stdout, project } = await run({ name: /^- (\S+) \[risk/m.exec(text)[1] });
    assert.deepEqual([stdout, project], ["api\n", "api"]);
    assert.equal((await run({ project: "web" })).stdout, "web\n");
    assert.deepEqual(
      questions.map((detail) => /(\w+).\.agents/.exec(detail)[1]),
      ["api", "web"],
    );
    assert.deepEqual(
      JSON.parse(await call(listToolsTool, {})).map((tool) => tool.project),
      ["web", "api"],
    );
  });

  it("a model sees, loads and runs either one by a name that says its folder", async () => {
    const { call, run } = twoFolders();
    const request = "migrate the database and restart the Kubernetes pods";
    assert.match(await call(findSkillsTool, { request }), /- api\/deploy: "Migrates.*\n- web\/deploy: "Publishes/);
    assert.match(await call(useSkillTool, {}), /- api\/deploy: Migrates.*\n- web\/deploy: Publishes/);
    const [composed] = JSON.parse(await call(composeTool, { request })).selectedSkills;
    assert.deepEqual([composed.name, composed.tools[0].name], ["api/deploy", "api/deploy__run"]);
    assert.match(
      await call(useSkillTool, { name: "api/deploy" }),
      /^<skill name="api\/deploy">[^]*- api\/deploy__run /,
    );
    assert.equal(await call(readSkillFileTool, { name: "api/deploy", path: "scripts/run.sh" }), "echo api");
    assert.equal((await run({ name: "api/deploy__run" })).stdout, "api\n");
    assert.match(await call(useSkillTool, { name: "deploy" }), /^<skill name="web\/deploy">/);
    assert.equal((await run()).stdout, "web\n");
  });

  it("each keeps its own baseline", async () => {
    const { workspace } = twoFolders();
    for (const project of workspace.projects) await acceptBaseline.run(project, {}, person);
    for (const project of workspace.projects) assert.deepEqual((await runAudit.run(project, {}, person)).drift, []);
  });

  it("a denial hits only the one that was denied", async () => {
    const { workspace, run } = twoFolders();
    await denyTool.run(workspace.first, { name: "deploy__run" }, person);
    assert.deepEqual(
      [(await run({ project: "web" })).code, (await run({ project: "api" })).stdout],
      ["denied", "api\n"],
    );
  });
});

// Windows itself cannot start the stand-ins.
if (process.platform !== "win32") {
  describe("starting a script by Windows' rules", () => {
    function onWindows(programs, folders, files = {}) {
      const demo = withScripts(files, { files: programs });
      for (const name of Object.keys(programs)) chmodSync(demo.path(name), 0o755);
      Object.assign(demo.host, { platform: "win32", env: { PATH: folders.map(demo.path).join(delimiter) } });
      return { ...demo, find: (command) => findRuntime(demo.opened, demo.opened.config(), command)?.executable };
    }

    it("takes Git's bash, and never WSL's", () => {
      const wsl = { "System32/bash": "", "WindowsApps/bash": "" };
      assert.equal(onWindows(wsl, ["System32", "WindowsApps"]).find("bash"), undefined);
      const demo = onWindows({ ...wsl, "Git/cmd/git": "", "Git/bin/bash.exe": "" }, ["System32", "Git/cmd"]);
      assert.equal(demo.find("bash"), demo.path("Git/bin/bash.exe"));
    });

    it("finds the newest Python from the Store, whose alias cannot be examined", () => {
      const demo = onWindows({}, ["WindowsApps"]);
      const alias = (version) => `WindowsApps/PythonSoftwareFoundation.Python.${version}_x/python.exe`;
      demo.write({ "WindowsApps/python.exe": { link: "nowhere" } });
      assert.equal(demo.find("python3"), undefined);
      demo.write({ [alias("3.9")]: { link: "nowhere" }, [alias("3.12")]: { link: "nowhere" } });
      assert.equal(demo.find("python3"), demo.path(alias("3.12")));
    });

    it("switches PowerShell to UTF-8 before the script", async () => {
      const pwsh = '#!/bin/sh\nshift 5; read -r first < "$1"; shift; echo "$first|$SKILLDECK_SCRIPT|$*"';
      const demo = onWindows({ "bin/pwsh": pwsh }, ["bin"], { "go.ps1": "" });
      assert.match(
        (await demo.asPerson({ name: "demo__go", args: "-Name é" })).stdout,
        /OutputEncoding.*UTF8.*\|.*go\.ps1\|-Name é/,
      );
    });

    it("ends the script itself when taskkill fails or is missing", async () => {
      for (const programs of [{ "System32/taskkill.exe": "#!/bin/sh\nexit 1" }, {}]) {
        const { host, folder } = onWindows(programs, []);
        const child = spawn("sleep", ["600"]);
        new ProcessTree({ ...host, env: { SystemRoot: folder } }, child.pid, "run", false).terminate();
        assert.deepEqual(await once(child, "exit"), [null, "SIGKILL"]);
      }
    });
  });
}
