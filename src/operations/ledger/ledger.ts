import * as z from "zod";
import { currentLedger } from "../../core/ledger/append";
import { exportRuns, mayReplace } from "../../core/ledger/export";
import { isValid, ledgerFile, scanLedger } from "../../core/ledger/file";
import { matcherOf, NewestRuns, periodOf } from "../../core/ledger/query";
import { outcomeOf, OUTCOMES } from "../../core/ledger/record";
import { repairLedger } from "../../core/ledger/repair";
import { rewriteLedger } from "../../core/ledger/rewrite";
import { Tally } from "../../core/ledger/statistics";
import { type RunTimes, startOfDay, timelineOf } from "../../core/ledger/timeline";
import { refuseUnwritable } from "../../core/project/user-files";
import { requireConsent } from "../../core/system/caller";
import { UserError } from "../../core/system/errors";
import { realPath } from "../../core/system/paths";
import { dryRun, field } from "../fields";
import { defineOperation } from "../operation";

const TIME = "A date or time in UTC such as 2026-03-01, inclusive, or an age such as 24h or 7d.";

export const historyInput = z.object({
  name: filter("name", z.string(), "Only this tool. Takes * and ?."),
  skill: filter("skill", z.string(), "Only this skill. Takes * and ?."),
  status: filter(
    "status",
    z.enum(["fail", ...OUTCOMES]),
    'Only runs that ended this way. "fail" is every outcome but "ok" and "unknown".',
  ),
  since: filter("since", z.string(), `Only runs from then on. ${TIME}`),
  until: filter("until", z.string(), `Only runs up to then. ${TIME}`),
  limit: z.int().positive().default(50).describe("The most records to return."),
});

/** Folders. Without it, every project's runs count. */
const projects = z.array(z.string()).optional();

export const runHistory = defineOperation({
  name: "runHistory",
  description: "List recorded runs and refusals, newest first",
  input: historyInput.extend({ projects }),
  changes: false,
  async run(project, { limit, ...filter }) {
    const matches = matcherOf(filter, project.host.now());
    const runs = new NewestRuns(limit);
    let corrupt = 0;
    await scanLedger(await currentLedger(project), (line) => {
      if (!isValid(line)) corrupt++;
      if (matches(line)) runs.add(line);
    });
    const entries = runs.list().map(({ record }) => ({ ...record, outcome: outcomeOf(record) }));
    return {
      count: entries.length,
      entries,
      /** Before the limit. */
      matched: runs.count,
      corrupt,
    };
  },
});

/** All that the Ledger tab shows, from one reading. `statistics` covers the whole ledger, and the rest the filter. */
export const ledgerOverview = defineOperation({
  name: "ledgerOverview",
  description: "Read the ledger with its timeline and statistics",
  input: historyInput.extend({ projects, timeZone: z.string().default("UTC") }),
  changes: false,
  async run(project, { limit, timeZone, ...filter }) {
    const now = project.host.now();
    const matches = matcherOf(filter, now);
    const [runs, tally] = [new NewestRuns(limit), new Tally()];
    const times = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, [] as number[]])) as RunTimes;
    const file = await currentLedger(project);
    await scanLedger(file, (line) => {
      tally.add(line);
      if (!matches(line)) return;
      runs.add(line);
      times[outcomeOf(line.record)].push(line.time);
    });
    const listed = runs.list();
    const oldestDay = listed.length > 0 ? startOfDay(listed.at(-1)!.time, timeZone) : Infinity;
    const sinceOldestDay = Object.values(times).reduce(
      (sum, list) => sum + list.filter((time) => time >= oldestDay).length,
      0,
    );
    const period = filter.since ? { from: periodOf(filter.since, now).start, to: now.getTime() } : undefined;
    return {
      file,
      entries: listed.map(({ record, number }) => ({ ...record, outcome: outcomeOf(record), line: number })),
      matched: runs.count,
      /** How many runs the limit has cut from the day of the last entry. */
      cut_from_day: sinceOldestDay - listed.length,
      timeline: timelineOf(times, timeZone, period),
      statistics: tally.statisticsOf(file),
    };
  },
});

export const ledgerStatistics = defineOperation({
  name: "ledgerStatistics",
  description: "Summarise the ledger, and check that it is intact",
  input: z.object({ projects }),
  changes: false,
  async run(project, { projects }) {
    const [file, tally] = [await currentLedger(project), new Tally()];
    await scanLedger(file, (line) => {
      if (!projects || !line.record || projects.includes(line.record.project ?? "")) tally.add(line);
    });
    return tally.statisticsOf(file);
  },
});

export const exportLedger = defineOperation({
  name: "exportLedger",
  description: "Save the ledger's records to a file, newest first",
  input: historyInput.omit({ limit: true }).extend({
    projects,
    file: field(z.string(), "The file to write: CSV if its name ends in .csv, and otherwise JSON.", {
      flags: ["--export"],
      placeholder: "file",
      isPath: true,
    }),
    /** The user has agreed to replace whatever the file holds, as in a save dialog. */
    replace: z.boolean().default(false),
    dryRun,
  }),
  changes: true,
  async run(project, { file, replace, dryRun, ...filter }) {
    const ledger = ledgerFile(project.registry());
    if (realPath(file) === realPath(ledger))
      throw new UserError("same-file", "That is the ledger itself. Name another file.");
    refuseUnwritable(project, file);
    if (!replace && !(await mayReplace(file)))
      throw new UserError(
        "not-generated",
        `${file} is not an export of the ledger, so it was left alone. Name another file.`,
        2,
      );
    const matches = matcherOf(filter, project.host.now());
    let count = 0;
    if (dryRun) await scanLedger(ledger, (line) => matches(line) && count++);
    else count = await exportRuns(await currentLedger(project), matches, file);
    return { saved: file, count, dry_run: dryRun };
  },
});

/** Asks where it can. With nobody to ask it goes ahead, as scripts written for parasite-skill expect. */
export const purgeLedger = defineOperation({
  name: "purgeLedger",
  description: "Erase the whole ledger",
  input: z.object({ dryRun }),
  changes: true,
  async run(project, { dryRun }, caller) {
    if (caller.confirm && !dryRun) {
      const detail = "This erases the runs of every project, and cannot be undone.";
      await requireConsent(caller, { title: "Erase the whole ledger?", detail, action: "Erase" });
    }
    const file = dryRun ? ledgerFile(project.registry()) : await currentLedger(project);
    let removed = 0;
    const dropAll = (): string[] => {
      removed++;
      return [];
    };
    await rewriteLedger(file, dropAll, { dryRun });
    return { removed, dry_run: dryRun };
  },
});

export const mendLedger = defineOperation({
  name: "mendLedger",
  description: "Move the ledger's corrupt lines to a file beside it",
  input: z.object({ dryRun }),
  changes: true,
  run: async (project, { dryRun }) => ({
    ...(await repairLedger(ledgerFile(project.registry()), dryRun)),
    dry_run: dryRun,
  }),
});

function filter<Schema extends z.ZodType>(name: string, schema: Schema, description: string): z.ZodOptional<Schema> {
  return field(schema.optional(), description, { flags: [`--${name}`, `--history-${name}`] });
}
