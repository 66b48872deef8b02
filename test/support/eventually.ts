import { setTimeout } from "node:timers/promises";

/** Repeats `check` until it stops throwing, and returns its result. After `patienceMs`, its last error stands. */
export async function eventually(check, patienceMs = 45_000) {
  for (const deadline = Date.now() + patienceMs; ; await setTimeout(100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
