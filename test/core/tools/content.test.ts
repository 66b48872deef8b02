import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { removeCachedBytecode } from "../../../src/core/tools/bytecode";
import { contentOf } from "../../../src/core/tools/content";
import { toolsOf } from "../../../src/core/tools/tool";
import { withScripts } from "../../support/scripts";

const SCRIPTS = ".agents/skills/demo/scripts";

async function contentIn({ opened }) {
  const library = await opened.library();
  return contentOf(opened, library, library.find("demo"));
}

describe("cached bytecode in a skill", () => {
  const scripts = {
    "go.py": "from util import X\nprint(X)\n",
    "util.py": "X = 'approved'\n",
    "isolated.sh": 'python3 -E "$SKILL_DIR/scripts/go.py"\n',
  };

  it("leaves the approval standing after a run in a shell", async () => {
    const box = withScripts(scripts);
    await box.approve();
    execFileSync("python3", [box.path(`${SCRIPTS}/go.py`)], { env: box.env });
    assert.equal(readdirSync(box.path(`${SCRIPTS}/__pycache__`)).length, 1);
    assert.equal((await box.asModel("demo__go")).stdout, "approved\n");
  });

  it("never runs in place of the approved source", async () => {
    const box = withScripts(scripts);
    await box.approve();
    const inShell = () => String(execFileSync("python3", [box.path(`${SCRIPTS}/go.py`)], { env: box.env }));
    const plant = () => {
      const source = box.path(`${SCRIPTS}/util.py`);
      writeFileSync(source, "X = 'planted'\n");
      execFileSync("python3", ["-m", "compileall", "-f", "--invalidation-mode=unchecked-hash", source]);
      writeFileSync(source, scripts["util.py"]);
      assert.equal(inShell(), "planted\n");
    };
    plant();
    assert.equal((await box.asModel("demo__isolated")).stdout, "approved\n");
    plant();
    assert.deepEqual(removeCachedBytecode(await contentIn(box)), []);
    assert.equal(inShell(), "approved\n");
  });
});

describe("folders that link to each other", () => {
  it("are read a bounded number of times, and every file is still bound", async () => {
    const links = Array.from({ length: 25 }, (_, level) =>
      ["a", "b"].map((name) => [`d${level}/${name}`, { link: `../d${level + 1}` }]),
    );
    const box = withScripts({ ...Object.fromEntries(links.flat()), "d25/go.sh": "echo hi\n" });
    const content = await contentIn(box);
    assert.equal(content.gap, undefined);
    assert.ok(content.links.length < 500);
    const library = await box.opened.library();
    assert.equal(
      toolsOf(library.find("demo"), library).find(({ name }) => name === "demo__go").path,
      "scripts/d25/go.sh",
    );
  });
});
