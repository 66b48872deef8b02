import { type ChildProcess, spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { quietly } from "../system/errors";
import type { Host } from "../system/host";

/** Set for each run. On Linux it identifies the processes that have left the script's group. */
export const RUN_MARKER = "SKILLDECK_RUN_ID";
const TASKKILL_TIMEOUT_MS = 10_000;

/** A script, which leads a process group of its own, and all that it starts. */
export class ProcessTree {
  private readonly watchdog: ChildProcess | undefined;
  private readonly known = new Set<number>();
  private isClosed = false;

  /** `wrapped` means that `leader` is the sandbox, whose death kills everything inside it at once. */
  constructor(
    private readonly host: Host,
    private readonly leader: number,
    private readonly runId: string,
    private readonly wrapped: boolean,
  ) {
    if (wrapped || host.platform === "win32") return;
    // Its input closes when this process dies, even by SIGKILL, which no handler of ours could see.
    this.watchdog = spawn("/bin/sh", ["-c", `read line; kill -s KILL -- -${leader}`], {
      detached: true,
      env: {},
      stdio: ["pipe", "ignore", "ignore"],
    }).on("error", () => undefined);
  }

  /** Asks every process to end. Windows has no way to ask. */
  terminate(): void {
    if (this.host.platform === "win32") {
      const taskkill = join(this.host.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
      // If taskkill fails, the script itself can still be ended. Once it has, its id may be another process's.
      const endLeader = (): void => void (this.isClosed || send(this.leader, "SIGKILL"));
      spawn(taskkill, ["/T", "/F", "/PID", String(this.leader)], { windowsHide: true, timeout: TASKKILL_TIMEOUT_MS })
        .on("error", endLeader)
        .on("exit", (code) => code === 0 || endLeader());
      return;
    }
    // Looked up first, while each stray still has its parent.
    const strays = this.strays();
    if (!this.wrapped) send(-this.leader, "SIGTERM");
    for (const pid of strays) send(pid, "SIGTERM");
  }

  kill(): void {
    if (this.host.platform === "win32") return;
    const strays = this.strays();
    for (const pid of [-this.leader, ...strays]) send(pid, "SIGKILL");
  }

  /** Kills whatever the script has left behind. */
  close(): void {
    this.isClosed = true;
    this.kill();
    this.watchdog?.kill("SIGKILL");
  }

  /** The run's processes outside the leader's group: those with its marker, and their children. */
  private strays(): number[] {
    if (this.host.platform !== "linux") return [];
    const newest = Number(readProcFile("loadavg").split(" ").at(-1));
    const younger = readdirSync("/proc")
      .map(Number)
      .filter((pid) => pid > this.leader || (newest < this.leader && pid <= newest));
    return younger.filter((pid) => {
      const stat = readProcFile(`${pid}/stat`);
      const [parent, group] = stat.slice(stat.lastIndexOf(")")).split(" ").slice(2, 4).map(Number);
      const belongs =
        group === this.leader ||
        this.known.has(pid) ||
        this.known.has(parent!) ||
        parent === this.leader ||
        readProcFile(`${pid}/environ`).includes(`${RUN_MARKER}=${this.runId}`);
      if (belongs) this.known.add(pid);
      return belongs && group !== this.leader;
    });
  }
}

/** The process may have ended already. */
function send(pid: number, signal: NodeJS.Signals): void {
  quietly(() => process.kill(pid, signal));
}

function readProcFile(path: string): string {
  return quietly(() => readFileSync(`/proc/${path}`, "latin1")) ?? "";
}
