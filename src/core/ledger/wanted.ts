import * as z from "zod";
import type { Project } from "../project/project";
import { ledgerFile, type LedgerLine, scanLedger } from "./file";

/** The end of the ledger, which holds about 2,000 runs. Older ones are not worth reading at every refresh. */
const RECENT_BYTES = 1024 * 1024;

const paths = z.array(z.string()).default([]);
const grantsSchema = z.object({ network: z.boolean().default(false), read: paths, write: paths });

type Grants = z.output<typeof grantsSchema>;

/** For each of the project's tools, the grants that would have helped its latest run in the sandbox, if any would. */
export async function wantedGrants(project: Project): Promise<Map<string, Grants>> {
  const wanted = new Map<string, Grants>();
  const visit = ({ record }: LedgerLine): void => {
    if (record?.project !== project.folder || (record.sandbox ?? "none") === "none") return;
    const grants = record.wanted_grants && grantsSchema.safeParse(record.wanted_grants).data;
    if (grants) wanted.set(record.name, grants);
    else wanted.delete(record.name);
  };
  await scanLedger(ledgerFile(project.registry()), visit, RECENT_BYTES);
  return wanted;
}
