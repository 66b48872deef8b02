import { basename, join } from "node:path";
import * as vscode from "vscode";
import { ledgerFile } from "../../core/ledger/file";
import { OUTCOMES } from "../../core/ledger/record";
import type { Project } from "../../core/project";
import { requireConsent } from "../../core/system/caller";
import { count } from "../../core/system/text";
import { collectGarbage } from "../../operations/gc";
import { exportLedger, ledgerOverview, mendLedger, purgeLedger } from "../../operations/ledger";
import type { LedgerFilter } from "../../protocol/ledger";
import { openFile } from "../documents";
import { notify } from "../messages";
import { answered, pickOne } from "../prompts";
import type { Session } from "../session";
import { idOf } from "./ids";
import type { Handlers } from "./sidebar";

const MAX_LISTED_RUNS = 1000;
const AGES_IN_DAYS = [90, 30, 7];

// Every project writes to the user's one ledger, unless a trusted config moves it; the first folder's then decides.
export const ledgerHandlers = {
  async ledger(sidebar, filter) {
    const { workspace, caller } = sidebar.session;
    sidebar.watcher.entry(ledgerFile(workspace.first.registry()));
    const input = { ...selectionOf(filter), limit: MAX_LISTED_RUNS };
    const { file, entries, matched, timeline, statistics } = await ledgerOverview(workspace.first, input, caller);
    return {
      runs: entries.map((entry) => ({
        id: idOf(entry.id ?? entry.line),
        time: Date.parse(entry.ts),
        tool: entry.name,
        skill: entry.skill,
        // Other programs write this file too, and their lines may lack a field.
        outcome: OUTCOMES.includes(entry.outcome) ? entry.outcome : "failed",
        exitCode: entry.status ?? undefined,
        durationMs: Number(entry.duration_ms) || 0,
        args: entry.args,
        output: { stdout: Number(entry.stdout_chars) || 0, stderr: Number(entry.stderr_chars) || 0 },
        caller: entry.caller,
        pickedBy: entry.picked_by,
        project: entry.project && basename(entry.project),
        sandbox: entry.sandbox,
        reason: entry.reason,
        place: sidebar.places.at(file, entry.line),
      })),
      matched,
      timeline: { barMs: timeline.bar_ms, bars: timeline.bars },
      readable: statistics.valid,
      unreadable: statistics.corrupt,
    };
  },

  async exportLedger({ session }, filter) {
    const project = session.workspace.first;
    const defaultUri = vscode.Uri.file(join(project.folder, "tool-runs.json"));
    const target = answered(await vscode.window.showSaveDialog({ title: "Export Runs", defaultUri }));
    const exported = await exportLedger(project, { ...selectionOf(filter), file: target.fsPath }, session.caller);
    notify("info", `Exported ${count(exported.count, "run")}.`, { Open: () => openFile(exported.saved) });
  },

  async cleanLedger({ session }) {
    const ageDays = await pickOne<number | undefined>("Clean Up the Ledger", "Which runs should go?", [
      ...AGES_IN_DAYS.map((days) => ({ label: `Older than ${days} days`, value: days })),
      { label: "All of them", value: undefined },
    ]);
    const project = session.workspace.first;
    await (ageDays ? removeOlder(session, project, ageDays) : purgeLedger(project, {}, session.caller));
  },

  async repairLedger({ session }) {
    await mendLedger(session.workspace.first, {}, session.caller);
    notify("info", "The unreadable lines were moved to a file beside the ledger.");
  },
} satisfies Partial<Handlers>;

async function removeOlder({ caller }: Session, project: Project, ageDays: number): Promise<void> {
  const { totals } = await collectGarbage(project, { ledger: { ageDays }, dryRun: true }, caller);
  if (totals.ledger_entries === 0) return notify("info", `No run is older than ${ageDays} days.`);
  const detail = "This covers every project, applies the limits of your config's gc block too, and cannot be undone.";
  await requireConsent(caller, { title: `Erase ${count(totals.ledger_entries, "run")}?`, detail, action: "Erase" });
  await collectGarbage(project, { ledger: { ageDays } }, caller);
}

function selectionOf({ text, status, period }: LedgerFilter): Parameters<typeof ledgerOverview>[1] {
  return {
    name: text.trim() ? `*${text.trim().toLowerCase()}*` : undefined,
    status: status === "any" ? undefined : status,
    since: period === "all" ? undefined : period,
  };
}
