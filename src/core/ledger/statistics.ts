import { statSync } from "node:fs";
import type { LedgerLine } from "./file";
import { hasFailed, type Outcome, outcomeOf } from "./record";

const MAX_LISTED_LINES = 100;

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

/** Adds up lines, in the order of the file, without keeping them. */
export class Tally {
  private readonly counts = { total: 0, valid: 0, corrupt: 0, out_of_order: 0, fail: 0 };
  private readonly corruptLines: number[] = [];
  private readonly times = { first: Infinity, last: -Infinity, previous: -Infinity };
  private readonly durations = { sum: 0, count: 0 };
  private readonly skills = new Map<string, number>();
  private readonly tools = new Map<string, number>();
  private readonly outcomes = new Map<string, number>();

  add({ record, time, number }: LedgerLine): void {
    const { counts, times, durations } = this;
    counts.total++;
    if (!record) {
      if (++counts.corrupt <= MAX_LISTED_LINES) this.corruptLines.push(number);
      return;
    }
    counts.valid++;
    if (hasFailed(record)) counts.fail++;
    if (time < times.previous) counts.out_of_order++;
    times.previous = time;
    times.first = Math.min(times.first, time);
    times.last = Math.max(times.last, time);
    if (record.outcome !== "refused" && Number.isFinite(record.duration_ms)) {
      durations.sum += record.duration_ms;
      durations.count++;
    }
    increment(this.skills, record.skill || "?");
    increment(this.tools, record.name || "?");
    increment(this.outcomes, outcomeOf(record));
  }

  statisticsOf(file: string): LedgerStatistics {
    const stats = statSync(file, { throwIfNoEntry: false });
    const { total, valid, corrupt, out_of_order, fail } = this.counts;
    const { sum, count } = this.durations;
    return {
      exists: stats !== undefined,
      total,
      valid,
      corrupt,
      corrupt_lines: this.corruptLines,
      out_of_order,
      first_ts: valid > 0 ? this.times.first : null,
      last_ts: valid > 0 ? this.times.last : null,
      bytes: stats?.size ?? 0,
      ok: this.outcomes.get("ok") ?? 0,
      fail,
      avg_duration_ms: count > 0 ? Math.round(sum / count) : null,
      by_skill: mostFrequentFirst(this.skills),
      by_tool: mostFrequentFirst(this.tools),
      by_outcome: mostFrequentFirst(this.outcomes),
    };
  }
}

function increment(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

function mostFrequentFirst(counts: Map<string, number>): Record<string, number> {
  return Object.fromEntries([...counts].sort((left, right) => right[1] - left[1]));
}
