import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Project } from "../../src/core/project/project";
import { togglesFile } from "../../src/core/skills/toggles";
import { approveTools, listApprovals } from "../../src/operations/scripts/approvals";
import { switchSkills } from "../../src/operations/skills/skills";
import { connectMcp } from "../support/mcp";
import { checkout, createSandbox, person, skill } from "../support/sandbox";

const FOLDER = "dépôt 港 $(x)";
const NAMES = Array.from({ length: 13 }, (_, at) => `s${at}`);

describe("two windows, an MCP server and the command line at once", () => {
  it("lose no switch, approval or run, in a folder with an odd name", async () => {
    const options = { root: `${FOLDER}/.agents/skills`, files: { "scripts/go.js": "console.log(process.argv[2]);" } };
    const sandbox = createSandbox(Object.assign({}, ...NAMES.map((name) => skill(name, "Goes.", options))));
    const cwd = sandbox.path(FOLDER);
    const windows = [0, 1].map(() => new Project(sandbox.host, cwd, { watch: true }));
    const cli = (...args) => sandbox.cli(args, { cwd });
    const mcp = await connectMcp(sandbox, { cwd });
    try {
      await approveTools.run(windows[0], { names: ["s12"] }, person);
      const [switched, approved] = [NAMES.slice(0, 6), NAMES.slice(6, 12)];
      await Promise.all([
        ...switched.map((name, at) =>
          at < 4 ? switchSkills.run(windows[at % 2], { names: [name], enabled: false }, person) : cli("disable", name),
        ),
        ...approved.map((name, at) =>
          at < 4
            ? approveTools.run(windows[at % 2], { names: [name] }, person)
            : cli("tools", "approve", name, "--yes"),
        ),
        ...["a", "b", "c"].map((args) => mcp.call("skill_tools_run", { name: "s12__go", args })),
        ...["d", "e"].map((word) => cli("tools", "run", "s12__go", word)),
      ]);
      for (const window of windows) {
        const { available } = await window.library();
        assert.deepEqual(available.map(({ name }) => name).sort(), NAMES.slice(6).sort());
        const approvals = await listApprovals.run(window, {}, person);
        assert.equal(approvals.filter(({ approval }) => approval === "approved").length, 7);
      }
      const { entries } = (await cli("tools", "history", "--json")).json;
      assert.deepEqual(entries.map(({ args, outcome }) => `${args} ${outcome}`).sort(), [
        "a ok",
        "b ok",
        "c ok",
        "d ok",
        "e ok",
      ]);
    } finally {
      windows.forEach((window) => window.dispose());
      await mcp.client.close();
    }
  });

  it("keep every finished write of a process that is killed while it writes", async () => {
    const sandbox = createSandbox(skill("tides", "Prints tides."));
    const writer = `(async () => {
      const file = require("./src/core/skills/toggles").togglesFile({ home: process.env.HOME, env: {} });
      for (let done = 0; ; console.log(done++)) await file.update(({ everywhere }) => (everywhere[done] = false));
    })()`;
    const child = spawn(process.execPath, ["--import", "tsx", "--eval", writer], { cwd: checkout, env: sandbox.env });
    const closed = once(child, "close");
    let finished = 0;
    createInterface(child.stdout).on("line", () => ++finished === 20 && child.kill("SIGKILL"));
    await closed;
    assert.equal((await sandbox.cli(["disable", "tides"])).code, 0);
    const kept = Object.keys(togglesFile(sandbox.host).read().everywhere).length;
    assert.ok(finished >= 20 && kept >= finished, `${kept} of ${finished}`);
  });
});
