import { UserError } from "../system/errors";
import { matchesPattern } from "../tools/policy";
import { isValid, type LedgerLine, type ValidLine } from "./file";
import { type Outcome, outcomeOf } from "./record";

export const DAY_MS = 86_400_000;

const UNIT_MS = { m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(\.\d+)?(Z|[+-]\d\d:?\d\d)?)?$/i;

export interface RunFilter {
  /** Patterns, with `*` and `?`. */
  name?: string;
  skill?: string;
  /** "fail" is every outcome but "ok". */
  status?: Outcome | "fail";
  since?: string;
  until?: string;
  /** Folders. */
  projects?: string[];
}

/** The records that match, newest first. */
export function selectRuns(lines: readonly LedgerLine[], filter: RunFilter, now: Date): ValidLine[] {
  const { name, skill, status, projects } = filter;
  const since = filter.since ? periodOf(filter.since, now).start : -Infinity;
  const until = filter.until ? periodOf(filter.until, now).end : Infinity;
  const matches = ({ record, time }: ValidLine): boolean =>
    time >= since &&
    time <= until &&
    (!status || (status === "fail" ? outcomeOf(record) !== "ok" : outcomeOf(record) === status)) &&
    (!projects || projects.includes(record.project ?? "")) &&
    (!name || matchesPattern(name, record.name)) &&
    (!skill || matchesPattern(skill, record.skill));
  return newestFirst(lines.filter((line): line is ValidLine => isValid(line) && matches(line)));
}

/** Sorts in place. Of two with one time, the later line is the newer. */
export function newestFirst(lines: ValidLine[]): ValidLine[] {
  return lines.sort((left, right) => left.time - right.time || left.number - right.number).reverse();
}

/** A date stands for its whole day and a time for its whole minute or second, so that both bounds are inclusive. */
function periodOf(typed: string, now: Date): { start: number; end: number } {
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
