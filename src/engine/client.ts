import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { SHARE_ENV, Worker } from "node:worker_threads";
import { messageOf, UserError } from "../core/system/errors";
import type { EngineApi } from "./api";
import { connect, type Connection, type Remote } from "./connection";
import type { Editor, EngineOptions } from "./editor";

/** After this many crashes within the period, no worker starts until the oldest of them is a period ago. */
const MAX_CRASHES = 3;
const CRASH_PERIOD_MS = 60_000;

/** Long enough to end and record a script that ignores SIGTERM. The editor allows an extension five seconds. */
const STOP_GRACE_MS = 4000;

/** The extension host's end of the engine. A call starts the worker if none is running. */
export class EngineClient {
  readonly api = new Proxy({} as Remote<EngineApi>, {
    get:
      (_, name: keyof EngineApi) =>
      (...args: unknown[]) =>
        this.call(name, args),
  });
  worker: Worker | undefined;
  private connection!: Connection<Remote<EngineApi>>;
  private readonly pending = new Set<Promise<unknown>>();
  private readonly crashTimes: number[] = [];
  private stopped = false;

  constructor(
    private readonly options: () => EngineOptions,
    private readonly editor: Editor,
    private readonly onCrash: (cause: unknown) => void,
  ) {}

  /** Gives the running calls time to end, so cancel them first, and then ends the worker. */
  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.race([Promise.allSettled(this.pending), setTimeout(STOP_GRACE_MS, undefined, { ref: false })]);
    await this.worker?.terminate();
  }

  private async call(name: keyof EngineApi, args: unknown[]): Promise<unknown> {
    if (this.stopped) throw switchedOff();
    this.worker ??= this.start();
    const result = Reflect.apply(this.connection.remote[name], undefined, args) as Promise<unknown>;
    this.pending.add(result);
    return result.finally(() => this.pending.delete(result));
  }

  private start(): Worker {
    if (this.crashTimes.filter((time) => Date.now() - time < CRASH_PERIOD_MS).length >= MAX_CRASHES) {
      const message = `Skilldeck's engine crashed ${MAX_CRASHES} times within a minute, so it is paused. Try again in a minute. The Skilldeck output has the cause.`;
      throw new UserError("engine-paused", message);
    }
    const workerData = this.options();
    // The extension host's own arguments, such as its debugging port, are not for the worker.
    const worker = new Worker(join(workerData.installFolder, "dist", "cli.js"), {
      argv: ["engine"],
      workerData,
      env: SHARE_ENV,
      execArgv: [],
    });
    this.connection = connect(worker, () => this.editor);
    let cause: unknown;
    worker.on("error", (error) => (cause = error));
    worker.on("exit", (code) => {
      this.worker = undefined;
      if (this.stopped) return this.connection.close(switchedOff());
      cause ??= `exit code ${code}`;
      this.crashTimes.push(Date.now());
      const message = `Skilldeck's engine crashed before this was finished (${messageOf(cause)}). Try again.`;
      this.connection.close(new UserError("engine-crashed", message));
      this.onCrash(cause);
    });
    return worker;
  }
}

function switchedOff(): UserError {
  return new UserError("cancelled", "Skilldeck was switched off.");
}
