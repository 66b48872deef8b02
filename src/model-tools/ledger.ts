import { basename } from "node:path";
import * as z from "zod";
import type { Project } from "../core/project/project";
import { UserError } from "../core/system/errors";
import { redact } from "../core/system/redact";
import { collectGarbage, gcStatus } from "../operations/ledger/gc";
import { historyInput, ledgerStatistics, runHistory } from "../operations/ledger/ledger";
import { defineTool } from "./tool";

const MAX_ENTRIES = 200;

export const historyTool = defineTool({
  name: "skill_tools_history",
  title: "Show Script Runs",
  description: "List this project's recorded script runs and refusals, newest first.",
  input: historyInput,
  readOnly: true,
  async run({ projects }, filter, caller) {
    const limit = Math.min(filter.limit, MAX_ENTRIES);
    const histories = await Promise.all(
      projects.map((project) => runHistory.run(project, { ...filter, limit, projects: [project.folder] }, caller)),
    );
    const entries = histories
      .flatMap(({ entries }, position) =>
        entries.map(({ id, v, digest, wanted_grants, ...entry }) => ({
          ...entry,
          args: clean(entry.args, projects[position]!),
          reason: entry.reason && clean(entry.reason, projects[position]!),
          project: basename(entry.project!),
        })),
      )
      .sort((left, right) => Date.parse(right.ts) - Date.parse(left.ts))
      .slice(0, limit);
    const matched = histories.reduce((sum, history) => sum + history.matched, 0);
    return JSON.stringify({ count: entries.length, entries, matched });
  },
});

export const gcTool = defineTool({
  name: "skill_tools_gc",
  title: "Preview a Clean-up",
  description:
    "Report the retention policy, or preview how many reports and ledger records some limits would remove. " +
    'It never removes anything: the user does that with "skilldeck tools gc".',
  input: z.object({
    status: z.boolean().optional().describe("Report the policy. This is also the answer when no limit is given."),
    age_days: z.number().nonnegative().optional().describe("Keep what is at most this many days old."),
    keep: z.int().nonnegative().optional().describe("Keep this many of the newest."),
    ledger_age_days: z.number().nonnegative().optional().describe("`age_days` for the ledger alone."),
    ledger_keep: z.int().nonnegative().optional().describe("`keep` for the ledger alone."),
    dry_run: z.boolean().optional().describe("Always true, whatever is given."),
  }),
  readOnly: true,
  async run({ first }, { status, age_days, keep, ledger_age_days, ledger_keep }, caller) {
    const note = 'Nothing was removed. Only the user can do that, with "skilldeck tools gc".';
    if (status || (age_days ?? keep ?? ledger_age_days ?? ledger_keep) === undefined) {
      const { ignored, ...report } = await gcStatus.run(first, {}, caller);
      return JSON.stringify({ ...report, dry_run: true, note });
    }
    const limits = { ageDays: age_days, keep, ledgerAgeDays: ledger_age_days, ledgerKeep: ledger_keep };
    const { removed, ...preview } = await collectGarbage.run(first, { ...limits, dryRun: true }, caller);
    // A report's name quotes a request, which may be another project's.
    return JSON.stringify({ ...preview, removed: { ...removed, agent_files: [] }, note });
  },
});

export const ledgerTool = defineTool({
  name: "skill_tools_ledger",
  title: "Summarise Script Runs",
  description: "Count this project's script runs by outcome, skill and tool, and report the ledger's integrity.",
  input: z.object({
    stats: z.boolean().optional().describe("Fail if the ledger has corrupt lines."),
    export: z.string().optional().describe("Refused: only the user can export the ledger."),
    purge: z.boolean().optional().describe("Refused: only the user can erase the ledger."),
  }),
  readOnly: true,
  async run({ first, projects }, input, caller) {
    if (input.purge || input.export !== undefined)
      throw new UserError("user-only", 'Only the user can export or erase the ledger, with "skilldeck tools ledger".');
    const statistics = await ledgerStatistics.run(first, { projects: projects.map(({ folder }) => folder) }, caller);
    return { text: JSON.stringify(statistics), isError: input.stats === true && statistics.corrupt > 0 };
  },
});

function clean(text: string, project: Project): string {
  return redact(text.replaceAll(project.folder, "."), project.privateValues());
}
