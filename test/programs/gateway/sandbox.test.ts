import assert from "node:assert/strict";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import which from "which";
import { runTool } from "../../../src/core/gateway/run";
import { Project } from "../../../src/core/project/project";
import { approveTools } from "../../../src/operations/scripts/approvals";
import { person, skill, temporaryFolder } from "../../support/sandbox";
import { withScripts } from "../../support/scripts";

const SCRIPTS = {
  "write.sh":
    'for path in "$@"; do mkdir -p "$(dirname "$path")" && echo new > "$path" && echo "$path"; done 2>/dev/null; true',
  "read.sh": 'cat "$@" 2>/dev/null; true',
  "do.sh": 'eval "$1"',
  "get.js": 'fetch(process.argv[2]).then(() => console.log("reached"), () => console.log("unreachable"));',
};

async function approved(options, grants) {
  const demo = withScripts(SCRIPTS, options);
  await demo.approve("demo", grants?.(demo));
  const call = (stem, ...args) => demo.asModel({ name: `demo__${stem}`, args });
  return { ...demo, call, text: (path) => readFileSync(demo.path(path), "utf8") };
}

describe("without a working bubblewrap", () => {
  function unsandboxed(files) {
    const bin = temporaryFolder();
    symlinkSync(which.sync("bash"), join(bin, "bash"));
    symlinkSync(which.sync("false"), join(bin, "bwrap"));
    return withScripts({ "go.sh": "echo hi" }, { files, env: { PATH: bin } });
  }

  it("the question and the ledger say that the run is not sandboxed", async () => {
    const demo = unsandboxed({});
    const confirm = async ({ detail }) => detail.includes("Not sandboxed");
    assert.equal((await demo.asModel("demo__go", { surface: "chat", confirm })).stdout, "hi\n");
    assert.equal(demo.ledger()[0].sandbox, "none");
  });

  it("a config can refuse a model's pick", async () => {
    const demo = unsandboxed({ "skilldeck.json": { json: { tools: { sandbox: "required" } } } });
    await demo.approve();
    await assert.rejects(demo.asModel("demo__go"), { code: "no-sandbox", exitCode: 2 });
    assert.equal((await demo.asPerson("demo__go")).ok, true);
  });
});

// These need mounts, which only Linux gives. There, they fail if bubblewrap is missing.
if (process.platform === "linux") {
  describe("the sandbox", () => {
    it("shows the skill and the project, and nothing else of the user's", async () => {
      const demo = await approved({ root: "~/.agents/skills", files: { "in.txt": "in\n", "~/out.txt": "out\n" } });
      const result = await demo.call(
        "read",
        "in.txt",
        demo.path("~/out.txt"),
        demo.path("~/.skilldeck/approvals.json"),
      );
      assert.deepEqual([result.stdout, result.sandbox, demo.ledger()[0].sandbox], ["in\n", "bubblewrap", "bubblewrap"]);
    });

    it("has a private home and /tmp, and names what is discarded with them, and the grant", async () => {
      const demo = await approved();
      const result = await demo.call(
        "do",
        "mkdir out ~/.cache; echo 1 | tee out/a ~/b.txt /tmp/c.txt ~/.cache/d; cat ~/b.txt",
      );
      assert.deepEqual([result.stdout, demo.text("out/a"), existsSync(demo.path("~/b.txt"))], ["1\n1\n", "1\n", false]);
      assert.match(result.notes.join(), /Discarded.*: \/tmp\/c.txt, ~\/b.txt\. /);
      assert.deepEqual(result.next_steps[0].input.write, ["/tmp/c.txt", demo.path("~/b.txt")]);
      assert.deepEqual(readdirSync(demo.path("~/.skilldeck/sandbox")), []);
    });

    it("fails a run whose named output is discarded, and says nothing of a program's settings", async () => {
      const demo = await approved();
      const settings = "mkdir -p ~/.config/office; echo 1 > ~/.config/office/a";
      const quiet = await demo.call("do", settings, demo.home);
      assert.deepEqual([quiet.ok, quiet.notes], [true, []]);
      for (const named of ["~/out.pdf", "--to=" + demo.path("~/out.pdf"), "../home/out.pdf", "~/out", "~"]) {
        const result = await demo.asModel({ name: "demo__do", args: `'${settings}; echo 1 > ~/out.pdf' ${named}` });
        assert.deepEqual(Object.entries(result).slice(0, 2), [
          ["ok", false],
          ["error", "The script's output was not saved: ~/out.pdf."],
        ]);
        assert.deepEqual([result.status, demo.ledger().at(-1).outcome], [1, "failed"]);
        assert.deepEqual(result.next_steps[0].input.write, [demo.path("~/out.pdf")]);
      }
    });

    it("suggests writing an output in a folder that it cannot see, even after a grant to read it", async () => {
      const demo = await approved({ files: { "~/Downloads/in": "a\n" } });
      const [input, output] = [demo.path("~/Downloads/in"), demo.path("~/Downloads/out")];
      const copy = () => demo.asModel({ name: "demo__do", args: ['cp "$2" "$3"', input, output] });
      const first = await copy();
      assert.deepEqual(first.next_steps[0].input.read, [input]);
      assert.match(first.notes.at(-1), /^Also outside the sandbox: ~\/Downloads\/out\./);
      for (const read of [[input], [input, output]]) {
        await demo.approve("demo", { read });
        assert.deepEqual((await copy()).next_steps[0].input.write, [output]);
      }
      await approveTools.run(demo.opened, (await copy()).next_steps[0].input, person);
      assert.deepEqual([(await copy()).ok, demo.text("~/Downloads/out")], [true, "a\n"]);
    });

    it("suggests no grant for a package manager's logs", async () => {
      const demo = await approved();
      const result = await demo.call("do", "mkdir -p ~/.npm/_logs; echo 1 > ~/.npm/_logs/a; echo See ~/.npm/_logs/a");
      assert.deepEqual([result.notes, result.next_steps], [[], []]);
    });

    it("suggests the real file for a path with ~, and says why a quoted ~ is not the home folder", async () => {
      const demo = await approved({ files: { "~/in/a": "a\n" } });
      const call = (path) => demo.asModel({ name: "demo__do", args: `'cat "$2"' ${path}` });
      const quoted = await call('"~/in/a"');
      assert.deepEqual([/outside quotes/.test(quoted.notes.join()), quoted.next_steps], [true, []]);
      const { input } = (await call("~/in/a")).next_steps[0];
      assert.deepEqual(input.read, [demo.path("~/in/a")]);
      await approveTools.run(demo.opened, input, person);
      assert.equal((await call("~/in/a")).stdout, "a\n");
    });

    it("grants one file, or a folder that does not exist yet, and nothing beside them", async () => {
      const files = { "~/notes/a": "a\n", "~/notes/b": "b\n", "~/in/c": "c\n", "~/in/d": "d\n" };
      const demo = await approved({ files }, ({ path }) => ({
        read: [path("~/in/c")],
        write: [path("~/notes/a"), path("~/new/out"), path("~/one.txt")],
      }));
      const { stdout } = await demo.call(
        "do",
        "cd; cat notes/* in/*; sed -i s/a/x/ notes/a; mkdir -p new/out; echo 1 | tee new/out/e one.txt notes/b",
      );
      assert.equal(stdout, "a\nc\n1\n");
      assert.deepEqual(
        ["notes/a", "notes/b", "new/out/e", "one.txt"].map((name) => demo.text(`~/${name}`)),
        ["x\n", "b\n", "1\n", "1\n"],
      );
    });

    it("names the path or the program that it hid, and the grant that then helps", async () => {
      const demo = await approved({ files: { "~/data/in.txt": "in\n", "~/bin/greet": "#!/bin/sh\necho hi\n" } });
      chmodSync(demo.path("~/bin/greet"), 0o755);
      demo.env.PATH += `:${demo.path("~/bin")}`;
      const command = "cat ~/data/in.txt; greet";
      const { notes, next_steps } = await demo.call("do", command);
      assert.match(notes.join("\n"), /"greet" is at ~\/bin\/greet[^]*does not show ~\/data\/in.txt/);
      const quiet = await demo.call("do", 'echo "$2 does not exist"', demo.path("~/data/in.txt"));
      assert.match(quiet.notes[0], /does not show ~\/data\/in.txt/);
      await approveTools.run(demo.opened, next_steps[0].input, person);
      assert.equal((await demo.call("do", command)).stdout, "in\nhi\n");
    });

    it("keeps what would run later read-only", async () => {
      const kept = {
        ".git/config": "[core]\n\thooksPath = build/hooks\n",
        "build/hooks/pre-commit": "",
        ".vscode/tasks.json": "",
        ".claude/settings.json": "",
        ".mcp.json": "",
        "packages/a/.git/HEAD": "",
        "env/pyvenv.cfg": "",
        "skilldeck.json": '{"dirs": ["more"]}',
        ...skill("other", "Another.", { root: "more" }),
      };
      const demo = await approved({ files: kept });
      const added = [".agents/skills/demo/scripts/x.sh", ".agents/skills/new/SKILL.md", ".git/hooks/pre-push"];
      assert.equal((await demo.call("write", ...Object.keys(kept), ...added)).stdout, "");
      assert.equal((await demo.call("do", "mv build elsewhere")).ok, false);
    });

    it("has no network unless the approval grants it", async () => {
      const server = createServer((_request, response) => response.end());
      await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
      try {
        const demo = await approved();
        const url = `http://127.0.0.1:${server.address().port}/`;
        assert.equal((await demo.call("get", url)).stdout, "unreachable\n");
        const { notes, next_steps } = await demo.call("do", `node -e 'fetch("${url}")'`);
        assert.deepEqual([/no network/.test(notes[0]), next_steps[0].input.network], [true, true]);
        await demo.approve("demo__get", { network: true });
        assert.equal((await demo.call("get", url)).stdout, "reached\n");
      } finally {
        server.close();
      }
    });

    it("widens to the folders that the approval grants", async () => {
      const files = { "~/in/a": "a\n", "~/out/b": "" };
      const demo = await approved({ files }, ({ path }) => ({ read: [path("~/in")], write: [path("~/out")] }));
      assert.equal((await demo.call("read", demo.path("~/in/a"))).stdout, "a\n");
      await demo.call("write", demo.path("~/in/a"), demo.path("~/out/b"));
      assert.deepEqual([demo.text("~/in/a"), demo.text("~/out/b")], ["a\n", "new\n"]);
    });

    it("never takes the home folder for a project", async () => {
      const demo = withScripts(SCRIPTS, { root: "~/.agents/skills", files: { "~/diary": "private" } });
      const project = new Project(demo.host, demo.home);
      await approveTools.run(project, { names: ["demo"] }, person);
      const result = await runTool(
        project,
        { name: "demo__read", args: [demo.path("~/diary")], pickedBy: "model" },
        person,
      );
      assert.deepEqual([result.ok, result.stdout], [true, ""]);
      assert.match(result.notes[0], /home or root folder/);
    });

    it("does not write to a project that is itself a skill or a client's folder", async () => {
      const demo = withScripts(SCRIPTS, {
        root: "~/.agents/skills",
        files: skill("other", "Another.", { root: "~/.claude/skills" }),
      });
      await demo.approve();
      for (const folder of ["~/.claude", "~/.claude/skills/other"]) {
        const request = { name: "demo__write", args: ["settings.json"], pickedBy: "model" };
        const { stdout, notes } = await runTool(new Project(demo.host, demo.path(folder)), request, person);
        assert.deepEqual([stdout, /read-only/.test(notes[0])], ["", true]);
      }
    });

    it("gives a scratch folder in place of the project", async () => {
      const demo = await approved({ files: { "in.txt": "in" } });
      const folder = demo.path("~/.skilldeck/evals/run");
      mkdirSync(folder, { recursive: true });
      const { stdout } = await demo.asModel({
        name: "demo__do",
        args: [`echo 1 > made; cat ${demo.path("in.txt")}`],
        folder,
      });
      assert.deepEqual([stdout, readdirSync(folder)], ["", ["made"]]);
    });

    it("takes paths with spaces, accents and CJK, and passes $(…) as text", async () => {
      const demo = withScripts(SCRIPTS, { root: "~/.agents/skills", files: { "../pro jé 分析/$(id) é.txt": "in" } });
      await demo.approve();
      const request = { name: "demo__read", args: "'$(id) é.txt'", pickedBy: "model" };
      assert.equal((await runTool(new Project(demo.host, demo.path("../pro jé 分析")), request, person)).stdout, "in");
    });

    it("lets a shell script call the user's Python and Node", async () => {
      const { stdout } = await (await approved()).call("do", `python3 -c 'import json; print(1)'; node -p 2`);
      assert.equal(stdout, "1\n2\n");
    });

    it("sends SIGTERM before it kills", async () => {
      const demo = await approved();
      const cancel = new AbortController();
      const request = { name: "demo__do", args: ["trap 'echo asked' TERM; echo up; while :; do sleep 0.1; done"] };
      const result = await demo.asModel(
        { ...request, onOutput: () => cancel.abort() },
        { surface: "mcp", signal: cancel.signal },
      );
      assert.deepEqual([result.outcome, result.stdout], ["interrupted", "up\nasked\n"]);
    });
  });
}
