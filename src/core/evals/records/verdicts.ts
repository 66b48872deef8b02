import { basename, join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../system/disk";
import { type Host, stateFolder } from "../../system/host";
import { StoredFile } from "../../system/stored";
import { slug } from "../../system/text";

export const verdictSchema = z.enum(["PASS", "FAIL", "REGRESSION", "NOT MEASURED"]);
export type Verdict = z.output<typeof verdictSchema>;

/** The smallest thing that passes or fails: one query, or one expectation of one case. */
export const checkSchema = z.object({
  /** What it is known by in a baseline. */
  key: z.string(),
  kind: z.enum(["trigger", "det", "llm"]),
  text: z.string(),
  /** Null where it was not measured. */
  passed: z.boolean().nullable(),
  evidence: z.string(),
});

const standingSchema = z.object({
  verdict: verdictSchema,
  date: z.string(),
  /** Of SKILL.md when it was tested. */
  stamp: z.string(),
  /** The failures that no later run has cleared. */
  open: z.array(z.object({ key: z.string(), regression: z.boolean() })),
});

/** Where a skill stands after all its runs, whole or partial. */
export type Standing = z.output<typeof standingSchema>;

const schema = z.object({ skills: z.record(z.string(), standingSchema).default(() => ({})) });

export function evalsFolder(host: Host): string {
  return join(stateFolder(host), "evals");
}

export const BASELINE_FILE = "baseline.json";
export const SNAPSHOT_FOLDER = "skill-snapshot";

/** Where the runs of the skill at `realPath` are kept. It is named so that no client takes its snapshot for a skill. */
export function historyFolder(host: Host, realPath: string): string {
  return join(evalsFolder(host), `${slug(basename(realPath))}-${sha256(realPath).slice(0, 8)}-workspace`);
}

/** Every tested skill by its real path, in one small file, so that a list of skills costs one read. */
export function verdictsFile(host: Host): StoredFile<typeof schema> {
  return new StoredFile(join(evalsFolder(host), "verdicts.json"), 1, schema);
}
