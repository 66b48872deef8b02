import * as z from "zod";
import { customSetsFile } from "../core/config/sets";
import { findOldData, isPending, migrate, type Migration } from "../core/migrate/migrate";
import { UserError } from "../core/system/errors";
import { count } from "../core/system/text";
import type { Check } from "./check";
import { defineOperation } from "./operation";

export const migrateData = defineOperation(
  z.object({ /** An absolute path. */ from: z.string().optional(), dryRun: z.boolean().default(false) }),
  async (project, { from, dryRun }) => {
    const sources = findOldData(project, from);
    if (from && sources.length === 0) throw new UserError("no-data", `${from} holds no data of parasite-skill's.`);
    const migration = await migrate(project, sources, dryRun);
    project.changed(customSetsFile(project.host).path);
    return { ...migration, dry_run: dryRun };
  },
);

/** An offer, and never a failure. */
export const migrateCheck: Check = async (project) => {
  const migration = await migrate(project, findOldData(project), true);
  if (!isPending(migration)) return { ok: true, detail: "There is nothing to take over from another tool." };
  return {
    ok: true,
    detail: `parasite-skill has data here: ${describeMigration(migration)}.`,
    next: 'Run "skilldeck migrate" to copy it. The originals stay as they are.',
    items: migration.sources,
  };
};

export function describeMigration({ ledger_entries, baseline_tools, sets }: Migration): string {
  return `${count(ledger_entries, "ledger record")}, ${count(baseline_tools, "baseline entry", "baseline entries")} and ${count(sets.length, "set")}`;
}
