/** Counts runs over time, in bars that follow the clock and the calendar of the reader's time zone. */
import { DAY_MS } from "./query";
import type { Outcome } from "./record";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const BAR_WIDTHS_MS = [MINUTE_MS, 5 * MINUTE_MS, HOUR_MS, DAY_MS, 7 * DAY_MS];
const MIN_BARS = 7;
const MAX_BARS = 31;

/** When each run ended, in epoch milliseconds, by its outcome. */
export type RunTimes = Record<Outcome, number[]>;

export interface Timeline {
  bar_ms: number;
  /** Oldest first, with no gaps. `start` is in epoch milliseconds. */
  bars: { start: number; runs: Partial<Record<Outcome, number>> }[];
}

/** The bars cover every run, and all of `period` if there is one. They have the smallest round width that allows it. */
export function timelineOf(times: RunTimes, timeZone: string, period?: { from: number; to: number }): Timeline {
  let { from, to } = period ?? { from: Infinity, to: -Infinity };
  for (const list of Object.values(times)) {
    for (const time of list) {
      from = Math.min(from, time);
      to = Math.max(to, time);
    }
  }
  if (from > to) return { bar_ms: DAY_MS, bars: [] };
  const needed = (to - from) / (MAX_BARS - 1);
  const width = BAR_WIDTHS_MS.find((candidate) => candidate >= needed) ?? Math.ceil(needed / DAY_MS) * DAY_MS;
  const lastShortBar = Math.floor((to + offsetAt(to, timeZone)) / width) * width - offsetAt(to, timeZone);
  const startOf = (barsBack: number): number =>
    width < DAY_MS ? lastShortBar - barsBack * width : startOfDay(to, timeZone, ((barsBack + 1) * width) / DAY_MS - 1);

  const bars: Timeline["bars"] = [];
  while (bars.length < MIN_BARS || bars[0]!.start > from) bars.unshift({ start: startOf(bars.length), runs: {} });
  for (const [outcome, list] of Object.entries(times) as [Outcome, number[]][]) {
    for (const time of list) {
      const { runs } = bars.findLast(({ start }) => start <= time)!;
      runs[outcome] = (runs[outcome] ?? 0) + 1;
    }
  }
  return { bar_ms: width, bars };
}

/** The first moment of the day that is `daysBack` before the one of `time`. Not every day has 24 hours. */
export function startOfDay(time: number, timeZone: string, daysBack = 0): number {
  const midnight = (Math.floor((time + offsetAt(time, timeZone)) / DAY_MS) - daysBack) * DAY_MS;
  // The clocks may change that day, so the offsets of the days on both sides are tried.
  const guesses = [-DAY_MS, DAY_MS].map((shift) => midnight - offsetAt(midnight + shift, timeZone));
  const inDay = guesses.filter((guess) => guess + offsetAt(guess, timeZone) >= midnight);
  return Math.min(...(inDay.length > 0 ? inDay : guesses));
}

const offsetFormats = new Map<string, Intl.DateTimeFormat>();

/** How far the zone's clocks are ahead of UTC, in milliseconds. */
function offsetAt(time: number, timeZone: string): number {
  if (!offsetFormats.has(timeZone))
    offsetFormats.set(timeZone, new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }));
  // A line can claim any time, and one at the very end of the calendar has no day beside it.
  const text = Number.isNaN(new Date(time).getTime()) ? "" : offsetFormats.get(timeZone)!.format(time);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(text) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS);
}
