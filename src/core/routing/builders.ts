import { once } from "node:events";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { buildSegment, type Source } from "./build-segment";
import { Segment, SEGMENT_ROWS } from "./segment";

/** Each worker costs about 60 MiB, and a tenth of a second before it is up to speed. */
const MAX_WORKERS = 4;
const SEGMENTS_PER_WORKER = 2;
const MOST_WITHOUT_WORKER = 128;

/** Indexes `sources`, on other threads if they are many, and hands over each segment as it is finished. */
export async function buildSegments(
  sources: readonly Source[],
  installFolder: string,
  finished: (segment: Segment) => Promise<void>,
): Promise<void> {
  const batches = Array.from({ length: Math.ceil(sources.length / SEGMENT_ROWS) }, (_, at) =>
    sources.slice(at * SEGMENT_ROWS, (at + 1) * SEGMENT_ROWS),
  );

  async function work(): Promise<void> {
    const worker = new Worker(join(installFolder, "dist", "index-worker.js"), { execArgv: [] });
    const build = async (batch: Source[]): Promise<Buffer> => {
      worker.postMessage(batch.map(({ file, realPath, stamp }) => ({ file, realPath, stamp })));
      const [buffer] = (await once(worker, "message")) as [ArrayBuffer];
      return Buffer.from(buffer);
    };
    const saved: Promise<void>[] = [];
    for (let batch = batches.shift(); batch; batch = batches.shift()) {
      const bytes = await build(batch).catch(() => undefined);
      if (!bytes) {
        // What a worker could not do, this thread does afterwards.
        batches.push(batch);
        break;
      }
      saved.push(finished(new Segment(bytes)));
    }
    await Promise.all([...saved, worker.terminate()]);
  }

  if (sources.length > MOST_WITHOUT_WORKER) {
    const workers = Math.min(MAX_WORKERS, availableParallelism(), Math.ceil(batches.length / SEGMENTS_PER_WORKER));
    await Promise.all(Array.from({ length: workers }, work));
  }
  for (const batch of batches) await finished(new Segment(buildSegment(batch)));
}
