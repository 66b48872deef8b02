import type { Project } from "../../core/project/project";
import type { Caller } from "../../core/system/caller";
import type { NextStep } from "../../core/system/next-step";

/**
 * The result of one of Doctor's checks. A check fails if a skill cannot work as things stand, if a file is damaged,
 * or if something looks like harm. Anything else that deserves attention is a warning.
 */
export interface CheckResult {
  ok: boolean;
  /** It passes, so Doctor's exit code is unchanged, but something is probably not as the user wants it. */
  warning?: true;
  /** A sentence or two. The editor's view is narrow, so the news comes in the first words. */
  detail: string;
  /** What to do about it, in words. Every failure has this. */
  next?: string;
  next_steps?: NextStep[];
  findings?: Finding[];
  /** Each of `findings` as a line of text. `listed` makes the two together. */
  items?: string[];
}

/** One particular skill, script, client or file that a check has something to say about. */
export interface Finding {
  /** Its name. */
  subject: string;
  message: string;
  /** An absolute path. */
  file?: string;
  /** 1-based. */
  line?: number;
  /** Set on the findings that make the check fail. */
  fails?: boolean;
  /** What mends this one finding. */
  next_step?: NextStep;
}

/** For a model (`caller.surface` is "mcp" or "chat") a check only reports, and changes nothing. */
export type Check = (project: Project, caller: Caller) => Promise<CheckResult>;

export const WARNING = { ok: true, warning: true } as const;

/** A failure if any of `findings` is one, and otherwise a warning. */
export function verdictOn(findings: Finding[]): Pick<CheckResult, "ok" | "warning"> {
  return findings.some(({ fails }) => fails) ? { ok: false } : WARNING;
}

/** Failures come first, because a long list is cut. */
export function listed<Found extends Finding>(
  found: Found[],
  describe = ({ subject, message }: Found): string => `${subject}: ${message}`,
): Required<Pick<CheckResult, "findings" | "items">> {
  const sorted = found.toSorted((left, right) => Number(right.fails ?? false) - Number(left.fails ?? false));
  return {
    findings: sorted.map(({ subject, message, file, line, fails, next_step }) => ({
      subject,
      message,
      file,
      line,
      fails,
      next_step,
    })),
    items: sorted.map(describe),
  };
}

/** The form that terminals turn into a link. */
export function withPlace({ subject, message, file = subject, line }: Finding): string {
  return `${file}${line ? `:${line}` : ""}: ${message}`;
}
