import { statSync } from "node:fs";
import { basename } from "node:path";
import { ledgerFile, scanLedger } from "../ledger/file";
import type { Library } from "../project/library";
import type { Project } from "../project/project";
import { UserError } from "../system/errors";
import { realPath } from "../system/paths";
import { redact } from "../system/redact";
import { readActivity } from "./activity";
import { ANY_TRANSCRIPT, filesUnder, findTranscripts } from "./find";
import { addUp, type Usage, usageFile } from "./tallies";

/** Text is redacted this far past the cut, so that the cut cannot leave half a secret unrecognised. */
export const REDACTION_MARGIN = 20_000;

export async function filesToTrace({ host }: Project, paths: string[]): Promise<string[]> {
  const files = paths.length > 0 ? [] : (await findTranscripts(host, [])).map(({ path }) => path);
  for (const path of paths) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats) files.push(...(stats.isDirectory() ? await filesUnder(path, ANY_TRANSCRIPT) : [path]));
  }
  // The hooks count without transcripts, so finding none is an error only if there is nothing else to report.
  if (files.length > 0 || (paths.length === 0 && readActivity(host).length > 0)) return [...new Set(files)];
  const where = paths.length > 0 ? `at ${paths.join(", ")}` : "where the clients keep them. Name a file or folder";
  throw new UserError("no-transcripts", `There are no transcripts ${where}.`);
}

/** A client may know a skill by its folder, or with its plugin's name in front. */
export function namesIn({ skills }: Library): Map<string, string> {
  const aliases = skills.map(({ path, name }) => [basename(path), name] as const).reverse();
  return new Map([...aliases, ...skills.map(({ name }) => [name, name] as const)]);
}

/** A name that is not in this library stays, since it may be another project's skill. */
export function ownName(name: string, names: Map<string, string>): string {
  return names.get(name) ?? names.get(name.slice(name.indexOf(":") + 1)) ?? name;
}

export function underOwnNames(usage: Usage[], names: Map<string, string>): Usage[] {
  return [...addUp(usage.map((used) => ({ ...used, name: ownName(used.name, names) }))).values()];
}

/** Plain text has no records, so there a skill counts wherever its whole name stands. */
export function mentionsIn(text: string, library: Library, modified: Date): Usage[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+(?:[_-][\p{L}\p{N}]+){0,30}/gu) ?? [];
  const last = modified.toISOString();
  return [...addUp(words.filter((word) => library.get(word)).map((name) => ({ name, uses: 1, last }))).values()];
}

/** Inside JSON, an escaped line break would join a secret to the word before it and hide it. */
export function redactTranscript(project: Project, text: string): string {
  const opened = text.replace(/\\(?:[nrt]|\\)/g, (escape) => (escape === "\\\\" ? escape : `\n${escape}\n`));
  return redact(opened, project.privateValues()).replace(/\n(\\[nrt])\n/g, "$1");
}

export async function record({ host }: Project, byFile: Map<string, Usage[]>): Promise<void> {
  const used = [...byFile].filter(([, usage]) => usage.length > 0);
  if (used.length === 0) return;
  await usageFile(host).update(({ transcripts }) =>
    used.forEach(([file, usage]) => (transcripts[realPath(file)] = usage)),
  );
}

export async function ledgerTotals(
  project: Project,
): Promise<{ distinct: number; runs: number; ok: number; by_tool: [string, number][] }> {
  const counts = new Map<string, number>();
  let [runs, ok] = [0, 0];
  await scanLedger(ledgerFile(project.registry()), ({ record }) => {
    if (!record || record.outcome === "refused") return;
    counts.set(record.name, (counts.get(record.name) ?? 0) + 1);
    runs++;
    if (record.status === 0) ok++;
  });
  return {
    distinct: counts.size,
    runs,
    ok,
    by_tool: [...counts].sort((left, right) => right[1] - left[1]),
  };
}
