import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { isValid, ledgerFile, readLedger } from "../core/ledger/file";
import type { Library } from "../core/library";
import type { Project } from "../core/project";
import { writeAtomically } from "../core/system/disk";
import { messageOf, UserError } from "../core/system/errors";
import { realPath } from "../core/system/paths";
import { redact } from "../core/system/redact";
import { compareText } from "../core/system/text";
import { ANY_TRANSCRIPT, filesUnder, findTranscripts } from "../core/usage/find";
import { addUp, recordedUsage, type Usage, usageFile } from "../core/usage/store";
import { readTranscript } from "../core/usage/transcript";
import { defineOperation } from "./operation";

const MAX_IMPORT_LENGTH = 2_000_000;
/** Text is redacted this far past the cut, so that the cut cannot leave half a secret unrecognised. */
const REDACTION_MARGIN = 20_000;

/** Lists the clients' transcripts, and those in `folders`. It opens none. */
export const discoverHistory = defineOperation(
  z.object({ folders: z.array(z.string()).default([]) }),
  async ({ host }, { folders }) => ({ candidates: await findTranscripts(host, folders) }),
);

/** Saves a redacted copy of a transcript, and records the uses in it. The original is untouched. */
export const importHistory = defineOperation(
  z.object({ file: z.string(), maxChars: z.int().positive().default(200_000), dryRun: z.boolean().default(false) }),
  async (project, { file, maxChars, dryRun }, { progress }) => {
    if (!existsSync(file)) throw new UserError("no-file", `There is no file ${file}. "history discover" lists some.`);
    const { text, usage = [] } = await readTranscript(file);
    const limit = Math.min(maxChars, MAX_IMPORT_LENGTH);
    const redacted = redactTranscript(project, text.slice(0, limit + REDACTION_MARGIN));
    const copy = redacted.slice(0, limit).replace(/[\ud800-\udbff]$/, "");
    const name = redact(basename(file), project.privateValues()).replace(/[^\w.-]/g, "-");
    const saved = `history/${project.host.now().getTime()}-${name.slice(0, 200)}.txt`;
    const uses = underOwnNames(usage, namesIn(await project.library({ progress })));
    if (!dryRun) {
      await writeAtomically(join(project.registry(), saved), copy, { mode: 0o600 });
      await record(project, new Map([[file, uses]]));
    }
    return {
      imported: !dryRun,
      saved,
      chars: copy.length,
      path: join(project.registry(), saved),
      usage: uses,
      dry_run: dryRun,
    };
  },
);

/** Counts each skill's uses in the files and folders given, or else in all of the clients' transcripts, and records them. */
export const traceUsage = defineOperation(
  z.object({ paths: z.array(z.string()).default([]), dryRun: z.boolean().default(false) }),
  async (project, { paths, dryRun }, caller) => {
    const files = await filesToTrace(project, paths);
    const library = await project.library({ progress: caller.progress });
    const names = namesIn(library);
    const byFile = new Map<string, Usage[]>();
    const mentions: Usage[] = [];
    const unreadable: { path: string; error: string }[] = [];
    for (const [done, path] of files.entries()) {
      caller.signal?.throwIfAborted();
      caller.progress?.({ message: "Reading transcripts", done, total: files.length });
      try {
        const { text, usage } = await readTranscript(path);
        if (usage) byFile.set(path, underOwnNames(usage, names));
        else if (paths.length > 0) mentions.push(...mentionsIn(text, library, statSync(path).mtime));
      } catch (error) {
        unreadable.push({ path, error: messageOf(error) });
      }
    }
    if (!dryRun) await record(project, byFile);
    const usage = [...addUp([...byFile.values(), mentions].flat()).values()]
      .filter(({ name }) => library.get(name))
      .sort((left, right) => right.uses - left.uses || compareText(left.name, right.name));
    const skills = usage.map(({ name, uses }) => [name, uses] as const);
    return { files, skills, usage, mentions: mentions.length > 0, unreadable, tools: await ledgerTotals(project) };
  },
);

/** What earlier traces and imports have recorded, by skill name. It reads no transcript. */
export const listUsage = defineOperation(z.object({}), ({ host }) => [...recordedUsage(host).values()]);

async function filesToTrace({ host }: Project, paths: string[]): Promise<string[]> {
  const files = paths.length > 0 ? [] : (await findTranscripts(host, [])).map(({ path }) => path);
  for (const path of paths) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats) files.push(...(stats.isDirectory() ? await filesUnder(path, ANY_TRANSCRIPT) : [path]));
  }
  if (files.length > 0) return [...new Set(files)];
  const where = paths.length > 0 ? `at ${paths.join(", ")}` : "where the clients keep them. Name a file or folder";
  throw new UserError("no-transcripts", `There are no transcripts ${where}.`);
}

/** A client may know a skill by its folder, or with its plugin's name in front. */
function namesIn({ skills }: Library): Map<string, string> {
  const aliases = skills.map(({ path, name }) => [basename(path), name] as const).reverse();
  return new Map([...aliases, ...skills.map(({ name }) => [name, name] as const)]);
}

/** A name that is not in this library stays, since it may be another project's skill. */
function underOwnNames(usage: Usage[], names: Map<string, string>): Usage[] {
  const own = (name: string): string => names.get(name) ?? names.get(name.slice(name.indexOf(":") + 1)) ?? name;
  return [...addUp(usage.map((used) => ({ ...used, name: own(used.name) }))).values()];
}

/** Plain text has no records, so there a skill counts wherever its whole name stands. */
function mentionsIn(text: string, library: Library, modified: Date): Usage[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+(?:[_-][\p{L}\p{N}]+){0,30}/gu) ?? [];
  const last = modified.toISOString();
  return [...addUp(words.filter((word) => library.get(word)).map((name) => ({ name, uses: 1, last }))).values()];
}

/** Inside JSON, an escaped line break would join a secret to the word before it and hide it. */
function redactTranscript(project: Project, text: string): string {
  const opened = text.replace(/\\(?:[nrt]|\\)/g, (escape) => (escape === "\\\\" ? escape : `\n${escape}\n`));
  return redact(opened, project.privateValues()).replace(/\n(\\[nrt])\n/g, "$1");
}

async function record({ host }: Project, byFile: Map<string, Usage[]>): Promise<void> {
  const used = [...byFile].filter(([, usage]) => usage.length > 0);
  if (used.length === 0) return;
  await usageFile(host).update(({ transcripts }) =>
    used.forEach(([file, usage]) => (transcripts[realPath(file)] = usage)),
  );
}

async function ledgerTotals(
  project: Project,
): Promise<{ distinct: number; runs: number; ok: number; by_tool: [string, number][] }> {
  const lines = (await readLedger(ledgerFile(project.registry()))).filter(isValid);
  const runs = lines.map((line) => line.record).filter(({ outcome }) => outcome !== "refused");
  const counts = new Map<string, number>();
  for (const { name } of runs) counts.set(name, (counts.get(name) ?? 0) + 1);
  const ok = runs.filter(({ status }) => status === 0).length;
  return {
    distinct: counts.size,
    runs: runs.length,
    ok,
    by_tool: [...counts].sort((left, right) => right[1] - left[1]),
  };
}
