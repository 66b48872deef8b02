export interface RankedSkill {
  id: string;
  name: string;
  score: number;
  /** The request names it, which forces the pick. */
  named: boolean;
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
  /** Best first. When there are no `steps`, these are only the nearest. */
  ranked: RankedSkill[];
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
