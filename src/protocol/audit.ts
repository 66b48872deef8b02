/** "low" means that no rule matched, never that a script is harmless. */
export type Risk = "high" | "medium" | "low";

export type Consent = "none" | "approved" | "changed" | "denied";

/** A tool, or a skill's instructions together with the files that no tool loads. */
export interface AuditRow {
  id: string;
  name: string;
  /** Where it is: the script, inside its skill. */
  source: string;
  risk: Risk;
  findings: number;
  /** Only a tool has one. */
  consent?: Consent;
  /** How it differs from the baseline. */
  drift?: { summary: string; regression: boolean };
}

export interface AuditReport {
  rows: AuditRow[];
  /** Why no script can run at all. */
  blocked?: string;
  /** Absent until one is accepted. `removed` names what it has that is gone. */
  baseline?: { removed: string[]; problem?: string };
}

export interface Finding {
  level: Risk;
  rule: string;
  why: string;
  evidence: string;
  where: string;
  place: string;
}

export interface AuditDetails {
  findings: Finding[];
  /** A sentence for each file that the audit could not read. */
  unread: string[];
  tool?: {
    description: string;
    script: { path: string; place: string };
    /** Why policy does not allow it. */
    refusal?: string;
    approvedAt?: string;
    /** What its approval lets it do beyond the sandbox, such as "use the network". */
    grants: string[];
    sandbox: string;
    /** Since its approval. */
    changes: { id: string; path: string; change: string }[];
  };
}
