import assert from "node:assert/strict";
import { chmodSync, existsSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { eventually } from "../../support/eventually";
import { temporaryFolder } from "../../support/sandbox";
import { withScripts } from "../../support/scripts";

/** Stands in for a bubblewrap older than 0.11. */
function withoutOverlays() {
  const file = join(temporaryFolder(), "bwrap");
  writeFileSync(file, `#!/bin/sh\ncase "$*" in *--overlay*) exit 1;; esac\nexec ${which.sync("bwrap")} "$@"\n`);
  chmodSync(file, 0o755);
  return { PATH: `${join(file, "..")}:${process.env.PATH}` };
}

if (process.platform === "linux") {
  for (const [title, environment] of [
    ["the system's bubblewrap", () => ({})],
    ["a bubblewrap without overlays", withoutOverlays],
  ]) {
    describe(`a sandboxed script's changes, with ${title}`, () => {
      async function approved(files = {}) {
        const demo = withScripts({ "do.sh": 'eval "$1"' }, { files, env: environment() });
        await demo.approve();
        const run = (command) => demo.asModel({ name: "demo__do", args: [command] });
        /** Runs the command and waits. Resolves to a function that ends the run and returns its result. */
        const hold = (command) =>
          new Promise((started) => {
            const cancel = new AbortController();
            const onOutput = (stream) => stream === "stdout" && started(() => (cancel.abort(), result));
            const request = { name: "demo__do", args: [`${command}; echo up; sleep 600`], onOutput };
            const result = demo.asModel(request, { surface: "mcp", signal: cancel.signal });
          });
        const list = (path = ".") => readdirSync(demo.path(path)).sort().join(" ");
        return { ...demo, run, hold, list, text: (path) => readFileSync(demo.path(path), "utf8") };
      }

      it("reach the project as they would from a shell", async () => {
        const demo = await approved({ a: "a\n", gone: "", old: "o\n", kind: "", "d/e/f": "", "d/g": "", "d/-h *": "" });
        const { stderr, notes } = await demo.run(
          "sed -i s/a/b/ a; rm gone kind d/g; mv old new; mkdir kind d/n; rm -r d/e; mkdir d/e; touch d/e/z; ln -s a link",
        );
        assert.deepEqual([stderr, notes], ["", []]);
        assert.deepEqual(
          [demo.list(), demo.list("d"), demo.list("d/e")],
          [".agents a d kind link new", "-h * e n", "z"],
        );
        assert.deepEqual([demo.text("a"), demo.text("new"), readlinkSync(demo.path("link"))], ["b\n", "o\n", "a"]);
      });

      it("never include settings, and the result names each", async () => {
        const demo = await approved({ ".claude": { link: ".agents" } });
        const { notes } = await demo.run(
          "mkdir -p .vscode x/.git; echo {} > .vscode/tasks.json; touch skilldeck.json a.code-workspace; rm .claude",
        );
        assert.deepEqual(
          [demo.list(), demo.list("x"), readlinkSync(demo.path(".claude"))],
          [".agents .claude x", "", ".agents"],
        );
        assert.deepEqual(notes.map((note) => note.split(" ")[0]).sort(), [
          ".claude",
          ".vscode",
          "a.code-workspace",
          "skilldeck.json",
          "x/.git",
        ]);
        const kept = /kept for a week at (\S+)\.$/.exec(notes.find((note) => note.startsWith(".vscode")))[1];
        assert.equal(demo.text(`${kept}/tasks.json`), "{}\n");
      });

      it("leave alone what the user makes or edits meanwhile", async () => {
        const demo = await approved({ shared: "old", doomed: "old" });
        const end = await demo.hold("echo script > shared; rm doomed");
        const denial = { json: { tools: { deny: ["demo__do"] } } };
        demo.write({ ".claude/settings.json": "{}", "skilldeck.json": denial, shared: "user", doomed: "user" });
        const { notes } = await end();
        assert.deepEqual(
          [demo.list(), demo.text("shared"), demo.text("doomed")],
          [".agents .claude doomed shared skilldeck.json", "user", "user"],
        );
        assert.equal(notes.filter((note) => note.includes("something else changed it")).length, 2);
        await assert.rejects(demo.run("true"), { code: "denied" });
      });

      it("get no settings in through two runs that overlap", async () => {
        const demo = await approved();
        const endFirst = await demo.hold("mkdir .vscode");
        const endSecond = await demo.hold("mkdir -p .vscode; touch .vscode/tasks.json");
        await endFirst();
        await endSecond();
        assert.equal(existsSync(demo.path(".vscode")), false);
      });

      it("show while it runs, and a file that it deletes again does not stay", async () => {
        const demo = await approved();
        const end = await demo.hold(
          "mkdir out; echo 1 | tee out/log lock > /dev/null; trap 'rm lock; echo 2 >> out/log' TERM",
        );
        await eventually(() => assert.deepEqual([demo.text("out/log"), demo.text("lock")], ["1\n", "1\n"]));
        assert.deepEqual((await end()).notes, ["It was cancelled."]);
        assert.deepEqual([demo.list(), demo.text("out/log")], [".agents out", "1\n2\n"]);
      });
    });
  }
}
