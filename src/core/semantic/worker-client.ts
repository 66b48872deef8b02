import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { messageOf, UserError } from "../system/errors";
import type { Host } from "../system/host";
import type { MeaningFiles, Meanings } from "./meanings";
import { type Model, modelFolder } from "./model";

/** A worker that has had no call for this long gives its memory back. */
const IDLE_MS = 15 * 60_000;
/** Raise it when the same model would give another vector for the same text. */
const VECTOR_FORMAT = 1;

export interface Call {
  id: number;
  method: keyof Meanings;
  parameters: unknown[];
}

export interface Answer {
  id: number;
  result?: unknown;
  failure?: string;
}

const running = new Map<string, MeaningWorker>();

export function vectorsFolder(cacheFolder: string): string {
  return join(cacheFolder, "vectors");
}

export function meaningFiles(host: Host, cacheFolder: string, { revision, dimensions }: Model): MeaningFiles {
  return {
    modelFolder: modelFolder(host),
    kernels: join(host.installFolder, "dist", "kernels.wasm"),
    vectors: join(vectorsFolder(cacheFolder), `${revision}.v${VECTOR_FORMAT}`),
    dimensions,
  };
}

/** `Meanings` on a thread of its own, which a process's projects share. It never keeps the process alive. */
export class MeaningWorker {
  private readonly thread: Worker;
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private readonly idle = setTimeout(() => this.stop(), IDLE_MS).unref();
  private calls = 0;

  private constructor(
    host: Host,
    private readonly files: MeaningFiles,
  ) {
    this.thread = new Worker(join(host.installFolder, "dist", "semantic-worker.js"), {
      workerData: files,
      execArgv: [],
    });
    this.thread.on("message", (answer: Answer) => this.waiting.get(answer.id)?.(answer));
    this.thread.on("error", (error) => this.stop(messageOf(error)));
  }

  static for(host: Host, files: MeaningFiles): MeaningWorker {
    if (!running.has(files.vectors)) running.set(files.vectors, new MeaningWorker(host, files));
    return running.get(files.vectors)!;
  }

  static stopAll(): void {
    for (const worker of running.values()) worker.stop();
  }

  async call<Method extends keyof Meanings>(
    method: Method,
    ...parameters: Parameters<Meanings[Method]>
  ): Promise<Awaited<ReturnType<Meanings[Method]>>> {
    const id = this.calls++;
    const { result, failure } = await new Promise<Answer>((resolve) => {
      if (running.get(this.files.vectors) !== this) return resolve({ id, failure: "it was stopped" });
      this.waiting.set(id, resolve);
      this.idle.refresh();
      this.thread.ref();
      this.thread.postMessage({ id, method, parameters } satisfies Call);
    });
    this.waiting.delete(id);
    if (this.waiting.size === 0) this.thread.unref();
    if (failure !== undefined) throw new UserError("semantic-failed", `Routing by meaning failed: ${failure}`);
    return result as Awaited<ReturnType<Meanings[Method]>>;
  }

  private stop(failure = "it was stopped"): void {
    clearTimeout(this.idle);
    if (running.get(this.files.vectors) === this) running.delete(this.files.vectors);
    for (const [id, settle] of this.waiting) settle({ id, failure });
    void this.thread.terminate();
  }
}
