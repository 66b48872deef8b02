import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { delimiter } from "node:path";
import { setUpTools } from "../../../src/operations/scripts/setup";
import { verifyTools } from "../../../src/operations/scripts/tools";
import { installUv } from "../../support/outside-tools";
import { startPackageIndex } from "../../support/package-index";
import { person, skillText } from "../../support/sandbox";
import { withScripts } from "../../support/scripts";

const DEMO = ".agents/skills/demo";
const inline = (name) =>
  `#!/usr/bin/env -S uv run --script\n# /// script\n# dependencies = ["${name}"]\n# ///\nimport tiny_a\nprint(tiny_a.NAME)\n`;

describe("a skill's dependencies", function () {
  this.timeout(180_000);
  let index, env;
  before(async () => {
    index = await startPackageIndex();
    const PATH = installUv() + delimiter + process.env.PATH;
    env = { PATH, UV_DEFAULT_INDEX: `${index.url}/simple`, npm_config_registry: index.url };
  });
  after(() => index.close());

  function skillWith(scripts, files = {}) {
    const inSkill = Object.entries(files).map(([path, text]) => [`${DEMO}/${path}`, text]);
    const demo = withScripts(scripts, { files: Object.fromEntries(inSkill), env });
    return {
      ...demo,
      lacks: async () => (await verifyTools.run(demo.opened, {}, person)).checks.flatMap(({ lacks = [] }) => lacks),
      setUp: (input = {}, caller = person) => setUpTools.run(demo.opened, { name: "demo", ...input }, caller),
    };
  }

  it("are named before and after a run, and a model's yes installs nothing", async () => {
    const demo = skillWith({ "go.py": inline("tiny-a") });
    index.requests.length = 0;
    const { broken, checks, next_steps } = await verifyTools.run(demo.opened, {}, person);
    assert.deepEqual([broken, checks[0].error, next_steps[0].operation], [1, "It lacks tiny-a.", "setUpTools"]);
    const model = { surface: "mcp", confirm: async () => true };
    const failed = await demo.asModel("demo__go", model);
    assert.match(failed.notes[0], /needs "tiny_a".*asks for tiny-a/);
    await assert.rejects(demo.setUp({}, model), { code: "not-for-models" });
    await assert.rejects(demo.setUp({}, { surface: "cli", confirm: async () => false }), { code: "declined" });
    assert.deepEqual(index.requests, []);
  });

  it("are installed as part of an approval, after a question that names them and the index", async () => {
    const demo = skillWith({ "go.py": inline("tiny-a") });
    const asked = [];
    await demo.setUp({}, { surface: "cli", confirm: async ({ detail }) => !asked.push(detail) }).catch(() => undefined);
    assert.ok(asked[0].includes(`scripts/go.py: tiny-a\n  Not from the default index: ${index.url}/simple`));
    await demo.approve();
    assert.deepEqual([(await demo.asModel("demo__go")).stdout, await demo.lacks()], ["tiny_a\n", []]);
    demo.write({ [`${DEMO}/scripts/go.py`]: inline("tiny-b") });
    assert.ok((await demo.lacks()).includes("tiny-b"));
  });

  it("include the version of Python, and are just those that an inline block lists", async () => {
    const block = (lines) => `# /// script\n# ${lines}\n# ///\n`;
    assert.deepEqual(await skillWith({ "go.py": block('requires-python = ">=3.99"') }).lacks(), ["Python 3.99"]);
    const demo = skillWith({ "go.py": `${block('dependencies = ["opencv-python-headless"]')}import cv2, yaml\n` });
    assert.deepEqual((await demo.setUp({ dryRun: true })).environments[0].packages, ["opencv-python-headless"]);
  });

  it("include a package that is loaded for its effect, and the program that a module drives", async () => {
    assert.deepEqual(await skillWith({ "go.cjs": 'require("tiny-js");\n' }).lacks(), ["tiny-js"]);
    const demo = withScripts({ "go.py": "import pdf2image\n" }, { env: { PATH: "" } });
    assert.deepEqual((await verifyTools.run(demo.opened, {}, person)).checks[0].programs, ["pdftoppm"]);
  });

  it("are offered to a person who runs the script", async () => {
    assert.equal((await skillWith({ "go.py": inline("tiny-a") }).asPerson("demo__go")).stdout, "tiny_a\n");
  });

  it("do not keep a person from running the script where uv is missing", async () => {
    const python = execFileSync("python3", ["-c", "import sys; print(sys.executable)"]).toString().trim();
    const script = '# /// script\n# dependencies = ["tiny-a"]\n# ///\nprint("ran")\n';
    const demo = withScripts({ "go.py": script }, { env: { PATH: "", SKILLDECK_PYTHON: python } });
    assert.equal((await demo.asPerson("demo__go")).stdout, "ran\n");
    await assert.rejects(setUpTools.run(demo.opened, { name: "demo" }, person), { code: "missing-installer" });
  });

  for (const [source, files] of Object.entries({
    "requirements.txt": {
      "requirements.txt": "\ufeff# Needed\r\ntiny-a>=1  # why\r\n-r more.txt\r\n",
      "more.txt": "tiny_b",
    },
    "scripts/pyproject.toml": { "scripts/pyproject.toml": '[project]\ndependencies = ["tiny-a", "tiny-b"]\n' },
  })) {
    it(`come from ${source}, also for a library and a shell script`, async () => {
      const scripts = { "go.py": "import util\n", "util.py": "import tiny_a\n", "b.sh": "python3 -c 'import tiny_b'" };
      const demo = skillWith(scripts, files);
      assert.deepEqual(await demo.lacks(), ["tiny-a"]);
      await demo.approve();
      assert.deepEqual([(await demo.asModel("demo__go")).stderr, (await demo.asModel("demo__b")).stderr], ["", ""]);
    });
  }

  describe("with a lock file of uv's", () => {
    const PRINTS_VERSION = "import tiny_a\nprint(tiny_a.VERSION)\n";
    const PROJECT = '[project]\ndependencies = ["tiny-a"]\n';
    const locked = (name, version, more = "") =>
      `[[package]]\nname = "${name}"\nversion = "${version}"\nsource = { registry = "https://example.com" }\n${more}\n`;
    const withLock = (lock) => skillWith({ "go.py": PRINTS_VERSION }, { "pyproject.toml": PROJECT, "uv.lock": lock });

    it("have the version that it gives for this system, and follow a change to it", async () => {
      const only = (marker) => `resolution-markers = ["python_full_version ${marker} '3'"]`;
      const demo = withLock(
        locked("tiny-a", "0.9", only(">=")) + locked("tiny-a", "1.0", only("<")) + locked("tiny-b", "1.0"),
      );
      const asked = [];
      index.requests.length = 0;
      await demo.setUp({}, { surface: "cli", confirm: async ({ detail }) => asked.push(detail) > 0 });
      assert.match(asked[0], /tiny-a\n {2}At the versions in uv\.lock\n/);
      assert.equal((await demo.asPerson("demo__go")).stdout, "0.9\n");
      assert.ok(!index.requests.some((path) => /tiny.b/.test(path)), "Only the lock names tiny-b.");
      demo.write({ [`${DEMO}/uv.lock`]: locked("tiny-a", "1.0") });
      assert.equal((await demo.asPerson("demo__go")).stdout, "1.0\n");
    });

    it("have that version also for a script's inline block", async () => {
      const script = inline("tiny-a").replace("NAME", "VERSION");
      const demo = skillWith({ "go.py": script, "go.py.lock": locked("tiny-a", "0.9") });
      assert.equal((await demo.asPerson("demo__go")).stdout, "0.9\n");
    });

    it("are not installed if a download has another hash, or the lock is broken", async () => {
      const hashed = locked("tiny-a", "0.9", `wheels = [{ hash = "sha256:${"0".repeat(64)}" }]`);
      await assert.rejects(withLock(hashed).setUp(), /at the versions in uv\.lock\.[^]*Hash mismatch/);
      await assert.rejects(withLock(locked("tiny-a", "0.9\\n--no-index")).setUp(), /uv\.lock cannot be read/);
      await assert.rejects(withLock("[[package").setUp(), /uv\.lock.*not valid TOML/);
    });
  });

  it("are never guessed from a module's name, and an optional import is not one", async () => {
    const script = "import json, tiny_a, tiny_b\ntry:\n    import absent\nexcept ImportError:\n    pass\n";
    const demo = skillWith({ "go.py": script }, { "SKILL.md": skillText("demo", "A demo.", "`pip install tiny-a`") });
    const { environments, lacks } = await demo.setUp();
    assert.deepEqual([environments[0].packages, lacks], [["tiny-a"], ["tiny_b"]]);
    assert.deepEqual((await demo.setUp({ packages: ["tiny-b"] })).lacks, []);
  });

  it("name the skill's own index, and leave out what is no package", async () => {
    const text = `--extra-index-url ${index.url}/other\ntiny-a\n-e .\nx @ ${index.url}/\${TOKEN}.whl\n`;
    const [planned] = (await skillWith({ "go.py": "" }, { "requirements.txt": text }).setUp({ dryRun: true }))
      .environments;
    assert.deepEqual(
      [planned.packages, planned.left_out.length, planned.indexes[0]],
      [["tiny-a"], 2, `${index.url}/other`],
    );
  });

  it("are not built from source unasked, and a broken file is named", async () => {
    await assert.rejects(skillWith({ "go.py": inline("tiny-source") }).setUp(), { code: "needs-install-scripts" });
    await assert.rejects(skillWith({ "go.py": inline('"') }).setUp(), /scripts\/go.py cannot be read/);
  });

  it("come from package.json, for import and require, and run their install scripts only when asked", async () => {
    const demo = skillWith(
      { "a.mjs": 'import name from "tiny-js";\nconsole.log(name);', "b.cjs": 'console.log(require("tiny-js"));' },
      { "package.json": { json: { dependencies: { "tiny-js": "^1" } } } },
    );
    assert.deepEqual(await demo.lacks(), ["tiny-js"]);
    const { folder } = (await demo.approve()).setups[0].environments[0];
    for (const name of ["demo__a", "demo__b"]) assert.equal((await demo.asModel(name)).stdout, "tiny-js\n");
    const hasRun = () => readdirSync(`${folder}/node_modules/tiny-js`).includes("ran");
    assert.equal(hasRun(), false);
    await demo.setUp({ installScripts: true });
    assert.equal(hasRun(), true);
  });
});
