import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { check } from "proper-lockfile";
import type { Host } from "../system/host";
import type { MeaningFiles } from "./meanings";

/** What the builder reads from its standard input. */
export interface BuildJob {
  files: MeaningFiles;
  summaries: string[];
}

/** One builder runs at a time. It ends when its work is done or its lock is gone. */
export function builderLock(modelFolder: string): { lockfilePath: string; realpath: false } {
  return { lockfilePath: join(modelFolder, "building.lock"), realpath: false };
}

/** The work goes to a process of its own, since a command or an MCP session may end long before it does. */
export async function buildInBackground(host: Host, job: BuildJob): Promise<void> {
  if (await check(job.files.modelFolder, builderLock(job.files.modelFolder))) return;
  const builder = spawn(process.execPath, [join(host.installFolder, "dist", "semantic-builder.js")], {
    cwd: tmpdir(),
    env: { SystemRoot: host.env.SystemRoot, ELECTRON_RUN_AS_NODE: "1" },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    windowsHide: true,
  });
  // If it cannot start, the vectors stay unready, every answer says so, and the next request tries again.
  for (const emitter of [builder, builder.stdin]) emitter.on("error", () => undefined);
  builder.stdin.end(JSON.stringify(job));
  builder.unref();
}

export function stopBackgroundBuild(modelFolder: string): void {
  rmSync(builderLock(modelFolder).lockfilePath, { recursive: true, force: true });
}
