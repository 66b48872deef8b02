import * as z from "zod";

export const ledgerFilter = z.object({
  /** Part of a tool's name, which starts with its skill's. */
  text: z.string(),
  status: z.enum(["any", "ok", "fail", "failed", "timeout", "interrupted", "refused"]),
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
  caller?: string;
  pickedBy?: "person" | "model";
  project?: string;
  sandbox?: string;
  /** Why it was refused or cut short. */
  reason?: string;
  /** Its line in the ledger's file. */
  place: string;
}

export interface Timeline {
  barMs: number;
  /** Oldest first. */
  bars: { start: number; ok: number; fail: number }[];
}

export interface LedgerView {
  /** The newest of those `matched`. */
  runs: Run[];
  matched: number;
  timeline: Timeline;
  /** In the whole ledger, whatever the filter. */
  readable: number;
  unreadable: number;
}
