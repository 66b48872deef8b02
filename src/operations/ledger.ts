import * as z from "zod";
import { recordAbandonedRuns } from "../core/ledger/append";
import { isValid, ledgerFile, type LedgerLine, readLedger, rewriteLedger } from "../core/ledger/file";
import { selectRuns } from "../core/ledger/query";
import { OUTCOMES, outcomeOf } from "../core/ledger/record";
import { repairLedger } from "../core/ledger/repair";
import { statisticsOf, timelineOf } from "../core/ledger/statistics";
import type { Project } from "../core/project";
import { requireConsent } from "../core/system/caller";
import { writeAtomically } from "../core/system/disk";
import { UserError } from "../core/system/errors";
import { realPath } from "../core/system/paths";
import { count } from "../core/system/text";
import type { Check } from "./check";
import { defineOperation } from "./operation";

const TIMELINE_BARS = 24;
const TIME = "A date or time in UTC such as 2026-03-01, inclusive, or an age such as 24h or 7d.";

export const historyInput = z.object({
  name: z.string().optional().describe("Only this tool. Takes * and ?."),
  skill: z.string().optional().describe("Only this skill. Takes * and ?."),
  status: z
    .enum(["fail", ...OUTCOMES])
    .optional()
    .describe('"fail" is every outcome but "ok".'),
  since: z.string().optional().describe(TIME),
  until: z.string().optional().describe(TIME),
  limit: z.int().positive().default(50).describe("The most records to return."),
});

/** Folders. Without it, every project's runs count. */
const projects = z.array(z.string()).optional();
const dryRun = z.boolean().default(false);

export const runHistory = defineOperation(historyInput.extend({ projects }), async (project, { limit, ...filter }) => {
  const lines = await currentLines(project);
  const runs = selectRuns(lines, filter, project.host.now());
  const entries = runs.slice(0, limit).map(({ record }) => ({ ...record, outcome: outcomeOf(record) }));
  return {
    count: entries.length,
    entries,
    /** Before the limit. */
    matched: runs.length,
    corrupt: lines.reduce((sum, line) => sum + (isValid(line) ? 0 : 1), 0),
  };
});

/** All that the Ledger tab shows, from one reading. `statistics` covers the whole ledger, and the rest the filter. */
export const ledgerOverview = defineOperation(
  historyInput.extend({ projects }),
  async (project, { limit, ...filter }) => {
    const file = ledgerFile(project.registry());
    const lines = await currentLines(project);
    const runs = selectRuns(lines, filter, project.host.now());
    return {
      file,
      entries: runs
        .slice(0, limit)
        .map(({ record, number }) => ({ ...record, outcome: outcomeOf(record), line: number })),
      matched: runs.length,
      timeline: timelineOf(runs, TIMELINE_BARS),
      statistics: statisticsOf(file, lines),
    };
  },
);

export const ledgerStatistics = defineOperation(z.object({ projects }), async (project, { projects }) => {
  const lines = await currentLines(project);
  const counted = lines.filter(({ record }) => !projects || !record || projects.includes(record.project ?? ""));
  return statisticsOf(ledgerFile(project.registry()), counted);
});

export const exportLedger = defineOperation(
  historyInput.omit({ limit: true }).extend({ projects, file: z.string(), dryRun }),
  async (project, { file, dryRun, ...filter }) => {
    const ledger = ledgerFile(project.registry());
    if (realPath(file) === realPath(ledger))
      throw new UserError("same-file", "That is the ledger itself. Name another file.");
    const lines = await (dryRun ? readLedger(ledger) : currentLines(project));
    const records = selectRuns(lines, filter, project.host.now()).map(({ record }) => record);
    if (!dryRun) await writeAtomically(file, `${JSON.stringify(records, null, 2)}\n`);
    return { saved: file, count: records.length, dry_run: dryRun };
  },
);

/** Asks where it can. With nobody to ask it goes ahead, as scripts written for parasite-skill expect. */
export const purgeLedger = defineOperation(z.object({ dryRun }), async (project, { dryRun }, caller) => {
  const file = ledgerFile(project.registry());
  if (caller.confirm && !dryRun) {
    const detail = "This erases the runs of every project, and cannot be undone.";
    await requireConsent(caller, { title: "Erase the whole ledger?", detail, action: "Erase" });
  }
  if (!dryRun) await recordAbandonedRuns(project.host, project.registry());
  let removed = 0;
  const dropAll = (lines: LedgerLine[]): string[] => {
    removed = lines.length;
    return [];
  };
  await rewriteLedger(file, dropAll, { dryRun });
  return { removed, dry_run: dryRun };
});

export const mendLedger = defineOperation(z.object({ dryRun }), async (project, { dryRun }) => ({
  ...(await repairLedger(ledgerFile(project.registry()), dryRun)),
  dry_run: dryRun,
}));

export const ledgerCheck: Check = async (project, caller) => {
  const { total, corrupt, corrupt_lines } = await ledgerStatistics(project, {}, caller);
  if (corrupt === 0) {
    return { ok: true, detail: total > 0 ? `${count(total, "record")}, all readable.` : "No run is recorded yet." };
  }
  return {
    ok: false,
    detail: `${count(corrupt, "line")} of the ledger cannot be read. The other records are intact.`,
    next: 'Run "skilldeck tools ledger --repair", which moves them to a file beside it.',
    items: corrupt_lines.map((line) => `tool-runs.jsonl:${line}`),
  };
};

async function currentLines(project: Project): Promise<LedgerLine[]> {
  const registry = project.registry();
  // A ledger that cannot be written can still be read, and the notes wait for the next time.
  await recordAbandonedRuns(project.host, registry).catch(() => undefined);
  return readLedger(ledgerFile(registry));
}
