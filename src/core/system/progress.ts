import { setImmediate } from "node:timers/promises";

export type Progress = (step: { message: string; done?: number; total?: number }) => void;

const SLICE_MS = 12;

/** Those that rest get a turn of the event loop each, so that their slices do not add up to one long block. */
let lastTurn: Promise<void> = Promise.resolve();

/** Lets long synchronous work share the thread with the editor: `if (pace.due()) await pace.rest()`. */
export class Pace {
  private since = performance.now();

  due(): boolean {
    return performance.now() - this.since > SLICE_MS;
  }

  async rest(): Promise<void> {
    await (lastTurn = lastTurn.then(() => setImmediate()));
    this.since = performance.now();
  }
}
