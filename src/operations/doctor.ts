import * as z from "zod";
import { messageOf } from "../core/system/errors";
import { auditCheck } from "./audit";
import type { Check, CheckResult } from "./check";
import { budgetCheck, clientsCheck, mcpCheck } from "./client-checks";
import { gcCheck } from "./gc";
import { ledgerCheck } from "./ledger";
import { configCheck, freshnessCheck, specCheck } from "./library-checks";
import { migrateCheck } from "./migrate";
import { defineOperation } from "./operation";
import { semanticCheck } from "./semantic";
import { stateCheck } from "./state-check";
import { toolsCheck } from "./tools";

const MAX_ITEMS = 10;

const CHECKS: Record<string, Check> = {
  freshness: freshnessCheck,
  spec: specCheck,
  config: configCheck,
  state: stateCheck,
  tools: toolsCheck,
  audit: auditCheck,
  gc: gcCheck,
  ledger: ledgerCheck,
  mcp: mcpCheck,
  clients: clientsCheck,
  budget: budgetCheck,
  semantic: semanticCheck,
  migrate: migrateCheck,
};

export interface DoctorCheck extends CheckResult {
  check: string;
  items: string[];
  /** How many more items there are. */
  more: number;
}

export const runDoctor = defineOperation(z.object({}), async (project, _input, caller) => {
  const checks: DoctorCheck[] = [];
  for (const [check, run] of Object.entries(CHECKS)) {
    caller.signal?.throwIfAborted();
    caller.progress?.({ message: `Checking ${check}` });
    const { items = [], ...result } = await run(project, caller).catch((error: unknown): CheckResult => ({
      ok: false,
      detail: messageOf(error),
      next: "Correct that, and run Doctor again.",
    }));
    checks.push({ check, ...result, items: items.slice(0, MAX_ITEMS), more: Math.max(0, items.length - MAX_ITEMS) });
  }
  const failed = checks.filter(({ ok }) => !ok).length;
  return { ok: failed === 0, failed, checks };
});
