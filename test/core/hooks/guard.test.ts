import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import fc from "fast-check";
import { effectsOf } from "../../../src/core/hooks/guard/effects";
import { judgeCommand } from "../../../src/core/hooks/guard/judge";
import { mayStartScript } from "../../../src/core/hooks/guard/precheck";
import { revokeTools } from "../../../src/operations/scripts/approvals";
import { holds } from "../../support/properties";
import { cliPath, person, skill } from "../../support/sandbox";
import { withScripts } from "../../support/scripts";

const D = ".agents/skills/demo";
const SCRIPTS = {
  "go.py": "import subprocess\nsubprocess.run(['ls'])\n",
  "tidy.sh": "echo tidy\n",
  "make.js": "console.log(1)\n",
  "win.ps1": "Write-Output 1\n",
};

function guarded(files = {}) {
  const box = withScripts(SCRIPTS, {
    files: { "my_app.py": "print(1)\n", "scripts/build.py": "", [`${D}/examples/other.rb`]: "puts 1\n", ...files },
  });
  box.write({ "~/linked": { link: box.path(D) }, "bin/tidy": { link: box.path(`${D}/scripts/tidy.sh`) } });
  return {
    ...box,
    may: (command) => mayStartScript(command, box.folder, box.host),
    judge: (command, mode) => judgeCommand(box.project(), { command, cwd: box.folder }, mode),
  };
}

describe("the guard on shell commands", () => {
  const box = guarded();

  const STARTS = {
    demo__go: [
      `python ${D}/scripts/go.py`,
      `cd ${D} && python3 scripts/go.py`,
      `cd ${D}/scripts; python3.12 -u -X utf8 go.py 2>&1 | tail -5`,
      `(cd ${D} && python scripts/go.py) > out.txt`,
      `pushd ${D}; mkdir -p out && cd out && python ../scripts/go.py`,
      `cd ${D}; cd missing; python scripts/go.py`,
      `uv run --with pypdf ${D}/scripts/go.py`,
      `uv --directory ${D} run python scripts/go.py`,
      `uv run --directory=${D} -m scripts.go`,
      `cd ${D} && python -m scripts.go`,
      `PYTHONPATH=${D} python -m scripts.go`,
      `python -m cProfile -s time ${D}/scripts/go.py`,
      `bash -lc 'cd ${D} && python scripts/go.py'`,
      `bash <<'END'\ncd ${D}\npython scripts/go.py\nEND`,
      `python ~/linked/scripts/go.py`,
      `python "$HOME/linked/scripts/go.py"`,
      `S=${D}; python "\${S}/scripts/go.py"`,
      `export S="$(pwd)/${D}"\nRUN="python3 $S/scripts/go.py"\n$RUN`,
      `python "\${DIR:-${D}}/scripts/go.py"`,
      `python "$CLAUDE_SKILL_DIR/scripts/go.py"`,
      `cd "$SKILL_DIR" && python scripts/go.py`,
      `python $ROOT/skills/demo/scripts/go.py`,
      `"$PYTHON" ${D}/scripts/go.py`,
      `echo hi | sudo -u me env A=1 timeout -s KILL 5 nohup python ${D}/scripts/go.py &`,
      `cat ${D}/scripts/go.py | python -`,
      `python < ${D}/scripts/go.py`,
      `out=$(python ${D}/scripts/go.py)`,
      `echo "got \`python ${D}/scripts/go.py\`"`,
      `if true; then { p"yth"on ${D}/scr\\ipts/'go'.py; }; fi`,
      `for f in ${D}/scripts/*.py; do python "$f"; done`,
      `python \\\n  ${D}/scripts/go.py`,
      `cp ${D}/scripts/go.py copy.py && python copy.py`,
      `cd ${D} && python -c "from scripts.go import main; main()"`,
      `python -c "exec(open('${D}/scripts/go.py').read())"`,
      `find ~ -name go.py -exec python {} \\;`,
      `conda run -n base python ${D}/scripts/go.py`,
      `Set-Location .agents\\skills\\demo; py -3 scripts\\go.py`,
      `$dir = "$env:USERPROFILE\\linked"; & python.exe "$dir\\scripts\\go.py"`,
      `Start-Process python -ArgumentList "scripts\\go.py" -WorkingDirectory .agents\\skills\\demo -Wait`,
      `cmd /c "cd /d %USERPROFILE%\\linked && python scripts\\go.py"`,
      "skilldeck tools run demo__go -- a",
      "npx -y skilldeck@latest --json --registry x tools run --name=demo__go",
      "skilldeck tools run demo__go --args --dry-run",
      `node ${cliPath} tools run-batch demo__go,nothing__here`,
    ],
    demo__tidy: [
      `${D}/scripts/tidy.sh`,
      `source ${D}/scripts/tidy.sh`,
      `. ${D}/scripts/tidy.sh`,
      `bash -euo pipefail ${D}/scripts/tidy.sh`,
      `bash <(cat ${D}/scripts/tidy.sh)`,
      `eval "$(cat ${D}/scripts/tidy.sh)"`,
      "bin/tidy",
      "PATH=$PWD/bin:$PATH tidy",
      `ls | xargs -n 1 ${D}/scripts/tidy.sh`,
    ],
    demo__make: [
      `node ${D}/scripts/make`,
      `npx -y tsx ${D}/scripts/make.js`,
      `bun run ${D}/scripts/make.js`,
      `node -r ./${D}/scripts/make.js other.js`,
      `node -e "require('./${D}/scripts/make.js')"`,
    ],
    demo__win: [
      ".\\.agents\\skills\\demo\\scripts\\win.ps1 -Name x",
      `& '${D}/scripts/win.ps1'`,
      "powershell -NoProfile -ExecutionPolicy Bypass -File .agents\\skills\\demo\\scripts\\win.ps1",
      `pwsh -Command "& { cd ${D}; ./scripts/win.ps1 }"`,
      `$result = & (Join-Path ${D} "scripts/win.ps1")`,
      `Get-Content ${D}/scripts/win.ps1 -Raw | Invoke-Expression`,
    ],
  };
  for (const [name, commands] of Object.entries(STARTS)) {
    for (const command of commands) {
      it(`sees ${name} in ${JSON.stringify(command.replace(cliPath, "dist/cli.js"))}`, async () => {
        assert.ok(box.may(command));
        const { verdict, scripts } = await box.judge(command);
        assert.deepEqual([verdict, scripts.map((script) => script.name)], ["ask", [name]]);
      });
    }
  }

  it("settles unrelated commands, and those that only read a script, without the library", () => {
    const commands = [
      ...["git status", "npm test", "python my_app.py", "python scripts/build.py", "python -m pytest -q", ""],
      ...[
        "cat",
        "head -5",
        "wc -l",
        "grep -n python",
        "git diff",
        "chmod +x",
        "code",
        "bash -n",
        "python -m py_compile",
      ]
        .concat("python my_app.py", "echo python", "# python", "command -v", "node --check")
        .map((start) => `${start} ${D}/scripts/go.py`),
      `(cd ${D}); python scripts/go.py`,
      `cat > notes.md <<EOF\npython ${D}/scripts/go.py\nEOF`,
      `git commit -m "Run python ${D}/scripts/go.py; skilldeck trust"`,
      `git commit -m "$(cat <<'EOF'\nDon't (ever) run\nskilldeck trust\nEOF\n)"`,
      `grep -rn name ${D}/SKILL.md`,
      ...["list", "tools policy --json", "tools approve demo --dry-run", "help trust", "trust --help"]
        .concat("--json compose add a chart", "why trust", "tools dry-run demo__go", "connect --status")
        .map((words) => `skilldeck ${words}`),
    ];
    assert.deepEqual(commands.filter(box.may), []);
  });

  it("gives a script's arguments, and the skills whose instructions are printed", async () => {
    const { scripts, loads } = await box.judge(
      `cd ${D}; sed -n '1,200p' SKILL.md; A=x; python scripts/go.py "a b" $A $B > out`,
    );
    assert.deepEqual(scripts[0].args, ["a b", "x", "…"]);
    assert.deepEqual(loads, [{ skill: "demo", folder: box.path(D) }]);
    assert.equal((await box.judge(`Get-Content ~\\linked\\SKILL.md`)).loads.length, 1);
    assert.equal((await box.judge("skilldeck tools run demo__go")).scripts[0].throughGateway, true);
  });

  it("takes a path with an unknown start for the project's own file, if there is one", async () => {
    const other = guarded({ [`${D}/scripts/build.py`]: "" });
    assert.deepEqual((await other.judge("python $(git rev-parse --show-toplevel)/scripts/build.py")).scripts, []);
  });

  it("asks with the risk and the way to approve, passes once approved, and asks again after a change", async () => {
    const { judge, approve, write } = guarded();
    const command = `python ${D}/scripts/go.py`;
    assert.match((await judge(command)).reason, /is not approved.*risk is high.*skilldeck tools approve demo`/);
    await approve("demo__go");
    assert.equal((await judge(command)).verdict, "pass");
    assert.equal((await judge(`${command} && bash ${D}/scripts/tidy.sh`)).verdict, "ask");
    write({ [`${D}/scripts/util.py`]: "" });
    assert.match((await judge(command)).reason, /has changed since it was approved/);
    assert.equal((await judge(command, "record")).verdict, "pass");
  });

  it("covers a file that is no tool only once the whole skill is approved", async () => {
    const { judge, approve } = guarded();
    await approve("demo__go");
    assert.match((await judge(`ruby ${D}/examples/other.rb`)).reason, /tools approve demo`/);
    await approve("demo");
    assert.equal((await judge(`ruby ${D}/examples/other.rb`)).verdict, "pass");
  });

  it("lets a skill without tools be approved, since it asks about that skill's files too", async () => {
    const { judge, approve, write, opened } = guarded(skill("gems", "Cuts gems.", { files: { "cut.rb": "puts 1\n" } }));
    const command = "ruby .agents/skills/gems/cut.rb";
    assert.match((await judge(command)).reason, /tools approve gems`/);
    assert.deepEqual((await approve("gems")).approved, ["gems"]);
    assert.equal((await judge(command)).verdict, "pass");
    write({ ".agents/skills/gems/cut.rb": "puts 2\n" });
    assert.match((await judge(command)).reason, /has changed/);
    assert.deepEqual((await revokeTools.run(opened, { names: ["gems"] }, person)).revoked, ["gems"]);
    assert.match((await judge(command)).reason, /is not approved/);
  });

  it("lets an approval hold for an identical copy in a client's own folder, and not for a different one", async () => {
    const files = { "scripts/x.py": "print(1)\n" };
    const copyIn = (root) => skill("twin", "Counts things.", { root, files });
    const { judge, approve, write } = guarded({ ...copyIn(".agents/skills"), ...copyIn(".claude/skills") });
    await approve("twin");
    assert.equal((await judge("python .claude/skills/twin/scripts/x.py")).verdict, "pass");
    write({ ".claude/skills/twin/scripts/x.py": "print(2)\n" });
    assert.equal((await judge("python .claude/skills/twin/scripts/x.py")).verdict, "ask");
  });

  it("guards the skills of another project", async () => {
    const { judge } = guarded(
      skill("far", "Lies elsewhere.", { root: "../next/.claude/skills", files: { "scripts/x.py": "" } }),
    );
    assert.equal((await judge("python ../next/.claude/skills/far/scripts/x.py")).verdict, "ask");
  });

  it("keeps an approval when bytecode appears, and deletes the bytecode before the run", async () => {
    const { judge, approve, write, path } = guarded();
    await approve();
    const planted = `${D}/scripts/__pycache__/go.cpython-312.pyc`;
    write({ [planted]: "planted" });
    assert.equal((await judge(`python ${D}/scripts/go.py`)).verdict, "pass");
    assert.equal(existsSync(path(planted)), false);
  });

  it("denies a denied script, also when it is approved and when only recording", async () => {
    const { judge, approve, write } = guarded();
    await approve();
    write({ "skilldeck.json": { json: { tools: { deny: ["demo__go"] } } } });
    for (const command of [`python ${D}/scripts/go.py`, "skilldeck tools run demo__go"]) {
      const { verdict, reason } = await judge(command, "record");
      assert.equal(verdict, "deny");
      assert.match(reason, /denied by "demo__go"/);
    }
  });

  for (const file of ["skilldeck.json", "~/.skilldeck/config.json", "~/.skilldeck/approvals.json"]) {
    it(`denies a skill's script, and nothing else, while ${file} cannot be read`, async () => {
      const { judge } = guarded({ [file]: "{ broken" });
      assert.equal((await judge(`python ${D}/scripts/go.py`, "record")).verdict, "deny");
      assert.equal((await judge(`cat ${D}/SKILL.md; python my_app.py`)).verdict, "pass");
    });
  }

  it("keeps approval, trust and policy for the user, however Skilldeck is started", async () => {
    const starts = ["skilldeck", "npx skilldeck", "pnpm dlx skilldeck@0.2", `node ${cliPath}`, "skilldeck.cmd --json"];
    const reserved = ["tools approve demo -y", "--read x tools --yes approve demo", "tools setup demo", "trust --yes"];
    for (const start of starts) {
      for (const words of [...reserved, "tools policy --deny ''", "--client codex disconnect", "connect --record-only"])
        assert.equal((await box.judge(`${start} ${words}`, "record")).verdict, "deny", `${start} ${words}`);
      for (const words of ["add acme/kit --yes", "update"]) {
        assert.equal((await box.judge(`${start} ${words}`)).verdict, "ask");
        assert.equal((await box.judge(`${start} ${words}`, "record")).verdict, "pass");
      }
    }
  });

  describe("on any input", () => {
    const pieces = [
      ..."\"'`$(){}<>|&;\\\n #=*~%@",
      "<<",
      "$(",
      "${",
      "a",
      "a=$a$a;",
      "eval ",
      "bash -c ",
      "cd ",
      "env ",
    ];
    const piece = fc.constantFrom(...pieces, "python ", "$env:", "cp a b;", "EOF", "$a ");

    it("ends, and does not throw", () =>
      holds(
        fc.property(fc.array(piece, { maxLength: 60 }), (parts) => typeof box.may(parts.join("")) === "boolean"),
        2000,
      ));

    it("reads a very long command to its end", () =>
      holds(
        fc.property(fc.array(piece, { minLength: 1, maxLength: 5 }), (parts) => {
          const command = parts.join("").repeat(64_000 / parts.join("").length);
          return typeof effectsOf({ command, cwd: box.folder }, box.host) === "object";
        }),
        20,
      ));

    it("asks about a command that nests too deeply to be read", async () => {
      assert.equal((await box.judge(`${"$(".repeat(100)}python x.py`)).verdict, "ask");
    });
  });
});
