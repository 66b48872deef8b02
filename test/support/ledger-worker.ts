import { writeSync } from "node:fs";
import { runTool } from "../../src/core/gateway/run";
import { recordRefusal } from "../../src/core/ledger/append";
import { Project } from "../../src/core/project/project";
import { collectGarbage } from "../../src/operations/ledger/gc";

const [installFolder, role, runs] = process.argv.slice(2);
const host = {
  home: process.env.HOME,
  env: process.env,
  platform: process.platform,
  installFolder,
  now: () => new Date(),
};
const project = new Project(host, process.cwd());
const caller = { surface: "cli" as const };

/** Adds an old record before each sweep, so that every sweep really rewrites the ledger. */
async function sweepForEver() {
  const past = { ...host, now: () => new Date(0) };
  for (;;) {
    await recordRefusal(past, project.registry(), { name: "old", skill: "", args: "" }, { status: 2, reason: "" });
    await collectGarbage.run(project, { ageDays: 1 }, caller);
    writeSync(1, "swept\n");
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

async function runAndReport() {
  for (let run = 0; run < Number(runs); run++) {
    const args = `${process.pid}-${run}-${Date.now()}`;
    const { ok } = await runTool(project, { name: "demo__quick", args, pickedBy: "person" }, caller);
    writeSync(1, `${ok ? args : "failed"}\n`);
  }
}

void (role === "gc" ? sweepForEver() : runAndReport());
