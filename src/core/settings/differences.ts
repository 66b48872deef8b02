import * as z from "zod";
import { fingerprint, isTable, listChanges, type Table, tableAt, valueAt } from "./values";

/** One value that an edit set, with what it `was` if anything; or the items that it `appended` to a list. */
export const differenceSchema = z.object({
  keys: z.array(z.string()),
  was: z.unknown().optional(),
  now: z.unknown().optional(),
  appended: z.array(z.unknown()).optional(),
  removed: z.array(z.unknown()).optional(),
});

export type Difference = z.output<typeof differenceSchema>;

/** What an edit set, added or deleted. A new server's entry, which has a command, counts as one value. */
export function differences(was: unknown, now: unknown, keys: string[] = []): Difference[] {
  if (isTable(now) && (isTable(was) || (was === undefined && !isServer(now)))) {
    return Object.keys({ ...(isTable(was) && was), ...now }).flatMap((key) =>
      differences(valueAt(was, [key]), now[key], [...keys, key]),
    );
  }
  if (fingerprint(was) === fingerprint(now)) return [];
  if (!Array.isArray(now) || !Array.isArray(was ?? [])) return [{ keys, was, now }];
  const old = (was ?? []) as unknown[];
  const { removed, appended } = listChanges(old, now);
  return [{ keys, appended, removed: old.filter((_item, index) => removed.has(index)) }];
}

/** Takes the differences back, except where they were never made or somebody has changed the value again since. */
export function revert(settings: Table, made: Difference[]): void {
  for (const { keys, was, now, appended, removed = [] } of made) {
    const current = valueAt(settings, keys);
    if (current === undefined && (now !== undefined || was === undefined)) continue;
    const [parent, key] = [tableAt(settings, keys.slice(0, -1)), keys.at(-1)!];
    if (appended && Array.isArray(current)) {
      const ours = new Set(appended.map(fingerprint));
      const kept = current.filter((item) => !ours.has(fingerprint(item)));
      const present = new Set(kept.map(fingerprint));
      parent[key] = [...kept, ...removed.filter((item) => !present.has(fingerprint(item)))];
    } else if (fingerprint(current) === fingerprint(now)) {
      if (was === undefined) Reflect.deleteProperty(parent, key);
      else parent[key] = was;
    }
  }
}

function isServer({ command, args }: Table): boolean {
  return Array.isArray(command) || Array.isArray(args);
}
