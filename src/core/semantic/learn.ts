import { availableParallelism } from "node:os";
import type { Caller } from "../system/caller";
import type { Host } from "../system/host";
import { stopBackgroundBuild } from "./background";
import { cancelled } from "./download";
import type { MeaningFiles } from "./meanings";
import { MeaningWorker } from "./worker-client";

/** Each thread loads the model for itself, which takes half a second and about 150 MB. */
const MAX_THREADS = 4;
const SKILLS_PER_THREAD = 50;

/** Embeds whatever `summaries` still lack, as fast as the machine can, for a person who is waiting. */
export async function learnAll(
  host: Host,
  files: MeaningFiles,
  summaries: string[],
  { signal, progress }: Caller,
): Promise<void> {
  stopBackgroundBuild(files.modelFolder);
  const workers = [new MeaningWorker(host, files)];
  try {
    const queue = await workers[0]!.call("unlearned", summaries);
    // Even with nothing to learn, this is where a model that cannot run must say so.
    await workers[0]!.call("compare", "", [], []);
    const threads = Math.min(MAX_THREADS, availableParallelism(), queue.length / SKILLS_PER_THREAD);
    while (workers.length < threads) workers.push(new MeaningWorker(host, files));
    await Promise.all(
      workers.map(async (worker) => {
        while (queue.length > 0) {
          progress?.({ message: "Embedding skills", done: summaries.length - queue.length, total: summaries.length });
          if (signal?.aborted) throw cancelled();
          await worker.call("learn", queue.pop()!);
        }
      }),
    );
  } finally {
    for (const worker of workers) worker.stop();
  }
}
