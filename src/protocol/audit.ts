import * as z from "zod";
import { id, nothing } from "./fields";

/** "low" means that no rule matched, never that a script is harmless. */
export type Risk = "high" | "medium" | "low";

export type Consent = "none" | "approved" | "changed" | "denied";

/** A tool, or a skill's instructions together with the files that no tool loads. */
export interface AuditRow {
  id: string;
  name: string;
  /** The open folder that it belongs to, or "Global". Absent in a window with one folder. */
  folder?: string;
  /** What it can do, in one sentence. */
  summary: string;
  /** The kinds of harm that it shows signs of, such as "download then run". Nearly always empty. */
  harms: string[];
  risk: Risk;
  /** Only a tool has one. A global tool counts as denied only if every open folder denies it. */
  consent?: Consent;
  /** Whether the person may run it now, in any open folder. */
  runnable?: boolean;
  running?: boolean;
  /** What the sandbox kept from its latest run by a model, such as "use the network". */
  wants?: string[];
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

/** All the lines that one rule matched. */
export interface FindingGroup {
  level: Risk;
  rule: string;
  why: string;
  lines: { evidence: string; where: string; place: string }[];
}

/** What keeps a tool from starting, or may make it fail. */
export interface Needs {
  /** Packages, which Set Up can install. */
  lacks: string[];
  /** Programs that it may start, and that are not on PATH. */
  programs: string[];
  /** Why it cannot start. */
  problem?: string;
}

export interface AuditDetails {
  /** The skill's folder. */
  folder: string;
  harms: FindingGroup[];
  /** Those that are not among `harms`. */
  findings: FindingGroup[];
  /** A sentence for each file that the audit could not read. */
  unread: string[];
  tool?: {
    description: string;
    script: { path: string; place: string };
    /** Why policy does not allow it, for each open folder where it does not. */
    refusals: string[];
    approvedAt?: string;
    /** What its approval lets it do beyond the sandbox, such as "use the network". */
    grants: string[];
    sandbox: string;
    /** Since its approval. */
    changes: { id: string; path: string; change: string }[];
  };
}

export const auditQueries = {
  audit: nothing,
  auditDetails: z.object({ subject: id }),
  /** It starts an interpreter for each skill, so the page asks only about the rows in view. */
  toolNeeds: z.object({ tools: z.array(id) }),
};

export interface AuditAnswers {
  audit: AuditReport;
  auditDetails: AuditDetails;
  toolNeeds: Record<string, Needs>;
}

export const auditActions = {
  approveTool: z.object({ tool: id }),
  /** Asks what to grant. */
  chooseGrant: z.object({ tool: id }),
  /** Grants what the row `wants`. */
  grantWanted: z.object({ tool: id }),
  setUpTool: z.object({ tool: id }),
  stopTool: z.object({ tool: id }),
  revokeTool: z.object({ tool: id }),
  denyTool: z.object({ tool: id, denied: z.boolean() }),
  runTool: z.object({ tool: id, dryRun: z.boolean() }),
  reviewChange: z.object({ tool: id, change: id }),
  acceptBaseline: nothing,
};
