import type { Host } from "../system/host";
import { type Activity, readActivity } from "./activity";
import { addUp, type Usage, usageFile } from "./tallies";

export { type Usage, usageFile };

/** A transcript notes a load a moment before the hook does. */
const CLOCK_MARGIN_MS = 60_000;

export interface UsageCounts {
  /** By skill name. A skill that was never loaded has no entry. */
  loads: Map<string, Usage>;
  /** By skill name: for how many prompts a hook put it forward. */
  offers: Map<string, number>;
  /**
   * The earliest time that the counts cover, in ISO form. It is undefined while no hook has seen a prompt and no
   * transcript has been read. Until then, a skill without loads has not been counted, which is not the same as unused.
   */
  countedSince: string | undefined;
}

/** What the hooks, Skilldeck's own tools and the traced transcripts tell together. */
export function usageCounts(host: Host): UsageCounts {
  return countsOf(readActivity(host), Object.values(usageFile(host).read().transcripts).flat());
}

/** Combines the live log with the uses found in transcripts, from the ISO time `since` on. */
export function countsOf(activity: Activity[], traced: Usage[], since = ""): UsageCounts {
  const watched = activity.find(({ kind }) => kind === "offer")?.ts;
  const recent = activity.filter(({ ts }) => ts >= since);
  const offers = new Map<string, number>();
  for (const { name, uses } of addUp(talliesOf(recent, "offer")).values()) offers.set(name, uses);
  return {
    loads: mergeLoads(
      talliesOf(recent, "load"),
      traced.filter(({ last }) => last >= since),
    ),
    offers,
    countedSince: [...(watched ? [watched] : []), ...traced.map(({ last }) => last)].sort()[0],
  };
}

/** Whether a number of uses can be claimed for this skill, zero included. */
export function isCounted({ loads, countedSince }: UsageCounts, name: string): boolean {
  return countedSince !== undefined || loads.has(name);
}

function talliesOf(activity: Activity[], wanted: Activity["kind"]): Usage[] {
  return activity.flatMap(({ kind, skills, ts }) =>
    kind === wanted ? skills.map((name) => ({ name, uses: 1, last: ts })) : [],
  );
}

/**
 * A load that was counted as it happened is in the client's transcript too. So a transcript that ended before a skill's
 * first live count is added, and for the time after that the larger of the two counts holds. `live` is oldest first.
 */
function mergeLoads(live: Usage[], traced: Usage[]): Map<string, Usage> {
  const firstLive = new Map(live.toReversed().map(({ name, last }) => [name, Date.parse(last) - CLOCK_MARGIN_MS]));
  const overlaps = ({ name, last }: Usage): boolean => Date.parse(last) >= (firstLive.get(name) ?? Infinity);
  const overlapping = addUp(traced.filter(overlaps));
  const larger = [...addUp(live).values()].map((counted) => {
    const other = overlapping.get(counted.name) ?? counted;
    return {
      name: counted.name,
      uses: Math.max(counted.uses, other.uses),
      last: [counted.last, other.last].sort()[1]!,
    };
  });
  return addUp([...traced.filter((tally) => !overlaps(tally)), ...larger]);
}
