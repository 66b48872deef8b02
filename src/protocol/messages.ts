import * as z from "zod";
import type { AuditDetails, AuditReport } from "./audit";
import type { Catalog, ClientStanding } from "./clients";
import type { Composition, MeaningStatus } from "./compose";
import { ledgerFilter, type LedgerView } from "./ledger";
import type { LibraryOutline, SkillDetails, SkillMarks, SkillRow } from "./skills";

/** Minted by the host, and meaningless to the page. No message from the page holds a path. */
const id = z.string().max(64);
const nothing = z.object({});
const request = z.string().min(1);

export const composeInput = z.object({
  request,
  top: z.int().min(1).max(20).optional(),
  budget: z.int().min(1).optional(),
});

/** What the page can ask. A failure is shown in the page, in place of the answer. */
export const queries = {
  skillDetails: z.object({ skill: id }),
  skillClients: z.object({ skill: id }),
  catalogs: nothing,
  skillsForTask: z.object({ request }),
  skillMarks: z.object({ skills: z.array(id) }),
  compose: composeInput,
  meaning: nothing,
  audit: nothing,
  auditDetails: z.object({ subject: id }),
  ledger: ledgerFilter,
};

export interface Answers {
  skillDetails: SkillDetails;
  skillClients: ClientStanding[];
  catalogs: Catalog[];
  /** Ids, best first. */
  skillsForTask: string[];
  skillMarks: SkillMarks[];
  compose: Composition;
  meaning: MeaningStatus;
  audit: AuditReport;
  auditDetails: AuditDetails;
  ledger: LedgerView;
}

/** What the page can have done. A failure is shown by the editor. */
export const actions = {
  switchSkills: z.object({ skills: z.array(id).min(1), enabled: z.boolean(), everywhere: z.boolean().optional() }),
  openSkill: z.object({ skill: id }),
  revealSkill: z.object({ skill: id }),
  deleteSkill: z.object({ skill: id }),
  newSkill: nothing,
  installSkill: nothing,
  switchInClient: z.object({ skill: id, client: id, enabled: z.boolean() }),
  fixForClient: z.object({ skill: id, client: id }),
  fitCatalog: z.object({ catalog: id }),
  undoFit: z.object({ catalog: id }),
  countUses: nothing,
  openPlace: z.object({ place: id }),
  copyPayload: composeInput,
  sendToChat: composeInput,
  saveTriggerTest: z.object({ request }),
  switchMeaning: z.object({ enabled: z.boolean() }),
  approveTool: z.object({ tool: id, network: z.boolean() }),
  revokeTool: z.object({ tool: id }),
  denyTool: z.object({ tool: id, denied: z.boolean() }),
  runTool: z.object({ tool: id, dryRun: z.boolean() }),
  reviewChange: z.object({ tool: id, change: id }),
  acceptBaseline: nothing,
  exportLedger: ledgerFilter,
  cleanLedger: nothing,
  repairLedger: nothing,
  reload: nothing,
};

export type Query = keyof typeof queries;
export type Action = keyof typeof actions;
export type InputOf<Name extends Query | Action> = z.output<(typeof queries & typeof actions)[Name]>;

export const fromPage = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("ready") }),
  z.object({ kind: z.literal("query"), ticket: z.int(), name: z.object(queries).keyof(), input: z.unknown() }),
  z.object({ kind: z.literal("action"), ticket: z.int(), name: z.object(actions).keyof(), input: z.unknown() }),
]);

export type FromPage = z.output<typeof fromPage>;

export const destination = z.object({
  tab: z.enum(["skills", "compose", "audit", "ledger"]),
  /** For the tab's search or request field. */
  text: z.string().optional(),
});

export type Destination = z.output<typeof destination>;
export type Tab = Destination["tab"];

export type ToPage =
  /** A piece of what has changed in the list. The page holds pieces back until `library` ends the series. */
  | { kind: "rows"; changed: SkillRow[]; removed: string[] }
  | { kind: "library"; outline: LibraryOutline }
  | { kind: "libraryFailed"; message: string }
  /** Answers given so far may be out of date. */
  | { kind: "stale" }
  | { kind: "show"; destination: Destination }
  | { kind: "answer"; ticket: number; value?: unknown; error?: string };
