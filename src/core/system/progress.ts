import { setImmediate } from "node:timers/promises";

export type Progress = (step: { message: string; done?: number; total?: number }) => void;

const SLICE_MS = 12;

/** Lets long synchronous work share the thread with the editor: `if (pace.due()) await pace.rest()`. */
export class Pace {
  private since = performance.now();

  due(): boolean {
    return performance.now() - this.since > SLICE_MS;
  }

  async rest(): Promise<void> {
    await setImmediate();
    this.since = performance.now();
  }
}
