import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cliPath, createSandbox, skill } from "../support/sandbox";

/** Makes the command's first output, which follows all its reading and writing, an endless synchronous loop. */
const SPIN = `process.stdout.write = () => { require("fs").writeSync(1, "busy"); for (;;); };`;

describe("Ctrl-C", () => {
  for (const args of [["validate"], ["disable", "tides"]]) {
    it(`ends "${args[0]}" in the middle of synchronous work`, async () => {
      const { folder, env, path } = createSandbox({ ...skill("tides", "Prints tide tables."), "spin.cjs": SPIN });
      const child = spawn(process.execPath, ["--require", path("spin.cjs"), cliPath, ...args], { cwd: folder, env });
      await once(child.stdout, "data");
      child.kill("SIGINT");
      const giveUp = setTimeout(() => child.kill("SIGKILL"), 10_000);
      const [, signal] = await once(child, "exit");
      clearTimeout(giveUp);
      assert.equal(signal, "SIGINT");
    });
  }
});
