import { randomUUID } from "node:crypto";
import { constants } from "node:os";
import type { Outcome } from "../ledger/record";
import { messageOf } from "../system/errors";
import type { Environment, Host } from "../system/host";
import { formatNumber } from "../system/text";
import type { Output } from "./output";
import { ProcessTree, RUN_MARKER } from "./process-tree";
import { spawn } from "./programs";

/** Between SIGTERM and SIGKILL. It leaves time to record the run within a second of Ctrl-C. */
const GRACE_MS = 500;
/** How long a child may keep the script's output open after the script has ended, as a `tee` does. */
const DRAIN_MS = 250;

export interface Launch {
  /** The program, then its arguments. */
  argv: string[];
  cwd: string;
  env: Environment;
  stdin?: string | { inherit: true };
  /** Whether the program is bubblewrap, which stays as the parent of the script. */
  wrapped: boolean;
}

export interface Ending {
  outcome: Exclude<Outcome, "refused" | "unknown">;
  status: number;
  reason?: string;
}

/** Runs a program with no shell. Never rejects, and leaves none of its processes running. */
export async function runProcess(
  host: Host,
  { argv, cwd, env, stdin, wrapped }: Launch,
  { stdout, stderr }: Record<"stdout" | "stderr", Pick<Output, "write" | "end">>,
  { timeoutMs, signal }: { timeoutMs: number; signal?: AbortSignal },
): Promise<Ending> {
  const cancelled: Ending = { outcome: "interrupted", status: 1, reason: "It was cancelled." };
  if (signal?.aborted) return cancelled;
  const runId = randomUUID();
  const timers: NodeJS.Timeout[] = [];
  let tree: ProcessTree | undefined;
  let stopped: Ending | undefined;
  let killTime: number | undefined;

  const stop = (ending: Ending): void => {
    if (stopped) return;
    stopped = ending;
    killTime = Date.now() + GRACE_MS;
    tree?.terminate();
    timers.push(setTimeout(() => tree?.kill(), GRACE_MS));
  };
  const cancel = (): void => stop(cancelled);
  signal?.addEventListener("abort", cancel);

  try {
    const child = spawn(argv[0]!, argv.slice(1), {
      cwd,
      env: { ...env, [RUN_MARKER]: runId },
      stdio: [stdin === undefined ? "ignore" : typeof stdin === "string" ? "pipe" : "inherit", "pipe", "pipe"],
      detached: host.platform !== "win32",
      windowsHide: true,
    });
    if (child.pid) tree = new ProcessTree(host, child.pid, runId, wrapped);
    // A script may end without reading its input.
    if (typeof stdin === "string") child.stdin?.on("error", () => undefined).end(stdin);
    child.stdout?.setEncoding("utf8").on("data", (chunk: string) => stdout.write(chunk));
    child.stderr?.setEncoding("utf8").on("data", (chunk: string) => stderr.write(chunk));
    const reason = `It timed out after ${formatNumber(timeoutMs)} ms.`;
    const deadline = setTimeout(() => stop({ outcome: "timeout", status: 1, reason }), timeoutMs);
    timers.push(deadline);

    const ended = await new Promise<Ending>((resolve, reject) => {
      child.on("error", reject).on("exit", (code, killer) => {
        clearTimeout(deadline);
        const finish = (): void => resolve(endingOf(code, killer));
        child.on("close", finish);
        // The children of a script that was stopped keep the rest of their time to end.
        const waitMs = killTime ? Math.max(0, killTime - Date.now()) : DRAIN_MS;
        // Timers fire before pending output is read, so a busy host gets one more turn to read it.
        timers.push(setTimeout(() => setImmediate(finish), waitMs));
      });
    });
    child.stdout?.destroy();
    child.stderr?.destroy();
    return stopped ?? ended;
  } catch (error) {
    return { outcome: "failed", status: 127, reason: `It could not be started: ${messageOf(error)}` };
  } finally {
    signal?.removeEventListener("abort", cancel);
    timers.forEach(clearTimeout);
    tree?.close();
    stdout.end();
    stderr.end();
  }
}

function endingOf(code: number | null, killer: NodeJS.Signals | null): Ending {
  if (killer) return { outcome: "failed", status: 128 + constants.signals[killer], reason: `${killer} ended it.` };
  return code === 0 ? { outcome: "ok", status: 0 } : { outcome: "failed", status: code ?? 1 };
}
