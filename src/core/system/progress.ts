import { setImmediate } from "node:timers/promises";

export interface ProgressReport {
  message: string;
  done?: number;
  total?: number;
}

export type Progress = (report: ProgressReport) => void;

const CHECKPOINT_INTERVAL_MS = 50;

let lastCheckpoint = Date.now();

/**
 * For each round of a long loop that the user can cancel. Now and then it reports progress and gives the event loop a
 * turn, because a cancellation arrives as an event. It throws once the work is cancelled.
 */
export async function checkpoint(
  { progress, signal }: { progress?: Progress; signal?: AbortSignal },
  report: ProgressReport,
): Promise<void> {
  if (Date.now() - lastCheckpoint > CHECKPOINT_INTERVAL_MS) {
    progress?.(report);
    await setImmediate();
    lastCheckpoint = Date.now();
  }
  signal?.throwIfAborted();
}
