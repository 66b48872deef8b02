import type { Caller } from "../system/caller";

export const OUTCOMES = ["ok", "failed", "timeout", "interrupted", "refused"] as const;

export type Outcome = (typeof OUTCOMES)[number];

/** What is known of a run before its script starts. */
export interface RunStart {
  /** The tool. */
  name: string;
  skill: string;
  /** As one line, with secrets masked. */
  args: string;
  /** The surface, or the command that let a model or a profile pick the tool. */
  caller: Caller["surface"] | "llm" | "agents" | "evals";
  picked_by: "person" | "model";
  /** Whether a terminal was attached. */
  terminal: boolean;
  /** The project's folder. */
  project: string;
  /** Of the skill's whole folder. A run that was refused early has none. */
  digest?: string;
  /** "none" if the script ran with all of the user's rights. A refused run has neither. */
  sandbox?: "bubblewrap" | "none";
}

export interface RunEnd {
  outcome: Outcome;
  /** The script's exit code, or Skilldeck's if it has none. 0 only for "ok". */
  status: number;
  duration_ms: number;
  stdout_chars: number;
  stderr_chars: number;
  /** Why it was refused or cut short. */
  reason?: string;
}

/** One line of the ledger. parasite-skill's lines lack the optional fields. */
export interface RunRecord
  extends
    Pick<RunStart, "name" | "skill" | "args">,
    Partial<Omit<RunStart, "name" | "skill" | "args">>,
    Omit<RunEnd, "outcome"> {
  /** When the run ended, in ISO form. */
  ts: string;
  outcome?: Outcome;
  id?: string;
  /** The version of the line's format. */
  v?: number;
}

export function outcomeOf(record: RunRecord): Outcome {
  return record.outcome ?? (record.status === 0 ? "ok" : "failed");
}
