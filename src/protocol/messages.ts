import * as z from "zod";
import { auditActions, type AuditAnswers, auditQueries } from "./audit";
import { clientActions, type ClientAnswers, clientQueries } from "./clients";
import { composeActions, type ComposeAnswers, composeQueries } from "./compose";
import { ledgerActions, type LedgerAnswers, ledgerQueries } from "./ledger";
import { skillActions, type SkillAnswers, skillQueries, type LibraryOutline, type SkillRow } from "./skills";

/** What the page can ask. A failure is shown in the page, in place of the answer. */
export const queries = { ...skillQueries, ...clientQueries, ...composeQueries, ...auditQueries, ...ledgerQueries };

export type Answers = SkillAnswers & ClientAnswers & ComposeAnswers & AuditAnswers & LedgerAnswers;

/** What the page can have done. A failure is shown by the editor. */
export const actions = { ...skillActions, ...clientActions, ...composeActions, ...auditActions, ...ledgerActions };

export type Query = keyof typeof queries;
export type Action = keyof typeof actions;
export type InputOf<Name extends Query | Action> = z.output<(typeof queries & typeof actions)[Name]>;

export const fromPage = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("ready") }),
  z.object({ kind: z.literal("query"), ticket: z.int(), name: z.object(queries).keyof(), input: z.unknown() }),
  z.object({ kind: z.literal("action"), ticket: z.int(), name: z.object(actions).keyof(), input: z.unknown() }),
]);

export type FromPage = z.output<typeof fromPage>;

export type Tab = "skills" | "compose" | "audit" | "ledger";

export interface Destination {
  tab: Tab;
  /** For the tab's search or request field. */
  text?: string;
}

export interface Progress {
  message: string;
  done: number;
  total: number;
}

export type ToPage =
  /** A piece of what has changed in the list. The page holds pieces back until `library` ends the series. */
  | { kind: "rows"; changed: SkillRow[]; removed: string[] }
  | { kind: "library"; outline: LibraryOutline }
  | { kind: "libraryFailed"; message: string }
  /** Answers given so far may be out of date. */
  | { kind: "stale" }
  | { kind: "show"; destination: Destination }
  /** How far the work on a query has come. */
  | { kind: "progress"; ticket: number; progress: Progress }
  | { kind: "answer"; ticket: number; value?: unknown; error?: string };
