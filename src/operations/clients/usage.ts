import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { periodOf } from "../../core/ledger/query";
import { writeAtomically } from "../../core/system/disk";
import { messageOf, UserError } from "../../core/system/errors";
import { redact } from "../../core/system/redact";
import { compareText } from "../../core/system/text";
import { readActivity } from "../../core/usage/activity";
import { findTranscripts } from "../../core/usage/find";
import { unusedCutoff, usageOfEach } from "../../core/usage/overview";
import { countsOf, usageCounts } from "../../core/usage/store";
import type { Usage } from "../../core/usage/tallies";
import {
  filesToTrace,
  ledgerTotals,
  mentionsIn,
  namesIn,
  record,
  REDACTION_MARGIN,
  redactTranscript,
  underOwnNames,
} from "../../core/usage/tracing";
import { readTranscript } from "../../core/usage/transcript";
import { dryRun, field, nameList, noInput, toggle } from "../fields";
import { defineOperation } from "../operation";

const MAX_IMPORT_LENGTH = 2_000_000;

export const discoverHistory = defineOperation({
  name: "discoverHistory",
  description: "List the clients' transcripts, newest first, without opening any",
  input: z.object({ folders: nameList("Look in these folders too.", { flags: ["--history-dirs"], isPath: true }) }),
  changes: false,
  run: async ({ host }, { folders }) => ({ candidates: await findTranscripts(host, folders) }),
});

export const importHistory = defineOperation({
  name: "importHistory",
  description: "Keep a redacted copy of a transcript, and count the skills that it used",
  input: z.object({
    file: field(z.string(), "The transcript.", { argument: "<file>", flags: ["--file"], isPath: true }),
    maxChars: z.int().positive().default(200_000).describe("Keep this many characters, up to 2,000,000."),
    dryRun,
  }),
  changes: true,
  async run(project, { file, maxChars, dryRun }, { progress }) {
    if (!existsSync(file)) throw new UserError("no-file", `There is no file ${file}.`).suggest("discoverHistory");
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
});

export const traceUsage = defineOperation({
  name: "traceUsage",
  description: "Count the usage of each skill, from hooks and from the clients' transcripts",
  input: z.object({
    /** Transcripts, or folders of them. The default is all that the clients have. */
    paths: z.array(z.string()).default([]),
    since: field(z.string().optional(), "Count only from this time on: 2026-03-01, or 7d for 7 days ago.", {
      placeholder: "time",
    }),
    unused: toggle("List the skills that were not loaded in that time, or else in the last 30 days."),
    dryRun,
  }),
  changes: true,
  async run(project, { paths, since: typedSince, unused, dryRun }, caller) {
    const { host } = project;
    const chosenSince = typedSince && new Date(periodOf(typedSince, host.now()).start).toISOString();
    const since = chosenSince || (unused ? unusedCutoff(host.now()) : "");
    const files = await filesToTrace(project, paths);
    const library = await project.library({ progress: caller.progress });
    const names = namesIn(library);
    const byFile = new Map<string, Usage[]>();
    const traced: Usage[][] = [];
    const mentions: Usage[] = [];
    const unreadable: { path: string; error: string }[] = [];
    for (const [done, path] of files.entries()) {
      caller.signal?.throwIfAborted();
      caller.progress?.({ message: "Reading transcripts", done, total: files.length });
      try {
        const { text, usage } = await readTranscript(path);
        if (usage) byFile.set(path, underOwnNames(usage, names));
        else if (paths.length > 0) mentions.push(...mentionsIn(text, library, statSync(path).mtime));
        traced.push((usage ?? []).flatMap((use) => underOwnNames([use], names)));
      } catch (error) {
        unreadable.push({ path, error: messageOf(error) });
      }
    }
    if (!dryRun) await record(project, byFile);
    // With files named, the answer is about those alone.
    const counts = countsOf(paths.length > 0 ? [] : readActivity(host), [...traced.flat(), ...mentions], since);
    const usage = [...counts.loads.values()]
      .filter(({ name }) => library.get(name))
      .sort((left, right) => right.uses - left.uses || compareText(left.name, right.name));
    const skills = usage.map(({ name, uses }) => [name, uses] as const);
    return {
      files,
      skills,
      usage,
      offered: [...counts.offers].filter(([name]) => library.get(name)).sort((left, right) => right[1] - left[1]),
      unused: library.available.map(({ name }) => name).filter((name) => !counts.loads.has(name)),
      since: since || null,
      counted_since: counts.countedSince ?? null,
      mentions: mentions.length > 0,
      unreadable,
      tools: await ledgerTotals(project),
    };
  },
});

export const usageOverview = defineOperation({
  name: "usageOverview",
  description: "Show how often each skill was offered and loaded, and which have gone unused for 30 days",
  input: noInput,
  changes: false,
  async run(project, _input, { progress }) {
    const counts = usageCounts(project.host);
    const skills = (await project.library({ progress })).skills.filter(({ shadowedBy }) => !shadowedBy);
    return { counted_since: counts.countedSince ?? null, skills: usageOfEach(skills, counts, project.host.now()) };
  },
});
