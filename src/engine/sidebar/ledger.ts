import { basename, join } from "node:path";
import { CLIENTS } from "../../core/known-clients/all";
import { ledgerFile } from "../../core/ledger/file";
import type { RunFilter } from "../../core/ledger/query";
import type { RunRecord } from "../../core/ledger/record";
import { startOfDay } from "../../core/ledger/timeline";
import type { Project } from "../../core/project/project";
import { requireConsent } from "../../core/system/caller";
import { count } from "../../core/system/text";
import { skillNamedBy, toolsOf } from "../../core/tools/tool";
import { collectGarbage } from "../../operations/ledger/gc";
import {
  exportLedger,
  ledgerOverview,
  ledgerStatistics,
  mendLedger,
  purgeLedger,
} from "../../operations/ledger/ledger";
import type { LedgerFilter } from "../../protocol/ledger";
import { idOf } from "./ids";
import type { Handlers, Sidebar } from "./sidebar";
import { folderLabel } from "./subjects";

const MAX_LISTED_RUNS = 1000;
const AGES_IN_DAYS = [90, 30, 7];
/** These periods are whole days of the reader's calendar, today among them. */
const DAYS_IN_PERIOD: Partial<Record<LedgerFilter["period"], number>> = { "7d": 7, "30d": 30 };

const CALLERS = new Map<string, string>([
  ...CLIENTS.map(({ id, label }) => [id, label] as const),
  ...Object.entries({ cli: "CLI", mcp: "MCP" }),
]);

// Every project writes to the user's one ledger, unless a trusted config moves it; the first folder's then decides.
export const ledgerHandlers = {
  async ledger(sidebar, filter) {
    const { workspace, caller } = sidebar;
    sidebar.watcher.entry(ledgerFile(workspace.first.registry()));
    const input = { ...(await selectionOf(sidebar, filter)), limit: MAX_LISTED_RUNS, timeZone: filter.timeZone };
    const overview = await ledgerOverview.run(workspace.first, input, caller);
    const { file, entries, matched, timeline, statistics } = overview;
    const libraries = await Promise.all(workspace.projects.map((project) => project.library()));

    function auditSearchFor({ name, skill, project: folder }: RunRecord): string | undefined {
      const position = workspace.projects.findIndex((project) => project.folder === folder);
      const found = libraries[Math.max(0, position)]!.get(skill);
      if (found?.scope === "global") return name;
      if (!found || position === -1) return undefined;
      const label = folderLabel(workspace, workspace.projects[position]!);
      return label ? `${name} in:${label}` : name;
    }

    return {
      runs: entries.map((entry) => ({
        id: idOf(entry.id ?? entry.line),
        time: Date.parse(entry.ts),
        tool: entry.name,
        skill: entry.skill,
        outcome: entry.outcome,
        exitCode: entry.status ?? undefined,
        // Other programs write this file too, and their lines may lack a field.
        durationMs: Number(entry.duration_ms) || 0,
        args: entry.args,
        output: { stdout: Number(entry.stdout_chars) || 0, stderr: Number(entry.stderr_chars) || 0 },
        caller: entry.caller && (CALLERS.get(entry.caller) ?? entry.caller),
        inOwnShell: CLIENTS.some(({ id }) => id === entry.caller),
        pickedBy: entry.picked_by,
        project: entry.project && basename(String(entry.project)),
        sandbox: entry.sandbox,
        reason: entry.reason,
        auditSearch: auditSearchFor(entry),
        place: sidebar.places.at(file, entry.line),
      })),
      matched,
      cutFromDay: overview.cut_from_day,
      timeline: { barMs: timeline.bar_ms, bars: timeline.bars },
      readable: statistics.valid,
      unreadable: statistics.corrupt,
    };
  },

  async exportLedger(sidebar, filter) {
    const { workspace, editor, caller } = sidebar;
    const project = workspace.first;
    const file = await editor.askWhereToSave("Export Runs as .csv or .json", join(project.folder, "tool-runs.csv"));
    // The save dialog has already asked about replacing the file.
    const input = { ...(await selectionOf(sidebar, filter)), file, replace: true };
    const exported = await exportLedger.run(project, input, caller);
    editor.notify("info", `Exported ${count(exported.count, "run")}.`, { Open: () => editor.openFile(exported.saved) });
  },

  async cleanLedger(sidebar) {
    const { workspace, editor, caller } = sidebar;
    const ageDays = await editor.pickOne<number | undefined>("Clean Up the Ledger", "Which runs should go?", [
      ...AGES_IN_DAYS.map((days) => ({ label: `Older than ${days} days`, value: days })),
      { label: "All of them", value: undefined },
    ]);
    const project = workspace.first;
    await (ageDays ? removeOlder(sidebar, project, ageDays) : purgeLedger.run(project, {}, caller));
  },

  async repairLedger({ workspace, editor, caller }) {
    await mendLedger.run(workspace.first, {}, caller);
    editor.notify("info", "The unreadable lines were moved to a file beside the ledger.");
  },
} satisfies Partial<Handlers>;

async function removeOlder({ editor, caller }: Sidebar, project: Project, ageDays: number): Promise<void> {
  const { totals } = await collectGarbage.run(project, { ledgerAgeDays: ageDays, dryRun: true }, caller);
  if (totals.ledger_entries === 0) return void editor.notify("info", `No run is older than ${ageDays} days.`);
  const detail =
    "This covers every project, and cannot be undone. It also applies the limits in your config, and clears the saved copies of payloads and plans.";
  await requireConsent(caller, { title: `Erase ${count(totals.ledger_entries, "run")}?`, detail, action: "Erase" });
  await collectGarbage.run(project, { ledgerAgeDays: ageDays }, caller);
}

async function selectionOf(sidebar: Sidebar, filter: LedgerFilter): Promise<RunFilter> {
  const { text, folder, status, period, timeZone } = filter;
  const { workspace } = sidebar;
  const days = DAYS_IN_PERIOD[period];
  const firstDay = days && new Date(startOfDay(workspace.host.now().getTime(), timeZone, days - 1)).toISOString();
  const inFolder = workspace.projects.filter((project) => (folderLabel(workspace, project) ?? project.name) === folder);
  return {
    ...(await namedBy(sidebar, text.trim())),
    projects: folder ? inFolder.map((project) => project.folder) : undefined,
    status: status === "any" ? undefined : status,
    since: firstDay || (period === "all" ? undefined : period),
  };
}

/** The whole name of a skill or a tool means just that one, so "pdf" does not also select "pdf-tools". */
async function namedBy({ workspace, caller }: Sidebar, text: string): Promise<Pick<RunFilter, "name" | "skill">> {
  if (!text) return {};
  const lower = text.toLowerCase();
  for (const project of workspace.projects) {
    const library = await project.library();
    const skill = library.get(text) ?? library.get(lower);
    if (skill) return { skill: skill.name };
    const owner = skillNamedBy(library, lower);
    if (owner && toolsOf(owner, library).some(({ name }) => name === lower)) return { name: lower };
  }
  // The ledger also has the skills of other projects, and skills that have been removed.
  const { by_skill, by_tool } = await ledgerStatistics.run(workspace.first, {}, caller);
  const skill = Object.keys(by_skill).find((name) => name.toLowerCase() === lower);
  return skill ? { skill } : { name: Object.hasOwn(by_tool, lower) ? lower : `*${lower}*` };
}
