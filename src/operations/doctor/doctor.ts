import * as z from "zod";
import { messageOf, UserError } from "../../core/system/errors";
import { count } from "../../core/system/text";
import { toggle } from "../fields";
import { defineOperation } from "../operation";
import type { Check, CheckResult, Finding } from "./check";
import { budgetCheck, clientsCheck, mcpCheck } from "./client-checks";
import { hooksCheck } from "./hook-checks";
import { configCheck, freshnessCheck, semanticCheck, specCheck } from "./library-checks";
import { lockCheck } from "./lock-check";
import { movedCheck } from "./moved-check";
import { auditCheck } from "./script-checks";
import { gcCheck, ledgerCheck, migrateCheck, stateCheck } from "./state-checks";
import { toolsCheck } from "./tools-check";

const MAX_FINDINGS = 10;

/** Programs rely on the ids, so a released one never changes. People are shown the titles. */
const CHECKS: [id: string, title: string, run: Check][] = [
  ["freshness", "Skill folders", freshnessCheck],
  ["spec", "Skill files", specCheck],
  ["config", "Configuration", configCheck],
  ["state", "Storage", stateCheck],
  ["tools", "Scripts", toolsCheck],
  ["audit", "Safety", auditCheck],
  ["gc", "Old records", gcCheck],
  ["ledger", "Ledger", ledgerCheck],
  ["mcp", "MCP server", mcpCheck],
  ["hooks", "Connections", hooksCheck],
  ["clients", "Clients", clientsCheck],
  ["budget", "Catalog size", budgetCheck],
  ["semantic", "Routing", semanticCheck],
  ["migrate", "Data to import", migrateCheck],
  ["moved", "Moved project", movedCheck],
  ["lock", "Lock file", lockCheck],
];

export interface DoctorCheck extends CheckResult {
  check: string;
  title: string;
  findings: Finding[];
  items: string[];
  /** How many more findings there are. */
  more: number;
}

export const runDoctor = defineOperation({
  name: "runDoctor",
  description: "Check everything, and say what to do about each failure",
  input: z.object({ all: toggle(`List every finding, and not only the first ${MAX_FINDINGS} of each check.`) }),
  changes: false,
  async run(project, { all }, caller) {
    const checks: DoctorCheck[] = [];
    for (const [check, title, run] of CHECKS) {
      caller.signal?.throwIfAborted();
      caller.progress?.({ message: `Checking: ${title}` });
      const { findings = [], items = [], ...result } = await run(project, caller).catch(failure);
      const shown = all ? items.length : Math.min(items.length, MAX_FINDINGS);
      const lists = { findings: findings.slice(0, shown), items: items.slice(0, shown) };
      checks.push({ check, title, ...result, ...lists, more: items.length - shown });
    }
    const failed = checks.filter(({ ok }) => !ok).length;
    return { ok: failed === 0, failed, summary: summaryOf(checks), checks };
  },
});

function summaryOf(checks: CheckResult[]): string {
  const failed = checks.filter(({ ok }) => !ok).length;
  const warnings = checks.filter(({ warning }) => warning).length;
  if (failed === 0) return `All checks passed${warnings > 0 ? `, with ${count(warnings, "warning")}` : ""}.`;
  return `${count(failed, "check")} failed${warnings > 0 ? `, and ${count(warnings, "has", "have")} a warning` : ""}.`;
}

function failure(error: unknown): CheckResult {
  return {
    ok: false,
    detail: messageOf(error),
    next: "Correct that, and run Doctor again.",
    next_steps: error instanceof UserError ? error.nextSteps : [],
  };
}
