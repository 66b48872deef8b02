import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type Config, nearest } from "../config/config";
import type { GcSettings } from "../config/gc";
import type { Project } from "../project/project";
import { entriesOf, writeAtomically } from "../system/disk";
import { quietly } from "../system/errors";
import { count } from "../system/text";
import { doubtedJump } from "./clock";
import { isValid, ledgerFile, type LedgerLine, scanLedger } from "./file";
import { DAY_MS } from "./query";
import { rewriteLedger } from "./rewrite";

const markerSchema = z.object({
  lastRunMs: z.number().positive(),
  jump: z.object({ fromMs: z.number(), seenMs: z.number() }).optional(),
});

type Limits = Pick<GcSettings, "ageDays" | "keep">;

export interface Sweep {
  removed: { agent_files: string[]; ledger_entries: number; ledger_bytes: number };
  totals: { agent_files: number; ledger_entries: number };
}

export interface Schedule {
  last_sweep_ms: number | null;
  next_sweep_ms: number | null;
  throttled_now: boolean;
}

/** Each setting from the nearest trusted file that has it. The ledger is shared, so an untrusted file has no say. */
export function retentionPolicy({ layers }: Config, overrides: GcSettings = {}): GcSettings {
  const trusted = layers.filter((layer) => layer.trusted);
  const setting = <T>(pick: (gc: GcSettings) => T | undefined): T | undefined =>
    pick(overrides) ?? nearest(trusted, ({ gc }) => gc && pick(gc));
  return {
    ageDays: setting(({ ageDays }) => ageDays),
    keep: setting(({ keep }) => keep),
    ledger: { ageDays: setting(({ ledger }) => ledger?.ageDays), keep: setting(({ ledger }) => ledger?.keep) },
    auto: setting(({ auto }) => auto) ?? false,
    intervalDays: setting(({ intervalDays }) => intervalDays),
  };
}

export function hasLimits({ ageDays, keep, ledger }: GcSettings): boolean {
  return (ageDays ?? keep ?? ledger?.ageDays ?? ledger?.keep) !== undefined;
}

/** The project's files whose `gc` block waits for `trust`. */
export function ignoredPolicies({ layers }: Config): string[] {
  return layers.filter(({ trusted, settings }) => !trusted && settings.gc).map(({ file }) => file);
}

/**
 * Removes the profiles' reports and the ledger records that are past either limit at `now`. Corrupt lines are left to
 * repair.
 */
export async function sweep(
  project: Project,
  policy: GcSettings,
  { dryRun, now = project.host.now().getTime() }: { dryRun: boolean; now?: number },
): Promise<Sweep> {
  const registry = project.registry();
  const folder = join(registry, "agents");
  const reports = reportsIn(folder)
    .filter(({ time }, index) => index >= (policy.keep ?? Infinity) || time < oldestKept(policy, now))
    .map(({ name }) => name);
  if (!dryRun) for (const name of reports) rmSync(join(folder, name), { force: true });

  const limits = { ageDays: policy.ledger?.ageDays ?? policy.ageDays, keep: policy.ledger?.keep ?? policy.keep };
  const { entries, bytes } = await pruneLedger(ledgerFile(registry), limits, now, dryRun);
  return {
    removed: { agent_files: reports, ledger_entries: entries, ledger_bytes: bytes },
    totals: { agent_files: reports.length, ledger_entries: entries },
  };
}

export function scheduleOf(project: Project, { intervalDays }: GcSettings): Schedule {
  const last = readMarker(project)?.lastRunMs ?? null;
  const next = last !== null && intervalDays ? last + intervalDays * DAY_MS : null;
  const now = project.host.now().getTime();
  // A sweep that seems to lie in the future was made by a wrong clock, and must not hold up the next.
  return { last_sweep_ms: last, next_sweep_ms: next, throttled_now: next !== null && now >= last! && now < next };
}

/** Sweeps if the policy says `auto` and its interval has passed. Returns what went, if anything did. */
export async function autoSweep(project: Project): Promise<Sweep["totals"] | undefined> {
  const config = project.config();
  const policy = retentionPolicy(config);
  // A file that cannot be read may hold the very limit that would have kept a record.
  if (config.problems.length > 0 || !policy.auto || !hasLimits(policy)) return undefined;
  if (scheduleOf(project, policy).throttled_now) return undefined;
  const now = project.host.now().getTime();
  const last = readMarker(project);
  const moments = last && last.lastRunMs <= now ? [last.lastRunMs] : await timesIn(ledgerFile(project.registry()));
  const jump = doubtedJump(now, moments, policy.intervalDays ?? 0, last?.jump);
  const { totals } = await sweep(project, policy, { dryRun: false, now: jump?.fromMs ?? now });
  await writeAtomically(markerFile(project), `${JSON.stringify({ version: 1, lastRunMs: now, jump })}\n`);
  return totals.agent_files + totals.ledger_entries > 0 ? totals : undefined;
}

/** Reads the ledger once to find the time before which records go, and once more to remove them. */
async function pruneLedger(
  file: string,
  limits: Limits,
  now: number,
  dryRun: boolean,
): Promise<{ entries: number; bytes: number }> {
  const dropped = { entries: 0, bytes: 0 };
  const times = Float64Array.from(hasLimits(limits) ? await timesIn(file) : []).sort();
  const oldest = oldestKept(limits, now);
  const expired = Math.max(times.length - (limits.keep ?? Infinity), times.findLastIndex((time) => time < oldest) + 1);
  if (expired === 0) return dropped;
  const cutoff = times[expired - 1]!;
  // Of the records whose time is the cutoff itself, the earlier lines go.
  let ties = expired - times.indexOf(cutoff);
  const prune = (line: LedgerLine): string[] => {
    if (!isValid(line) || line.time > cutoff || (line.time === cutoff && ties-- <= 0)) return [line.text];
    dropped.entries++;
    dropped.bytes += Buffer.byteLength(line.text) + 1;
    return [];
  };
  await rewriteLedger(file, prune, { dryRun });
  return dropped;
}

async function timesIn(ledger: string): Promise<number[]> {
  const times: number[] = [];
  await scanLedger(ledger, (line) => isValid(line) && times.push(line.time));
  return times;
}

function oldestKept({ ageDays = Infinity }: Limits, now: number): number {
  return now - ageDays * DAY_MS;
}

/** Newest first. */
function reportsIn(folder: string): { name: string; time: number }[] {
  return entriesOf(folder)
    .flatMap(({ name }) => {
      const stats = /\.(?:md|json)$/.test(name) && statSync(join(folder, name), { throwIfNoEntry: false });
      return stats && stats.isFile() ? [{ name, time: stats.mtimeMs }] : [];
    })
    .sort((left, right) => right.time - left.time);
}

function markerFile(project: Project): string {
  return join(project.registry(), "auto-gc.last.json");
}

/** A marker that is missing or damaged only makes the next sweep come sooner. */
function readMarker(project: Project): z.output<typeof markerSchema> | undefined {
  return quietly(() => markerSchema.parse(JSON.parse(readFileSync(markerFile(project), "utf8"))));
}

export function describeTotals({ agent_files, ledger_entries }: Sweep["totals"]): string {
  return `${count(agent_files, "report file")} and ${count(ledger_entries, "ledger record")}`;
}
