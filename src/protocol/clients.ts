import * as z from "zod";
import { id, nothing } from "./fields";

/** What one installed client makes of one skill. */
export interface ClientStanding {
  id: string;
  label: string;
  status: "loads" | "cut" | "hidden" | "off" | "shadowed" | "skipped" | "not-found" | "unknown";
  reason: string;
  /** The words on the link that changes this status, if a click can. */
  remedy?: string;
  /** What the user can do, where no click does. */
  advice?: string;
  /** False if the answer comes only from the client's documentation or source code. */
  observed: boolean;
}

/** What one installed client makes of the whole library. */
export interface ClientOverview {
  id: string;
  label: string;
  /** Absent for a client that has no hooks. */
  connection?: Connection;
  /** How many skills are on in Skilldeck, and how many of those the client loads. */
  skills: number;
  loaded: number;
  /** The largest first. */
  shortfalls: Shortfall[];
  /** One for each of the window's folders. */
  catalogs: Catalog[];
}

export interface Connection {
  state: "firing" | "waiting" | "blocked" | "broken" | "server-only" | "not-connected";
  /** `lastFired` is an ISO time. */
  hooks: { moment: "prompt" | "before" | "after" | "compaction"; lastFired: string | null }[];
  /** What is left for the user to do. */
  todo: string[];
  /** What hooks cannot do in this client. */
  limits: string[];
}

/** Skills that a client's model does not get in full, all for one reason. */
export interface Shortfall {
  id: string;
  /**
   * "uncertain": nobody knows whether the client loads them. "cut": its catalog is too long for them. "moved": a fit
   * took them out of that catalog.
   */
  kind: "not-loaded" | "uncertain" | "cut" | "moved";
  reason: string;
  /** The ids of their rows. */
  skills: string[];
  /** Whether a link in the client's own folder would make it load them. */
  linkable: boolean;
}

/** The forecast of the list of skills that one client sends with every request. */
export interface Catalog {
  id: string;
  /** The name of its folder, in a window that has several. */
  folder?: string;
  needed: number;
  limit: number;
  unit: string;
  /** How many skills lose their description or their entry. */
  cut: number;
  canFit: boolean;
  /** How many skills a fit has moved out of it. */
  moved: number;
  notes: string[];
}

export const clientQueries = {
  skillClients: z.object({ skill: id }),
  clients: nothing,
};

export interface ClientAnswers {
  skillClients: ClientStanding[];
  clients: ClientOverview[];
}

export const clientActions = {
  switchInClient: z.object({ skill: id, client: id, enabled: z.boolean() }),
  fixForClient: z.object({ skill: id, client: id }),
  linkSkills: z.object({ client: id, skills: z.array(id).min(1) }),
  /** With no client, the editor asks which. */
  connect: z.object({ client: id.optional() }),
  disconnect: z.object({ client: id }),
  fitCatalog: z.object({ catalog: id }),
  undoFit: z.object({ catalog: id }),
  countUses: nothing,
};
