import * as z from "zod";
import { messageOf } from "../core/system/errors";
import type { Check, CheckResult } from "./check";
import { configCheck, freshnessCheck, specCheck } from "./library-checks";
import { defineOperation } from "./operation";

const MAX_ITEMS = 10;

const CHECKS: Record<string, Check> = { freshness: freshnessCheck, spec: specCheck, config: configCheck };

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
