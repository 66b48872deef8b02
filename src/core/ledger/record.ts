/** A run is "unknown" if a client ran the script in its own shell and reported no exit code. */
export const OUTCOMES = ["ok", "failed", "timeout", "interrupted", "refused", "unknown"] as const;

export type Outcome = (typeof OUTCOMES)[number];

/** What is known of a run before its script starts. */
export interface RunStart {
  /** The tool. */
  name: string;
  skill: string;
  /** As one line, with secrets masked. */
  args: string;
  /**
   * A surface such as "cli" or "mcp"; "llm", "agents" or "evals" if that command let a model pick the tool; or the id
   * of the client whose agent started the script in its own shell.
   */
  caller: string;
  picked_by: "person" | "model";
  /** Whether a terminal was attached. */
  terminal: boolean;
  /** The project's folder. */
  project: string;
  /** Of the skill's whole folder. A run that was refused early has none. */
  digest?: string;
  /** "none" if the script ran with all of the user's rights. A refused run has neither. */
  sandbox?: "bubblewrap" | "sandbox-exec" | "none";
}

export interface RunEnd {
  outcome: Outcome;
  /** The script's exit code, or Skilldeck's if it has none. It is 0 only for "ok", and null only for "unknown". */
  status: number | null;
  duration_ms: number;
  stdout_chars: number;
  stderr_chars: number;
  /** Why it was refused or cut short. */
  reason?: string;
  /** The further grants that would have helped a sandboxed run. */
  wanted_grants?: { network?: boolean; read?: string[]; write?: string[] };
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
  // Other programs write the ledger too, and their lines may have no outcome, or one of their own.
  return OUTCOMES.includes(record.outcome!) ? record.outcome! : record.status === 0 ? "ok" : "failed";
}

/** Whether the run is known not to have succeeded. */
export function hasFailed(record: RunRecord): boolean {
  return !["ok", "unknown"].includes(outcomeOf(record));
}
