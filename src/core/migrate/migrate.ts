import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { baselineFile, baselineSchema } from "../audit/baseline";
import { attempt, type ConfigProblem, userConfigFile } from "../config/config";
import { named } from "../config/named";
import { setSchema } from "../config/set-schema";
import { customSetsFile } from "../config/sets";
import { appendLines, ledgerFile, scanLedger } from "../ledger/file";
import type { RunRecord } from "../ledger/record";
import type { Project } from "../project/project";
import { readTextIfPresent, sha256, withLock } from "../system/disk";
import { stateFolder } from "../system/host";
import { parseJsonFile } from "../system/json";
import { realPath, resolveTyped } from "../system/paths";
import { maskSecrets } from "../system/redact";
import { StoredFile } from "../system/stored";
import { count } from "../system/text";
import { editPolicyFile } from "../tools/policy-file";

const SETS_FILE = "sets.custom.json";
const MAX_JSON_BYTES = 16 * 1024 * 1024;

/** What was copied before, so that what the user has removed since does not come back. */
const recordSchema = z.object({ copied: z.array(z.string()).default([]) });

export interface Migration {
  sources: string[];
  ledger_entries: number;
  /** Lines of the old ledger that hold no record. */
  corrupt_lines: number;
  baseline_tools: number;
  sets: string[];
  /** Sets that were not copied, since the user has another of that name. */
  kept_sets: string[];
  /** Whether scripts now start in their skill's folder because of this. */
  cwd_set: boolean;
  /** Files that could not be read. The rest is copied all the same. */
  problems: ConfigProblem[];
}

/** The folders in which parasite-skill has left data: its default one, and any that a project's config names. */
export function findOldData(project: Project, from?: string): string[] {
  const { home, env } = project.host;
  const configured = project
    .config()
    .layers.flatMap(({ file, scope, settings: { registry } }) =>
      scope === "project" && registry ? resolveTyped(registry, dirname(file), home) : [],
    );
  const usual = [join(env.PARASITE_SKILL_HOME || home, ".agents", "skills", ".parasite-skill"), ...configured];
  const registry = realPath(project.registry());
  return [...new Set((from ? [from] : usual).map(realPath))].filter((folder) => {
    // In a folder that both programs use, only the sets need copying.
    const shared = folder === registry ? [] : [ledgerFile(folder), baselineFile(folder).path];
    return [...shared, join(folder, SETS_FILE), join(folder, "registry.json")].some((file) => existsSync(file));
  });
}

export function isPending({ ledger_entries, baseline_tools, sets, cwd_set }: Migration): boolean {
  return ledger_entries + baseline_tools + sets.length > 0 || cwd_set;
}

/** Only reads from `sources`. */
export async function migrate(project: Project, sources: string[], dryRun: boolean): Promise<Migration> {
  const record = new StoredFile(join(stateFolder(project.host), "migration.json"), 1, recordSchema);
  return change(record, dryRun || sources.length === 0, async (state) => {
    const copied = new Set(state.copied);
    const isNew = (key: string): boolean => !copied.has(key) && Boolean(copied.add(key));
    const migration: Migration = {
      sources,
      ledger_entries: 0,
      corrupt_lines: 0,
      baseline_tools: 0,
      sets: [],
      kept_sets: [],
      cwd_set: false,
      problems: [],
    };
    for (const source of sources) {
      for (const copy of [copyLedger, copyBaseline, copySets])
        await copy({ project, source, dryRun, isNew, migration });
    }
    const own = project.config().layers.find(({ scope }) => scope === "user");
    migration.cwd_set = sources.length > 0 && isNew("cwd") && !own?.settings.tools?.cwd;
    if (migration.cwd_set)
      await editPolicyFile(project, userConfigFile(project.host), () => [[["cwd"], "skill"]], dryRun);
    state.copied = [...copied];
    return migration;
  });
}

interface Step {
  project: Project;
  source: string;
  dryRun: boolean;
  /** True the first time that it meets a key, in any migration. */
  isNew(key: string): boolean;
  migration: Migration;
}

async function copyLedger({ project, source, dryRun, isNew, migration }: Step): Promise<void> {
  const file = ledgerFile(project.registry());
  const destination = sha256(file).slice(0, 8);
  const fresh = new Map<string, RunRecord>();
  migration.corrupt_lines += await scanKeyed(ledgerFile(source), (key, record) => {
    if (isNew(`${destination}/${key}`)) fresh.set(key, record);
  });
  if (fresh.size > 0) await scanKeyed(file, (key) => fresh.delete(key));
  const records = [...fresh.values()];
  migration.ledger_entries += records.length;
  if (dryRun || records.length === 0) return;
  // parasite-skill's own redaction lets many secrets through.
  const text = records.map((record) => `${JSON.stringify({ ...record, args: maskSecrets(record.args) })}\n`);
  await withLock(file, () => appendLines(file, text.join("")));
}

async function copyBaseline({ project, source, dryRun, isNew, migration }: Step): Promise<void> {
  const old = readOld(baselineFile(source).path, baselineSchema, migration);
  if (!old) return;
  const file = baselineFile(project.registry());
  const fresh = Object.entries(old.tools).filter(([name]) => isNew(`${sha256(file.path).slice(0, 8)}/${name}`));
  await change(file, dryRun || fresh.length === 0, (baseline) => {
    const missing = fresh.filter(([name]) => !Object.hasOwn(baseline.tools, name));
    baseline.tools = { ...baseline.tools, ...Object.fromEntries(missing) };
    baseline.generated_at ??= old.generated_at;
    migration.baseline_tools += missing.length;
  });
}

async function copySets({ project, source, dryRun, isNew, migration }: Step): Promise<void> {
  const old = readOld(join(source, SETS_FILE), named(setSchema), migration) ?? {};
  const fresh = Object.entries(old).filter(([name]) => isNew(`set/${name}`));
  await change(customSetsFile(project.host), dryRun || fresh.length === 0, ({ sets }) => {
    for (const [name, set] of fresh) {
      const isTaken = Object.hasOwn(sets, name);
      migration[isTaken ? "kept_sets" : "sets"].push(name);
      if (!isTaken) sets[name] = set;
    }
  });
}

function readOld<Schema extends z.ZodType>(
  file: string,
  schema: Schema,
  { problems }: Migration,
): z.output<Schema> | undefined {
  return attempt(file, problems, () => {
    const text = readTextIfPresent(file, MAX_JSON_BYTES);
    return text === undefined ? undefined : parseJsonFile(file, text, schema);
  });
}

async function change<Schema extends z.ZodObject, T>(
  file: StoredFile<Schema>,
  onlyInMemory: boolean,
  edit: (value: z.output<Schema>) => T | Promise<T>,
): Promise<T> {
  return onlyInMemory ? edit(file.read()) : file.update(edit);
}

/**
 * Visits each record with a key, and returns how many lines were corrupt. Two runs can be alike to the millisecond, so
 * a key also says which of its kind a record is.
 */
async function scanKeyed(ledger: string, visit: (key: string, record: RunRecord) => void): Promise<number> {
  const seen = new Map<string, number>();
  let corrupt = 0;
  await scanLedger(ledger, ({ record }) => {
    if (!record) return void corrupt++;
    const kind = sha256([record.ts, record.name, record.status, record.duration_ms].join()).slice(0, 16);
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    visit(`${kind}.${seen.get(kind)}`, record);
  });
  return corrupt;
}

export function describeMigration({ ledger_entries, baseline_tools, sets }: Migration): string {
  return `${count(ledger_entries, "ledger record")}, ${count(baseline_tools, "baseline entry", "baseline entries")} and ${count(sets.length, "set")}`;
}
