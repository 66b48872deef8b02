import type { Skill } from "../skills/skill";
import { DAY_MS } from "./activity";
import { isCounted, type UsageCounts } from "./store";

const UNUSED_DAYS = 30;

export interface SkillUsage {
  name: string;
  /** For how many prompts a hook put it forward. */
  offered: number;
  /** Null while nothing has counted this skill. */
  loaded: number | null;
  /** An ISO time. */
  last_loaded: string | null;
  /** The counts cover the last 30 days, and it was not loaded in them. */
  unused: boolean;
}

/** The ISO time from which a skill must have been loaded to count as in use. */
export function unusedCutoff(now: Date): string {
  return new Date(now.getTime() - UNUSED_DAYS * DAY_MS).toISOString();
}

export function usageOfEach(skills: readonly Skill[], counts: UsageCounts, now: Date): SkillUsage[] {
  const cutoff = unusedCutoff(now);
  const coversPeriod = counts.countedSince !== undefined && counts.countedSince <= cutoff;
  return skills.map(({ name }) => {
    const { uses = 0, last = null } = counts.loads.get(name) ?? {};
    return {
      name,
      offered: counts.offers.get(name) ?? 0,
      loaded: isCounted(counts, name) ? uses : null,
      last_loaded: last,
      unused: coversPeriod && (last ?? "") < cutoff,
    };
  });
}
