import { describeTotals } from "../../core/ledger/retention";
import type { LedgerStatistics } from "../../core/ledger/statistics";
import { count, formatNumber } from "../../core/system/text";
import { collectGarbage, gcStatus, UNTRUSTED_POLICY } from "../../operations/ledger/gc";
import { exportLedger, ledgerStatistics, mendLedger, purgeLedger, runHistory } from "../../operations/ledger/ledger";
import type { ResultOf } from "../../operations/operation";
import { type Command, defineCommand } from "../command";
import { switchFlag, yes } from "../flags";

const REPAIR_HINT = 'Mend it with "skilldeck tools ledger --repair".';

export const commands = [
  defineCommand({
    name: "tools history",
    operation: runHistory,
    flags: { here: switchFlag("Only this project's runs.") },
    examples: ["tools history", "tools history --skill pdf --status fail --since 7d"],
    run: ({ project, input, flags, caller }) =>
      runHistory.run(project, { ...input, projects: flags.here ? [project.folder] : undefined }, caller),
    print(result, style) {
      const { entries, matched, corrupt } = result;
      const rows = entries.map(({ ts, name, outcome, status, duration_ms, caller = "", sandbox, reason, args }) => [
        ts.replace(/\.\d+Z$/, "Z"),
        name,
        (outcome === "ok" ? style.green : outcome === "unknown" ? style.dim : style.red)(
          outcome === "failed" ? `exit ${status}` : outcome,
        ),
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
  purging("tools history", "--clear"),
  defineCommand({
    name: "tools ledger",
    operation: ledgerStatistics,
    examples: ["tools ledger"],
    print: describeStatistics,
  }),
  defineCommand({
    name: "tools ledger",
    mode: "--stats",
    operation: ledgerStatistics,
    summary: "Summarise the ledger, and exit with 2 if a line is corrupt",
    examples: ["tools ledger --stats"],
    print: describeStatistics,
    exitCode: ({ corrupt }) => (corrupt > 0 ? 2 : 0),
  }),
  defineCommand({
    name: "tools ledger",
    mode: "--export",
    operation: exportLedger,
    examples: ["tools ledger --export runs.json", "tools ledger --export runs.csv --since 7d"],
    print: (result, style) =>
      `${result.dry_run ? "Would save" : "Saved"} ${count(result.count, "record")} to ${style.path(result.saved)}.`,
  }),
  defineCommand({
    name: "tools ledger",
    mode: "--repair",
    operation: mendLedger,
    examples: ["tools ledger --repair"],
    print({ saved, corrupt, recovered, dry_run }, style) {
      if (!saved) return "No line is corrupt.";
      const moved = `${count(corrupt, "corrupt line")} to ${style.path(saved)}`;
      return `${dry_run ? "Would move" : "Moved"} ${moved}, with ${count(recovered, "record")} recovered.`;
    },
  }),
  purging("tools ledger", "--purge"),
  defineCommand({
    name: "tools gc",
    operation: collectGarbage,
    examples: ["tools gc --age 90 --dry-run", "tools gc --ledger-keep 5000"],
    print: ({ removed, totals, saved_copies, dry_run }) => [
      `${dry_run ? "Would remove" : "Removed"} ${describeTotals(totals)}.`,
      ...removed.agent_files.map((name) => `  ${name}`),
      ...(saved_copies > 0
        ? [
            `${dry_run ? "Would clear" : "Cleared"} ${count(saved_copies, "saved payload or plan", "saved payloads and plans")}.`,
          ]
        : []),
    ],
  }),
  defineCommand({
    name: "tools gc",
    mode: "--status",
    operation: gcStatus,
    examples: ["tools gc --status"],
    print: describeStatus,
  }),
];

function purging(name: string, mode: string): Command {
  return defineCommand({
    name,
    mode,
    operation: purgeLedger,
    flags: { yes },
    examples: [`${name} ${mode} --dry-run`],
    print: ({ removed, dry_run }) => `${dry_run ? "Would erase" : "Erased"} ${count(removed, "record")}.`,
  });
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
