import { UserError } from "../system/errors";
import { matchesPattern } from "../system/patterns";
import { isValid, type LedgerLine, type ValidLine } from "./file";
import { hasFailed, type Outcome, outcomeOf } from "./record";

export const DAY_MS = 86_400_000;

const UNIT_MS = { m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(\.\d+)?(Z|[+-]\d\d:?\d\d)?)?$/i;

export interface RunFilter {
  /** Patterns, with `*` and `?`. */
  name?: string;
  skill?: string;
  /** "fail" is every outcome but "ok" and "unknown". */
  status?: Outcome | "fail";
  since?: string;
  until?: string;
  /** Folders. */
  projects?: string[];
}

/** A test of whether a line is a record that `filter` selects. */
export function matcherOf(filter: RunFilter, now: Date): (line: LedgerLine) => line is ValidLine {
  const { name, skill, status, projects } = filter;
  const since = filter.since ? periodOf(filter.since, now).start : -Infinity;
  const until = filter.until ? periodOf(filter.until, now).end : Infinity;
  return (line): line is ValidLine =>
    isValid(line) &&
    line.time >= since &&
    line.time <= until &&
    (!status || (status === "fail" ? hasFailed(line.record) : outcomeOf(line.record) === status)) &&
    (!projects || projects.includes(line.record.project ?? "")) &&
    (!name || matchesPattern(name, line.record.name)) &&
    (!skill || matchesPattern(skill, line.record.skill));
}

/** Keeps the newest `limit` of the lines that it is given, and counts them all. */
export class NewestRuns {
  count = 0;
  private kept: ValidLine[] = [];

  constructor(private readonly limit: number) {}

  add(line: ValidLine): void {
    this.count++;
    if (this.kept.push(line) >= 2 * this.limit) this.kept = this.list();
  }

  /** Newest first. Of two with one time, the later line is the newer. */
  list(): ValidLine[] {
    return this.kept.sort((left, right) => right.time - left.time || right.number - left.number).slice(0, this.limit);
  }
}

/** A date stands for its whole day and a time for its whole minute or second, so that both bounds are inclusive. */
export function periodOf(typed: string, now: Date): { start: number; end: number } {
  const ago = /^(\d+)([mhdw])$/.exec(typed.trim());
  if (ago) {
    const moment = now.getTime() - Number(ago[1]) * UNIT_MS[ago[2] as keyof typeof UNIT_MS];
    return { start: moment, end: moment };
  }
  const [, date = "", minute, second, fraction, zone = "Z"] = ISO_TIME.exec(typed.trim()) ?? [];
  const start = Date.parse(`${date}T${minute ?? "00:00"}${second ?? ":00"}${fraction ?? ""}${zone.toUpperCase()}`);
  // Date.parse takes 30 February for a day in March.
  if (Number.isNaN(start) || !new Date(date).toISOString().startsWith(date)) {
    throw new UserError(
      "invalid-time",
      `"${typed}" is not a time. Write 2026-03-01, 2026-03-01T09:30Z, or 7d for 7 days ago.`,
    );
  }
  return { start, end: start + (fraction ? 1 : second ? 1000 : minute ? UNIT_MS.m : DAY_MS) - 1 };
}
