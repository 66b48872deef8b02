import assert from "node:assert/strict";
import { installerFor } from "../../src/core/gateway/dependencies/install";
import { Workspace } from "../../src/core/project/workspace";
import { toolsOf } from "../../src/core/tools/tool";
import { readSkillFileTool, useSkillTool } from "../../src/model-tools/skills";
import { createSandbox, skill } from "../support/sandbox";
import { withScripts } from "../support/scripts";

function serve(files) {
  const box = createSandbox(files);
  const workspace = new Workspace(box.host, [box.folder]);
  return async (tool, input) => (await tool.call(workspace, input, { surface: "mcp" })).text;
}

describe("skills as their authors write them", () => {
  it("a script is a tool if a page that SKILL.md leads to says to run it", async () => {
    const files = {
      "tracing.md": "Bisect:\n\n```bash\n./bisect.sh .git\n```\n\nMore in [this](guides/deep.md).",
      "guides/deep.md": "Run `python probe.py`.",
      "guides/probe.py": "",
      "unlinked.md": "Run `bash stray.sh`.",
      "bisect.sh": "",
      "stray.sh": "",
    };
    const box = createSandbox(skill("debug", "Debugs.", { body: "See `tracing.md`.", files }));
    const library = await box.project().library();
    assert.deepEqual(
      toolsOf(library.find("debug"), library).map(({ name }) => name),
      ["debug__bisect", "debug__probe"],
    );
  });

  it("a skill that was installed without its plugin loads as plugin:skill", async () => {
    const call = serve(skill("testing", "Tests first.", { files: { "a.md": "page" } }));
    assert.match(await call(useSkillTool, { name: "powers:testing" }), /^<skill name="testing">/);
    assert.equal(await call(readSkillFileTool, { name: "powers:testing", path: "a.md" }), "page");
    assert.match(await call(useSkillTool, { name: "powers:other" }), /No skill is named "powers:other"/);
  });

  it("many data files are summed up by folder, and the folder can be listed", async () => {
    const many = (path) => Array.from({ length: 12 }, (_, at) => [path(at), "x"]);
    const files = Object.fromEntries([
      ...many((at) => `lib/xsd/${at % 2}/s${at}.xsd`),
      ...many((at) => `lib/p${at}.md`),
    ]);
    const call = serve(skill("sheets", "Edits sheets.", { body: "Start from s0.xsd.", files }));
    const text = await call(useSkillTool, { name: "sheets" });
    assert.deepEqual(text.match(/^- .*xsd.*/gm), [
      "- lib/xsd/0/s0.xsd",
      "- lib/xsd/ has 11 .xsd files. Read the folder to list them.",
    ]);
    assert.equal(text.match(/\.md$/gm).length, 12);
    assert.equal((await call(readSkillFileTool, { name: "sheets", path: "lib/xsd/" })).split("\n").length, 12);
  });

  it("a program of another system is not reported as missing", async () => {
    const foreign = process.platform === "darwin" ? "xdg-open" : "gtimeout";
    const demo = withScripts({ "go.js": `spawn("${foreign}"); spawn("no-such-program");` });
    assert.deepEqual((await demo.approve()).setups[0].programs, ["no-such-program"]);
  });

  it("a missing uv is explained, with the way to get it", () => {
    const { host } = createSandbox({}, { PATH: "" });
    assert.throws(() => installerFor(host, "python"), /uv, a package manager for Python.*https:\/\/docs\.astral\.sh/);
  });

  it("piped reports say what their words and their exit code mean", async () => {
    const demo = withScripts({ "go.sh": "touch done\n" });
    const audit = await demo.cli(["tools", "audit"]);
    assert.equal(audit.code, 1);
    assert.match(audit.stdout, /^No rule found[^]*The exit code is 1 because/);
    await demo.cli(["connect", "--client", "codex", "--yes"]);
    const { stdout } = await demo.cli(["connect", "--status", "--client", "codex"]);
    assert.match(stdout, /^Codex: hooks blocked\n {2}Last called on a prompt: never\n[^]* {2}MCP server: registered/);
  });
});
