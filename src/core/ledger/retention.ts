import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Config, nearest } from "../config/config";
import type { GcSettings } from "../config/gc";
import type { Project } from "../project";
import { writeAtomically } from "../system/disk";
import { isValid, ledgerFile, type LedgerLine, rewriteLedger } from "./file";
import { DAY_MS, newestFirst } from "./query";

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

/** Removes the profiles' reports and the ledger records that are past either limit. Corrupt lines are left to repair. */
export async function sweep(project: Project, policy: GcSettings, { dryRun }: { dryRun: boolean }): Promise<Sweep> {
  const [registry, now] = [project.registry(), project.host.now().getTime()];
  const folder = join(registry, "agents");
  const reports = expired(reportsIn(folder), policy, now).map(({ name }) => name);
  if (!dryRun) for (const name of reports) rmSync(join(folder, name), { force: true });

  const limits = { ageDays: policy.ledger?.ageDays ?? policy.ageDays, keep: policy.ledger?.keep ?? policy.keep };
  let dropped = new Set<LedgerLine>();
  const prune = (lines: LedgerLine[]): string[] | undefined => {
    dropped = new Set(expired(newestFirst(lines.filter(isValid)), limits, now));
    return dropped.size > 0 ? lines.filter((line) => !dropped.has(line)).map(({ text }) => text) : undefined;
  };
  if (hasLimits(limits)) await rewriteLedger(ledgerFile(registry), prune, { dryRun });
  const bytes = [...dropped].reduce((sum, { text }) => sum + Buffer.byteLength(text) + 1, 0);
  return {
    removed: { agent_files: reports, ledger_entries: dropped.size, ledger_bytes: bytes },
    totals: { agent_files: reports.length, ledger_entries: dropped.size },
  };
}

export function scheduleOf(project: Project, { intervalDays }: GcSettings): Schedule {
  const last = lastSweep(markerFile(project));
  const next = last !== null && intervalDays ? last + intervalDays * DAY_MS : null;
  const throttled = next !== null && project.host.now().getTime() < next;
  return { last_sweep_ms: last, next_sweep_ms: next, throttled_now: throttled };
}

/** Sweeps if the policy says `auto` and its interval has passed. Returns what went, if anything did. */
export async function autoSweep(project: Project): Promise<Sweep["totals"] | undefined> {
  const config = project.config();
  const policy = retentionPolicy(config);
  // A file that cannot be read may hold the very limit that would have kept a record.
  if (config.problems.length > 0 || !policy.auto || !hasLimits(policy)) return undefined;
  if (scheduleOf(project, policy).throttled_now) return undefined;
  const { totals } = await sweep(project, policy, { dryRun: false });
  const marker = { version: 1, lastRunMs: project.host.now().getTime() };
  await writeAtomically(markerFile(project), `${JSON.stringify(marker)}\n`);
  return totals.agent_files + totals.ledger_entries > 0 ? totals : undefined;
}

/** `items` are newest first. */
function expired<Item extends { time: number }>(items: Item[], limits: Limits, now: number): Item[] {
  const { ageDays = Infinity, keep = Infinity } = limits;
  return items.filter(({ time }, index) => index >= keep || now - time > ageDays * DAY_MS);
}

function reportsIn(folder: string): { name: string; time: number }[] {
  return (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((name) => {
      const stats = /\.(?:md|json)$/.test(name) && statSync(join(folder, name), { throwIfNoEntry: false });
      return stats && stats.isFile() ? [{ name, time: stats.mtimeMs }] : [];
    })
    .sort((left, right) => right.time - left.time);
}

function markerFile(project: Project): string {
  return join(project.registry(), "auto-gc.last.json");
}

/** A marker that is missing or damaged only makes the next sweep come sooner. */
function lastSweep(file: string): number | null {
  try {
    return Number((JSON.parse(readFileSync(file, "utf8")) as { lastRunMs: unknown }).lastRunMs) || null;
  } catch {
    return null;
  }
}
