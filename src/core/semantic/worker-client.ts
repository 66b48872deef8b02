import { dirname, join } from "node:path";
import { Worker } from "node:worker_threads";
import { type BirpcReturn, createBirpc } from "birpc";
import type { SkillIndex } from "../routing/skill-index";
import { messageOf, UserError } from "../system/errors";
import type { Host } from "../system/host";
import type { MeaningFiles, Meanings } from "./meanings";
import { type Model, modelFolder } from "./model";

/** A worker that has had no call for this long gives its memory back. */
const IDLE_MS = 15 * 60_000;
/** Raise it when the same model would give another vector for the same text. */
const VECTOR_FORMAT = 1;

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
  private readonly remote: BirpcReturn<Meanings>;
  private readonly idle = setTimeout(() => this.stop(), IDLE_MS).unref();
  private waiting = 0;

  constructor(host: Host, files: MeaningFiles) {
    const program = join(host.installFolder, "dist", "semantic-worker.js");
    this.thread = new Worker(program, { workerData: files, execArgv: [] }).on("error", (error) => this.stop(error));
    this.remote = createBirpc<Meanings>(
      {},
      {
        post: (message) => this.thread.postMessage(message),
        on: (receive) => void this.thread.on("message", receive),
        timeout: -1,
      },
    );
  }

  get stopped(): boolean {
    return this.remote.$closed;
  }

  async call<Method extends keyof Meanings>(
    method: Method,
    ...parameters: Parameters<Meanings[Method]>
  ): Promise<Awaited<ReturnType<Meanings[Method]>>> {
    this.idle.refresh();
    if (this.waiting++ === 0) this.thread.ref();
    try {
      return await this.remote.$call(method, ...parameters);
    } catch (error) {
      throw new UserError("semantic-failed", `Routing by meaning failed: ${messageOf(error)}`);
    } finally {
      if (--this.waiting === 0) this.thread.unref();
    }
  }

  stop(reason = new Error("it was stopped")): void {
    clearTimeout(this.idle);
    this.remote.$close(reason);
    void this.thread.terminate();
  }
}
