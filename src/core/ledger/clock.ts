/** The automatic clean-up runs unwatched, so it must not believe a clock that has jumped ahead. */
import { DAY_MS } from "./query";

/** A silence longer than this, beyond the clean-up's own interval, may be a wrong clock. */
const LONG_SILENCE_MS = 45 * DAY_MS;
/** How long the clock must keep its new time to be believed. */
const PROBATION_MS = 30 * DAY_MS;

export interface Jump {
  /** The last moment known before it, from which ages are measured until the clock is believed. */
  fromMs: number;
  /** When it was first noticed, by the new time. */
  seenMs: number;
}

/**
 * The jump that is still in doubt at `now`, if there is one. `moments` are earlier readings of the clock, and `known`
 * is the jump that the previous clean-up found. A long absence looks the same, and only delays the clean-up.
 */
export function doubtedJump(now: number, moments: number[], intervalDays: number, known?: Jump): Jump | undefined {
  if (known && now >= known.seenMs && now - known.seenMs < PROBATION_MS) return known;
  let [before, after] = [-Infinity, now];
  for (const moment of moments) {
    if (moment < now - PROBATION_MS) before = Math.max(before, moment);
    else after = Math.min(after, moment);
  }
  const isJump = Number.isFinite(before) && after - before > LONG_SILENCE_MS + intervalDays * DAY_MS;
  return isJump ? { fromMs: before, seenMs: now } : undefined;
}
