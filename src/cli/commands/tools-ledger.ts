import type { RunFilter } from "../../core/ledger/query";
import type { LedgerStatistics } from "../../core/ledger/statistics";
import { UserError } from "../../core/system/errors";
import { resolveTyped } from "../../core/system/paths";
import { count, formatNumber } from "../../core/system/text";
import { collectGarbage, describeTotals, gcStatus, UNTRUSTED_POLICY } from "../../operations/gc";
import { exportLedger, ledgerStatistics, mendLedger, purgeLedger, runHistory } from "../../operations/ledger";
import type { ResultOf } from "../../operations/operation";
import { defineCommand } from "../command";
import { dryRun, number, text, toggle, usageError, yes } from "../flags";

const REPAIR_HINT = 'Mend it with "skilldeck tools ledger --repair".';

export const commands = [
  defineCommand({
    name: "tools history",
    summary: "List recorded runs and refusals, newest first",
    flags: {
      name: text("pattern", "only this tool", "--history-name"),
      skill: text("pattern", "only this skill", "--history-skill"),
      status: text("status", "ok, fail, or one of failed, timeout, interrupted and refused", "--history-status"),
      since: text("time", "from this UTC date or time, or an age such as 7d", "--history-since"),
      until: text("time", "up to and including this one", "--history-until"),
      here: toggle("only this project"),
      limit: number("n", "at most this many (default 50)"),
      clear: toggle("erase the whole ledger"),
      dryRun,
      yes,
    },
    examples: ["tools history", "tools history --skill pdf --status fail --since 7d"],
    async run({ project, flags, caller }) {
      const { name, skill, since, until, limit } = flags;
      const status = flags.status as RunFilter["status"];
      const filter = { name, skill, status, since, until, limit, projects: flags.here ? [project.folder] : undefined };
      if (!flags.clear) return runHistory(project, filter, caller);
      if (Object.values(filter).some((value) => value !== undefined))
        throw usageError('--clear erases everything, so it takes no filter. "tools gc" removes old records.');
      return purgeLedger(project, { dryRun: flags.dryRun }, caller);
    },
    print(result, style) {
      if ("removed" in result) return describePurge(result);
      const { entries, matched, corrupt } = result;
      const rows = entries.map(({ ts, name, outcome, status, duration_ms, caller = "", sandbox, reason, args }) => [
        ts.replace(/\.\d+Z$/, "Z"),
        name,
        (outcome === "ok" ? style.green : style.red)(outcome === "failed" ? `exit ${status}` : outcome),
        `${formatNumber(duration_ms ?? 0)} ms`,
        caller + (sandbox ? (sandbox === "none" ? ", not sandboxed" : ", sandboxed") : ""),
        [args, reason && style.dim(reason)].filter(Boolean).join("  "),
      ]);
      return [
        rows.length > 0
          ? style.table(["TIME", "TOOL", "RESULT", "TOOK", "CALLER", "ARGUMENTS"], rows)
          : "No recorded run matches.",
        matched > rows.length
          ? style.dim(`The newest ${rows.length} of ${formatNumber(matched)}. --limit shows more.`)
          : [],
        corrupt > 0 ? style.yellow(`The ledger has ${count(corrupt, "corrupt line")}. ${REPAIR_HINT}`) : [],
      ].flat();
    },
  }),
  defineCommand({
    name: "tools ledger",
    summary: "Summarise, check, export, repair or erase the ledger",
    flags: {
      stats: toggle("exit with 2 if a line is corrupt"),
      export: text("file", "save every record as a JSON array, newest first"),
      repair: toggle("move corrupt lines to a file beside the ledger"),
      purge: toggle("erase every record"),
      dryRun,
      yes,
    },
    examples: ["tools ledger --stats", "tools ledger --export runs.json"],
    async run({ project, flags, caller, cwd }) {
      const { stats, export: typed, repair, purge, dryRun } = flags;
      if ([stats, typed, repair, purge].filter((mode) => mode !== undefined).length > 1)
        throw new UserError("usage", "Give only one of --stats, --export, --repair and --purge.");
      if (typed !== undefined)
        return exportLedger(project, { file: resolveTyped(typed, cwd, project.host.home), dryRun }, caller);
      if (repair) return mendLedger(project, { dryRun }, caller);
      return purge ? purgeLedger(project, { dryRun }, caller) : ledgerStatistics(project, {}, caller);
    },
    print(result, style) {
      if ("exists" in result) return describeStatistics(result);
      if ("removed" in result) return describePurge(result);
      if ("count" in result)
        return `${result.dry_run ? "Would save" : "Saved"} ${count(result.count, "record")} to ${style.path(result.saved)}.`;
      if (!result.saved) return "No line is corrupt.";
      const moved = `${count(result.corrupt, "corrupt line")} to ${style.path(result.saved)}`;
      return `${result.dry_run ? "Would move" : "Moved"} ${moved}, with ${count(result.recovered, "record")} recovered.`;
    },
    exitCode: (result, { flags }) => (flags.stats && "exists" in result && result.corrupt > 0 ? 2 : 0),
  }),
  defineCommand({
    name: "tools gc",
    summary: "Remove old ledger records and profile reports",
    flags: {
      age: number("days", "remove what is older"),
      keep: number("n", "keep only this many of the newest"),
      ledgerAge: number("days", "--age for the ledger alone"),
      ledgerKeep: number("n", "--keep for the ledger alone"),
      status: toggle("only report the policy, and what is past it"),
      dryRun,
    },
    examples: ["tools gc --age 90 --dry-run", "tools gc --ledger-keep 5000", "tools gc --status"],
    async run({ project, flags, caller }) {
      if (flags.status) return gcStatus(project, {}, caller);
      const ledger = { ageDays: flags.ledgerAge, keep: flags.ledgerKeep };
      return collectGarbage(project, { ageDays: flags.age, keep: flags.keep, ledger, dryRun: flags.dryRun }, caller);
    },
    print(result) {
      if ("policy" in result) return describeStatus(result);
      const files = result.removed.agent_files.map((name) => `  ${name}`);
      return [`${result.dry_run ? "Would remove" : "Removed"} ${describeTotals(result.totals)}.`, ...files];
    },
  }),
];

function describePurge({ removed, dry_run }: ResultOf<typeof purgeLedger>): string {
  return `${dry_run ? "Would erase" : "Erased"} ${count(removed, "record")}.`;
}

function describeStatistics(statistics: LedgerStatistics): string[] {
  const { total, valid, corrupt, corrupt_lines, out_of_order, avg_duration_ms } = statistics;
  if (total === 0) return ["No run is recorded yet."];
  const top = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .slice(0, 5)
      .map(([name, runs]) => `${name} ${formatNumber(runs)}`)
      .join(", ");
  const damage = `${count(corrupt, "corrupt line")} (${corrupt_lines.slice(0, 10).join(", ")}). ${REPAIR_HINT}`;
  return [
    `Records    ${formatNumber(valid)} in ${count(statistics.bytes, "byte")}, ${timeOf(statistics.first_ts)} to ${timeOf(statistics.last_ts)}`,
    `Outcomes   ${top(statistics.by_outcome)}${avg_duration_ms === null ? "" : `; ${formatNumber(avg_duration_ms)} ms on average`}`,
    `Skills     ${top(statistics.by_skill)}`,
    `Tools      ${top(statistics.by_tool)}`,
    `Integrity  ${corrupt > 0 ? damage : "Every line is readable."}${out_of_order > 0 ? ` ${formatNumber(out_of_order)} out of order.` : ""}`,
  ];
}

function describeStatus({ policy, last_sweep_ms, next_sweep_ms, stale, ignored }: ResultOf<typeof gcStatus>): string[] {
  const untrusted = ignored.length > 0 ? [UNTRUSTED_POLICY] : [];
  if (!policy) return ["No limit is set, so every record is kept.", ...untrusted];
  const limits = (ageDays: number | undefined, keep: number | undefined): string =>
    [ageDays === undefined ? [] : count(ageDays, "day"), keep === undefined ? [] : `the newest ${formatNumber(keep)}`]
      .flat()
      .join(", ") || "all";
  const next = next_sweep_ms === null ? "" : `, next from ${timeOf(next_sweep_ms)}`;
  return [
    `Reports kept    ${limits(policy.ageDays, policy.keep)}`,
    `Records kept    ${limits(policy.ledger?.ageDays ?? policy.ageDays, policy.ledger?.keep ?? policy.keep)}`,
    `Automatic       ${policy.auto ? `on, last ${timeOf(last_sweep_ms)}${next}` : "off"}`,
    `Past the limit  ${describeTotals(stale)}`,
    ...untrusted,
  ];
}

function timeOf(epochMs: number | null): string {
  return epochMs === null ? "never" : new Date(epochMs).toISOString().replace(/\.\d+Z$/, "Z");
}
