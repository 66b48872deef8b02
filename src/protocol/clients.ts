/** What one installed client makes of one skill. */
export interface ClientStanding {
  id: string;
  label: string;
  status: "loads" | "cut" | "hidden" | "off" | "shadowed" | "skipped" | "not-found" | "unknown";
  reason: string;
  /** Whether one click fixes it. */
  fixable: boolean;
  /** What the user can do, where no click does. */
  advice?: string;
}

/** The forecast of the list of skills that one client sends with every request. */
export interface Catalog {
  id: string;
  label: string;
  needed: number;
  limit: number;
  unit: string;
  /** How many skills lose their description or their entry, and the first of them. */
  cut: number;
  firstCut: { name: string; loses: string }[];
  canFit: boolean;
  /** How many skills a fit has switched off in this client. */
  fitted: number;
  notes: string[];
}
