import assert from "node:assert/strict";
import fc from "fast-check";
import { nameScripts } from "../../../src/core/tools/names";
import { findTool, toolsOf } from "../../../src/core/tools/tool";
import { holds } from "../../support/properties";
import { createSandbox, skill, skillText } from "../../support/sandbox";
import { declaring } from "../../support/scripts";

const toolsIn = (library) =>
  library.available
    .flatMap((skill) => toolsOf(skill, library))
    .sort((left, right) => (left.name < right.name ? -1 : 1));

async function toolsFor(files, header = "") {
  return toolsIn(
    await createSandbox(skill("demo", "A demo.", { files, header }))
      .project()
      .library(),
  );
}

async function namesFor(files, header) {
  return (await toolsFor(files, header)).map(({ name }) => name);
}

describe("a skill's tools", () => {
  it("are the scripts under scripts, hooks and tools, by extension or shebang", async () => {
    const tools = await toolsFor({
      "scripts/a.py": "",
      "scripts/deep/er/B Two.MJS": "",
      "hooks/c.bash": "",
      "tools/d.ps1": "",
      "scripts/e": "#!/usr/bin/env python3\n",
      "scripts/f.sh": "#!/bin/zsh\n",
      "scripts/count_token.sh": "",
      "scripts/LICENSE": "MIT",
      "scripts/notes.md": "",
      "scripts/.hidden.py": "",
      "scripts/node_modules/x/index.js": "",
      "references/g.py": "",
    });
    assert.deepEqual(
      tools.map(({ name, command }) => `${name} ${command}`),
      ["a python3", "b_two node", "c bash", "count_token bash", "d pwsh", "e python3", "f zsh"].map(
        (rest) => `demo__${rest}`,
      ),
    );
  });

  it("leave out libraries, but not an imported script with an entry point", async () => {
    const names = await namesFor({
      "scripts/__init__.py": "",
      "scripts/main.py":
        "import util, both\nfrom pkg import (\n  inner,\n)\nfrom .rel import x\nfrom pypdf import merge\n",
      "scripts/util.py": "def f(): pass\n",
      "scripts/rel.py": 'if __name__ == "__main__":\n    raise RuntimeError("import me")\n',
      "scripts/pkg/inner.py": "",
      "scripts/both.py": "if __name__ == '__main__':\n    print(1)\n",
      "scripts/merge.py": "print(1)\n",
      "scripts/app.js": 'require("./lib/helper"); import x from "./shared.mjs";',
      "scripts/lib/helper.js": "",
      "scripts/shared.mjs": "",
      "scripts/go.sh": 'source "$(dirname "$0")/common.sh"\n./other.sh\n',
      "scripts/common.sh": "",
      "scripts/other.sh": "",
    });
    assert.deepEqual(
      names,
      ["app", "both", "go", "main", "merge", "other"].map((stem) => `demo__${stem}`),
    );
  });

  it("include a library that the header declares", async () => {
    const files = { "scripts/main.py": "import util\n", "scripts/util.py": "" };
    assert.deepEqual(await namesFor(files, declaring({ "./scripts/util.py": {} })), ["demo__main", "demo__util"]);
  });

  it("get distinct names when their files share one", async () => {
    const names = await namesFor({ "scripts/run.py": "", "scripts/run.sh": "", "scripts/sub/run.py": "" });
    assert.deepEqual(names, ["demo__run", "demo__run_sh", "demo__sub_run"]);
  });

  it("get distinct, plain names for any paths", () => {
    const part = fc.constantFrom("a", "A", "a_", "a b", "a_b", "a_py", "分析", "图", "_", "constructor");
    const path = fc
      .tuple(fc.array(part, { minLength: 1, maxLength: 3 }), fc.constantFrom(".py", ".sh"))
      .map(([parts, ending]) => `scripts/${parts.join("/")}${ending}`);
    holds(
      fc.property(fc.uniqueArray(path, { maxLength: 25 }), (paths) => {
        const names = nameScripts("demo", paths);
        return new Set(names).size === paths.length && names.every((name) => /^demo__[a-z0-9_-]+$/.test(name));
      }),
    );
  });

  it("stay apart, and can be found, when skills' names are odd", async () => {
    const names = ["a", "a__b", "My Skill", "my_skill", "Other Skill", "分析", "报告"];
    const files = names.flatMap((name, index) => [
      [`.agents/skills/s${index}/SKILL.md`, skillText(name, "Odd.")],
      [`.agents/skills/s${index}/scripts/${name === "a" ? "b__run" : "run"}.sh`, ""],
    ]);
    const library = await createSandbox(Object.fromEntries(files)).project().library();
    const tools = toolsIn(library);
    assert.equal(new Set(tools.map(({ name }) => name)).size, names.length);
    assert.ok(tools.some(({ name }) => name === "other_skill__run"));
    for (const tool of tools) assert.deepEqual(findTool(library, tool.name).tool, tool);
  });

  for (const [form, header] of Object.entries({
    "a JSON string": declaring({ demo__go: { description: "Goes.", timeoutMs: 5000, argsSchema: { type: "object" } } }),
    "a YAML map":
      "tools:\n  scripts/go.py:\n    description: Goes.\n    timeoutMs: 5000\n    argsSchema: {type: object}\n",
    metadata: `metadata:\n  tools: '{"demo__go": {"description": "Goes.", "timeoutMs": 5000, "argsSchema": {"type": "object"},},}'\n`,
  })) {
    it(`take their declaration from ${form}`, async () => {
      const [{ description, timeoutMs, argsSchema }] = await toolsFor({ "scripts/go.py": '"""No."""' }, header);
      assert.deepEqual([description, timeoutMs, { ...argsSchema }], ["Goes.", 5000, { type: "object" }]);
    });
  }

  it("report a declaration that cannot be read, and pass over another client's list", async () => {
    assert.match((await toolsFor({ "scripts/go.py": "" }, "tools: '{\"a\": }'\n"))[0].problem, /not valid JSON/);
    assert.equal((await toolsFor({ "scripts/go.py": "" }, "tools: Read, Bash\n"))[0].problem, undefined);
  });

  it("are described by their opening docstring or comment, however they were saved", async () => {
    const tools = await toolsFor({
      "scripts/a.py": '\ufeff#!/usr/bin/env python3\r\n# -*- coding: utf-8 -*-\r\n"""Counts\r\nrows."""\r\n',
      "scripts/b.js": '"use strict";\n/**\n * Counts rows.\n */\n',
      "scripts/c.sh": "#!/bin/bash\nset -e\n# Counts\n# rows.\nwc -l\n",
      "scripts/d.ps1": Buffer.from("\ufeff<#\n.SYNOPSIS\nCounts rows.\n#>\n", "utf16le"),
      "scripts/e.py": 'import os\ndef f():\n    """Not this."""\n',
    });
    assert.deepEqual(
      tools.map(({ description }) => description),
      [...Array(4).fill("Counts rows."), "e.py"],
    );
  });

  it("follow a link within the project, and none that leaves it or loops", async () => {
    const sandbox = createSandbox({
      "shared/near.sh": "",
      "~/private/far.sh": "",
      ...skill("demo", "A demo.", {
        files: {
          "scripts/near.sh": { link: "../../../../shared/near.sh" },
          "scripts/far.sh": { link: "../../../../../home/private/far.sh" },
          "scripts/loop": { link: "." },
          "scripts/self.sh": { link: "self.sh" },
        },
      }),
    });
    const tools = toolsIn(await sandbox.project().library());
    assert.deepEqual(
      tools.map(({ file }) => file),
      [sandbox.path("shared/near.sh")],
    );
  });
});
