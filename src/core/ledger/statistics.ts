import { statSync } from "node:fs";
import { isValid, type LedgerLine, type ValidLine } from "./file";
import { DAY_MS } from "./query";
import { type Outcome, outcomeOf } from "./record";

const MAX_LISTED_LINES = 100;
const BAR_WIDTHS_MS = [60_000, 600_000, 3_600_000, 6 * 3_600_000, DAY_MS, 7 * DAY_MS, 30 * DAY_MS];

export interface LedgerStatistics {
  exists: boolean;
  total: number;
  valid: number;
  corrupt: number;
  /** The numbers of the first hundred. */
  corrupt_lines: number[];
  out_of_order: number;
  first_ts: number | null;
  last_ts: number | null;
  bytes: number;
  ok: number;
  fail: number;
  /** Of the runs that started. */
  avg_duration_ms: number | null;
  by_skill: Record<string, number>;
  by_tool: Record<string, number>;
  by_outcome: Partial<Record<Outcome, number>>;
}

export interface Timeline {
  bar_ms: number;
  /** Oldest first, with no gaps. `start` is in epoch milliseconds. */
  bars: { start: number; ok: number; fail: number }[];
}

export function statisticsOf(file: string, lines: readonly LedgerLine[]): LedgerStatistics {
  const stats = statSync(file, { throwIfNoEntry: false });
  const valid = lines.filter(isValid);
  const corrupt = lines.filter((line) => !isValid(line));
  const outcomes = tally(valid, ({ record }) => outcomeOf(record));
  const timed = valid.filter(({ record }) => record.outcome !== "refused" && Number.isFinite(record.duration_ms));
  const duration = timed.reduce((sum, { record }) => sum + record.duration_ms, 0);
  const extreme = (pick: (left: number, right: number) => number): number | null =>
    valid.length > 0 ? valid.reduce((best, { time }) => pick(best, time), valid[0]!.time) : null;
  return {
    exists: stats !== undefined,
    total: lines.length,
    valid: valid.length,
    corrupt: corrupt.length,
    corrupt_lines: corrupt.slice(0, MAX_LISTED_LINES).map(({ number }) => number),
    out_of_order: valid.filter(({ time }, index) => index > 0 && time < valid[index - 1]!.time).length,
    first_ts: extreme(Math.min),
    last_ts: extreme(Math.max),
    bytes: stats?.size ?? 0,
    ok: outcomes.ok ?? 0,
    fail: valid.length - (outcomes.ok ?? 0),
    avg_duration_ms: timed.length > 0 ? Math.round(duration / timed.length) : null,
    by_skill: tally(valid, ({ record }) => record.skill || "?"),
    by_tool: tally(valid, ({ record }) => record.name || "?"),
    by_outcome: outcomes,
  };
}

/** Counts `runs`, which are newest first, in `count` bars of the smallest round width that holds them all. */
export function timelineOf(runs: readonly ValidLine[], count: number): Timeline {
  const [last, first] = [runs[0]?.time ?? 0, runs.at(-1)?.time ?? 0];
  const needed = (last - first) / (count - 1);
  const width = BAR_WIDTHS_MS.find((candidate) => candidate >= needed) ?? Math.ceil(needed / DAY_MS) * DAY_MS;
  const firstBar = Math.floor(last / width) - count + 1;
  const bars = Array.from({ length: runs.length > 0 ? count : 0 }, (_, index) => {
    return { start: (firstBar + index) * width, ok: 0, fail: 0 };
  });
  for (const { time, record } of runs) {
    bars[Math.floor(time / width) - firstBar]![outcomeOf(record) === "ok" ? "ok" : "fail"]++;
  }
  return { bar_ms: width, bars };
}

/** The most frequent first. */
function tally(lines: readonly ValidLine[], keyOf: (line: ValidLine) => string): Record<string, number> {
  const counts = new Map<string, number>();
  for (const key of lines.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return Object.fromEntries([...counts].sort((left, right) => right[1] - left[1]));
}
