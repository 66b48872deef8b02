import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { entriesOf, readTextIfPresent } from "../../system/disk";
import { UserError } from "../../system/errors";
import { parseJsonFile } from "../../system/json";
import { compareText, decodeText } from "../../system/text";
import { filesIn, type FoundFile } from "../files";
import type { Output } from "../suite/expectations";
import { caseSchema } from "../suite/schemas";
import {
  type EvalCase,
  expectationTexts,
  failure,
  MAX_SUITE_BYTES,
  parseExpectations,
  type Suite,
} from "../suite/suite";

export const FINAL_ANSWER = "final-answer.md";

/** In `outputs/`, these describe the run and are not its work. */
const RECORDS = ["metrics.json", "transcript.md", "user_notes.md"];
const RESERVED = [...RECORDS, FINAL_ANSWER];

const amount = z.number().catch(0);
const metadataSchema = caseSchema.pick({ expectations: true, assertions: true }).extend({
  eval_id: z.union([z.int(), z.string()]).nullish(),
  eval_name: z.string().nullish(),
  prompt: z.string().default(""),
});
const metricsSchema = z.looseObject({
  tool_calls: z.record(z.string(), z.number()).optional(),
  total_tool_calls: amount,
  errors_encountered: amount,
});
const timingSchema = z.object({ total_tokens: amount, total_duration_seconds: amount, duration_ms: amount });
const verdicts = z.array(
  z.object({ text: z.string(), passed: z.boolean().nullable(), evidence: z.string().catch("") }),
);
const gradingSchema = z.looseObject({
  expectations: verdicts.optional(),
  assertion_results: verdicts.optional(),
  not_measured: verdicts.optional(),
  graded_by: z.string().optional(),
  eval_feedback: z
    .object({ suggestions: z.array(z.object({ reason: z.string() })) })
    .optional()
    .catch(undefined),
});

/** One `eval-*` folder of an iteration. */
export interface StoredCase {
  evalId: number | string;
  name: string;
  prompt: string;
  assertions: string[];
  metadataFile: string;
  runs: { configuration: string; number: number; folder: string }[];
}

/** The name under which a file that a run made is stored, so that it replaces none of our own. */
export function storedName(path: string): string {
  return RESERVED.includes(path) ? `produced-${path}` : path;
}

export function iterationsIn(workspace: string): number[] {
  const numbers = foldersIn(workspace).flatMap((name) => /^iteration-(\d+)$/.exec(name)?.[1] ?? []);
  return numbers.map(Number).sort((left, right) => left - right);
}

/** `folder` if it is an iteration, or else the newest one in it. */
export function findIteration(folder: string): string {
  const number = iterationsIn(folder).at(-1);
  const dated = foldersIn(folder).findLast((name) => /^evals-[\d-]{10}$/.test(name));
  if (number !== undefined) return findIteration(join(folder, `iteration-${number}`));
  if (dated) return findIteration(join(folder, dated));
  if (readIteration(folder).length > 0) return folder;
  const layout = "iteration-<N>/eval-<id>/with_skill/[run-<K>/]outputs/";
  throw new UserError("no-outputs", `${folder} has no outputs to grade. They belong in ${layout}.`, 2);
}

/** The cases that have outputs, with or without the `run-<K>` level. */
export function readIteration(iteration: string): StoredCase[] {
  const parent = existsSync(join(iteration, "runs")) ? join(iteration, "runs") : iteration;
  return foldersIn(parent).flatMap((name) => {
    const folder = join(parent, name);
    const runs = foldersIn(folder).flatMap((configuration) => {
      const numbered = foldersIn(join(folder, configuration)).filter((child) => /^run-\d+$/.test(child));
      return (numbered.length > 0 ? numbered : [""])
        .map((run) => ({ configuration, number: Number(run.slice(4) || 1), folder: join(folder, configuration, run) }))
        .filter((run) => existsSync(join(run.folder, "outputs")));
    });
    if (runs.length === 0) return [];
    const metadataFile = join(folder, "eval_metadata.json");
    const metadata = readRecord(metadataFile, metadataSchema);
    const numbered = /^eval-(\d+)/.exec(name)?.[1];
    const evalId = metadata.eval_id ?? (numbered ? Number(numbered) : name.replace(/^eval-/, ""));
    const { prompt } = metadata;
    return [
      { evalId, name: metadata.eval_name ?? name, prompt, assertions: expectationTexts(metadata), metadataFile, runs },
    ];
  });
}

/** The suite's case with this prompt or id. Where that has no expectations, or there is none, the workspace's own. */
export function caseFor(
  { evalId, prompt, assertions, metadataFile: file }: StoredCase,
  suite: Suite | undefined,
): EvalCase {
  const matches = (test: EvalCase): number => 2 * Number(test.prompt === prompt) + Number(test.id === `case-${evalId}`);
  const [known] = (suite?.cases ?? []).filter(matches).sort((left, right) => matches(right) - matches(left));
  if (known?.expectations.length) return known;
  const expectations = parseExpectations(assertions, failure(file, 1, `case ${evalId}`));
  if (known) return { ...known, expectations };
  const plain = { type: "quality" as const, unfilled: false, expectedOutput: "", files: [] };
  return { id: `case-${evalId}`, evalId, file, line: 1, prompt, expectations, ...plain };
}

/** A run's work: the final answer first, under the names that the run gave its files. */
export function outputFiles(runFolder: string): FoundFile[] {
  const files = filesIn(join(runFolder, "outputs"), (path) => RECORDS.includes(path));
  return files
    .sort((left, right) => Number(right.path === FINAL_ANSWER) - Number(left.path === FINAL_ANSWER))
    .map((file) => ({ ...file, path: RESERVED.find((name) => storedName(name) === file.path) ?? file.path }));
}

/** Undefined for a binary file. */
export function textOfFile({ real }: FoundFile): string | undefined {
  const text = decodeText(readFileSync(real));
  return text.includes("\0") ? undefined : text.normalize("NFC");
}

export function readOutput(runFolder: string): Output {
  const files = outputFiles(runFolder);
  const texts = files.flatMap((file) => {
    const text = textOfFile(file);
    return text === undefined ? [] : [{ path: file.path, text }];
  });
  const calls = readMetrics(runFolder).tool_calls;
  return { texts, files: files.map(({ path }) => path), toolCalls: calls && new Map(Object.entries(calls)) };
}

export function readMetrics(runFolder: string): z.output<typeof metricsSchema> {
  return readRecord(join(runFolder, "outputs", "metrics.json"), metricsSchema);
}

export function readTiming(runFolder: string): { seconds: number; tokens: number } {
  const timing = readRecord(join(runFolder, "timing.json"), timingSchema);
  return { seconds: timing.total_duration_seconds || timing.duration_ms / 1000, tokens: timing.total_tokens };
}

export function readGrading(
  runFolder: string,
): z.output<typeof gradingSchema> & { verdicts: z.output<typeof verdicts> } {
  const grading = readRecord(join(runFolder, "grading.json"), gradingSchema);
  const listed = grading.expectations ?? grading.assertion_results ?? [];
  return { ...grading, verdicts: [...listed, ...(grading.not_measured ?? [])] };
}

/** A missing file reads as the schema's defaults. */
function readRecord<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> {
  return parseJsonFile(file, readTextIfPresent(file, MAX_SUITE_BYTES) ?? "{}", schema);
}

/** In the order of a person, who puts eval-2 before eval-10. */
function foldersIn(folder: string): string[] {
  const padded = (name: string): string => name.replace(/\d+/g, (digits) => digits.padStart(9, "0"));
  const names = entriesOf(folder).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
  return names.sort((left, right) => compareText(padded(left), padded(right)));
}
