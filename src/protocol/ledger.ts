import * as z from "zod";
import { nothing } from "./fields";

export const ledgerFilter = z.object({
  /** The whole name of a skill or a tool, or else part of a tool's name, which starts with its skill's. */
  text: z.string(),
  /** The label of an open folder, or empty for the runs of every project. */
  folder: z.string(),
  /** The page's own, since the engine may run on another machine. */
  timeZone: z.string(),
  status: z.enum(["any", "ok", "fail", "failed", "timeout", "interrupted", "refused", "unknown"]),
  period: z.enum(["all", "1h", "24h", "7d", "30d"]),
});

export type LedgerFilter = z.output<typeof ledgerFilter>;
export type Outcome = Exclude<LedgerFilter["status"], "any" | "fail">;

export interface Run {
  id: string;
  /** When it ended, in milliseconds since 1970. */
  time: number;
  tool: string;
  skill: string;
  outcome: Outcome;
  exitCode?: number;
  durationMs: number;
  args: string;
  /** The characters that it wrote. The ledger keeps none of them. */
  output: { stdout: number; stderr: number };
  /** As a person would say it: "CLI", or a client's name. */
  caller?: string;
  /** A client's agent ran it in its own shell, so Skilldeck saw none of its output. */
  inOwnShell: boolean;
  pickedBy?: "person" | "model";
  project?: string;
  sandbox?: string;
  /** Why it was refused or cut short, in words for the user. */
  reason?: string;
  /** The search that finds its tool in the Audit tab. Absent if it ran in a project that is not open. */
  auditSearch?: string;
  /** Its line in the ledger's file. */
  place: string;
}

export interface Timeline {
  barMs: number;
  /** Oldest first. */
  bars: { start: number; runs: Partial<Record<Outcome, number>> }[];
}

export interface LedgerView {
  /** The newest of those `matched`. */
  runs: Run[];
  matched: number;
  /** How many runs of the oldest listed day are not listed. */
  cutFromDay: number;
  timeline: Timeline;
  /** In the whole ledger, whatever the filter. */
  readable: number;
  unreadable: number;
}

export const ledgerQueries = {
  ledger: ledgerFilter,
};

export interface LedgerAnswers {
  ledger: LedgerView;
}

export const ledgerActions = {
  exportLedger: ledgerFilter,
  cleanLedger: nothing,
  repairLedger: nothing,
};
