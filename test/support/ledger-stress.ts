import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buildSync } from "esbuild";
import { runHistory } from "../../src/operations/ledger/ledger";
import { checkout, createSandbox, person, skill } from "./sandbox";
import { snapshot } from "./snapshot";

/**
 * Runs a script through the gateway from several processes while another sweeps, and kills them at random. A killed
 * process is replaced until `runs` have finished in each lane. Then checks the ledger against what they reported.
 */
export async function stressLedger({ processes, runs, kills }) {
  const sandbox = createSandbox(skill("demo", "A demo.", { files: { "scripts/quick.sh": "exit 0\n" } }));
  const worker = join(sandbox.root, "worker.cjs");
  const entryPoints = [join(__dirname, "ledger-worker.ts")];
  buildSync({
    entryPoints,
    outfile: worker,
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
    logLevel: "error",
  });

  const [finished, alive] = [[], new Set()];
  let [sweeps, killed, done] = [0, 0, false];
  async function start(args, onLine) {
    const options = { cwd: sandbox.folder, env: sandbox.env, stdio: ["ignore", "pipe", "inherit"] };
    const child = spawn(process.execPath, [worker, checkout, ...args], options);
    alive.add(child);
    createInterface({ input: child.stdout }).on("line", onLine);
    const [code, signal] = await once(child, "close");
    alive.delete(child);
    assert.ok(code === 0 || signal === "SIGKILL", `a worker failed with ${code}`);
  }
  function killOneSoon() {
    killed++;
    setTimeout(() => [...alive][Math.floor(Math.random() * alive.size)]?.kill("SIGKILL"), Math.random() * 30);
  }
  async function lane() {
    for (let left = runs; left > 0;) {
      await start(["run", String(left)], (line) => {
        left--;
        if (finished.push(line) % Math.floor((processes * runs) / (kills + 1)) === 0 && killed < kills) killOneSoon();
      });
    }
  }
  const sweeping = (async () => {
    while (!done) await start(["gc"], () => sweeps++);
  })();
  try {
    await Promise.all(Array.from({ length: processes }, lane));
  } finally {
    done = true;
    for (const child of alive) child.kill("SIGKILL");
    await sweeping;
  }

  const { entries, corrupt } = await runHistory.run(sandbox.project(), { name: "demo__quick", limit: 1e6 }, person);
  const recorded = new Set(entries.filter(({ outcome }) => outcome === "ok").map(({ args }) => args));
  assert.deepEqual(
    finished.filter((args) => !recorded.has(args)),
    [],
    "finished runs without a record",
  );
  assert.equal(new Set(entries.map(({ id }) => id)).size, entries.length, "a run has two records");
  assert.equal(corrupt, 0);
  assert.ok(sweeps > 0);
  // A kill may leave an empty note, of a script that never started.
  assert.deepEqual(Object.values(snapshot(sandbox.path("~/.skilldeck/running"))).filter(Boolean), []);
  return { finished: finished.length, interrupted: entries.length - recorded.size, sweeps, killed };
}
