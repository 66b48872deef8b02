import * as z from "zod";
import { customSetsFile } from "../../core/config/sets";
import { findOldData, migrate } from "../../core/migrate/migrate";
import { UserError } from "../../core/system/errors";
import { dryRun, optionalPath } from "../fields";
import { defineOperation } from "../operation";

export const migrateData = defineOperation({
  name: "migrateData",
  description: "Copy parasite-skill's ledger, audit baseline and sets",
  input: z.object({ from: optionalPath("dir", "Its registry folder, if that is not in the usual place."), dryRun }),
  changes: true,
  async run(project, { from, dryRun }) {
    const sources = findOldData(project, from);
    if (from && sources.length === 0) throw new UserError("no-data", `${from} holds no data of parasite-skill's.`);
    const migration = await migrate(project, sources, dryRun);
    project.changed(customSetsFile(project.host).path);
    return { ...migration, dry_run: dryRun };
  },
});
