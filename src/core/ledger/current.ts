import type { Project } from "../project/project";
import { recordAbandonedRuns } from "./append";
import { ledgerFile } from "./file";

/** The ledger's file, once each run whose process has died has its record there. */
export async function currentLedger(project: Project): Promise<string> {
  const registry = project.registry();
  // A ledger that cannot be written can still be read, and the notes wait for the next time.
  await recordAbandonedRuns(project.host, registry).catch(() => undefined);
  return ledgerFile(registry);
}
