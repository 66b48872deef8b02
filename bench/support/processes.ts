import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { quantile } from "./report";
import type { Workspace } from "./workspace";

export interface Cost {
  ms: number;
  cpuMs: number;
  mebibytes: number;
}

/** Worker threads inherit the variable and stay silent. Loading node:worker_threads would slow the bare process down. */
const REPORT_USAGE = `if (!process.env.USAGE_IS_REPORTED) {
  process.env.USAGE_IS_REPORTED = "1";
  process.on("exit", () => require("node:fs").writeSync(3, JSON.stringify(process.resourceUsage())));
}`;

/** Runs Node with `args` in the workspace, and measures the whole process. */
export function costOfNode({ folder, host }: Workspace, args: string[]): Cost {
  const preload = join(host.home, "report-usage.cjs");
  writeFileSync(preload, REPORT_USAGE);
  const started = performance.now();
  const { status, stderr, output } = spawnSync(process.execPath, ["--require", preload, ...args], {
    cwd: folder,
    env: host.env,
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const ms = performance.now() - started;
  if (status !== 0) throw new Error(`node ${args.join(" ")} failed: ${stderr}`);
  const usage = JSON.parse(String(output[3])) as NodeJS.ResourceUsage;
  return { ms, cpuMs: (usage.userCPUTime + usage.systemCPUTime) / 1000, mebibytes: usage.maxRSS / 1024 };
}

/** The median cost of each of two processes. They take turns, so that a busy moment falls on both alike. */
export function medianCosts(rounds: number, first: () => Cost, second: () => Cost): [Cost, Cost] {
  const runs = Array.from({ length: rounds }, () => [first(), second()] as const);
  const median = (side: 0 | 1): Cost => {
    const of = (key: keyof Cost): number =>
      quantile(
        runs.map((run) => run[side][key]),
        0.5,
      );
    return { ms: of("ms"), cpuMs: of("cpuMs"), mebibytes: of("mebibytes") };
  };
  return [median(0), median(1)];
}
