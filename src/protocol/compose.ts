import * as z from "zod";
import { id, nothing, request } from "./fields";

export interface Candidate {
  id: string;
  name: string;
  description: string;
  /** The words of the request that it matched, and where. */
  words: { word: string; field: string }[];
}

export interface Step {
  name: string;
  /** The parts of the skill that are in the payload. */
  sections: { title: string; where: string; place: string }[];
}

export interface Composition {
  /** The folder whose skills answered, in a window that has several. */
  folder?: string;
  /** Any other skill that is in `steps`, and then the closest skills, best first. */
  candidates: Candidate[];
  /** Whether the router found a skill that fits, whatever the user then selected. */
  matched: boolean;
  /** In the order of the work. */
  steps: Step[];
  /** What the router has to say about this answer. */
  note?: string;
  payload: string;
  /** The limits that applied: the page's, or else the defaults. */
  top: number;
  budget: number;
  /** In characters, what an agent reads without Skilldeck: the whole catalog, and the selected skills uncut. */
  everything: number;
}

export interface MeaningStatus {
  state: "off" | "missing" | "damaged" | "building" | "ready";
  summary: string;
  /** What turning it on would fetch. */
  downloadMegabytes: number;
}

const composeInput = z.object({
  request,
  top: z.int().min(1).max(20).optional(),
  budget: z.int().min(1).optional(),
  /** The names of the skills that the user selected, which replace the router's selection. */
  skills: z.array(z.string()).optional(),
});

export const composeQueries = {
  compose: composeInput,
  otherSkill: z.object({ request }),
  meaning: nothing,
};

export interface ComposeAnswers {
  compose: Composition;
  /** The name of the skill that the user picks from all that are offered. */
  otherSkill: string;
  meaning: MeaningStatus;
}

export const composeActions = {
  copyPayload: composeInput,
  sendToChat: composeInput,
  openPayload: composeInput,
  useSkill: z.object({ request, skill: id }),
  saveTriggerTest: z.object({ request }),
  switchMeaning: z.object({ enabled: z.boolean() }),
};
