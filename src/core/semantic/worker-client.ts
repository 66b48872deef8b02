import { dirname, join } from "node:path";
import { Worker } from "node:worker_threads";
import type { SkillIndex } from "../routing/skill-index";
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

const shared = new Map<string, MeaningWorker>();

/** Beside the projects' own cache folders, since they all share it. */
export function vectorsFolder(index: SkillIndex): string {
  return join(dirname(index.folder), "vectors");
}

export function meaningFiles(index: SkillIndex, { revision, dimensions }: Model): MeaningFiles {
  return {
    modelFolder: modelFolder(index.host),
    kernels: join(index.host.installFolder, "dist", "kernels.wasm"),
    vectors: join(vectorsFolder(index), `${revision}.v${VECTOR_FORMAT}`),
    dimensions,
  };
}

/** The one that all of this process's projects ask. */
export function sharedWorker(host: Host, files: MeaningFiles): MeaningWorker {
  if (shared.get(files.vectors)?.stopped !== false) shared.set(files.vectors, new MeaningWorker(host, files));
  return shared.get(files.vectors)!;
}

export function stopSharedWorkers(): void {
  for (const worker of shared.values()) worker.stop();
}

/** `Meanings` on a thread of its own. Once called, it keeps the process alive only while a call is waiting. */
export class MeaningWorker {
  private readonly thread: Worker;
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private readonly idle = setTimeout(() => this.stop(), IDLE_MS).unref();
  private calls = 0;
  stopped = false;

  constructor(host: Host, files: MeaningFiles) {
    this.thread = new Worker(join(host.installFolder, "dist", "semantic-worker.js"), {
      workerData: files,
      execArgv: [],
    });
    this.thread.on("message", (answer: Answer) => this.waiting.get(answer.id)?.(answer));
    this.thread.on("error", (error) => this.stop(messageOf(error)));
  }

  async call<Method extends keyof Meanings>(
    method: Method,
    ...parameters: Parameters<Meanings[Method]>
  ): Promise<Awaited<ReturnType<Meanings[Method]>>> {
    const id = this.calls++;
    const { result, failure } = await new Promise<Answer>((resolve) => {
      if (this.stopped) return resolve({ id, failure: "it was stopped" });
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

  stop(failure = "it was stopped"): void {
    clearTimeout(this.idle);
    this.stopped = true;
    for (const [id, settle] of this.waiting) settle({ id, failure });
    void this.thread.terminate();
  }
}
