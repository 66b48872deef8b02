import { join } from "node:path";
import * as z from "zod";
import { type Host, stateFolder } from "../system/host";
import { StoredFile } from "../system/stored";

const tally = z.object({ name: z.string(), uses: z.int(), last: z.string() });
const schema = z.object({
  /** By transcript, so that reading one again counts nothing twice, and counts outlast a client's clean-up. */
  transcripts: z.record(z.string(), z.array(tally)).default(() => ({})),
});

/** `last` is an ISO time. */
export type Usage = z.output<typeof tally>;

export function usageFile(host: Host): StoredFile<typeof schema> {
  return new StoredFile(join(stateFolder(host), "usage.json"), 1, schema);
}

export function addUp(tallies: Usage[]): Map<string, Usage> {
  const totals = new Map<string, Usage>();
  for (const { name, uses, last } of tallies) {
    const known = totals.get(name) ?? { uses: 0, last };
    totals.set(name, { name, uses: known.uses + uses, last: known.last > last ? known.last : last });
  }
  return totals;
}
