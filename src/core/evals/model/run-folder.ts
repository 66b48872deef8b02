// One run of one case: what goes in, and what is stored of it in skill-creator's layout.
import { readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { isNeverServed } from "../../skills/files";
import { readBytes } from "../../system/disk";
import { paragraphs } from "../../system/text";
import { filesIn, MAX_FOLDER_BYTES } from "../files";
import { FINAL_ANSWER, storedName } from "../grading/workspace";
import { writeResult } from "../records/history";
import type { EvalCase } from "../suite/suite";

const MAX_LISTED_INPUTS = 200;
/** OpenCode installs packages of its own here whenever it starts. */
const CLIENT_STATE = ".opencode";

export interface Attempt {
  answer: string;
  /** The transcript's paragraphs, in Markdown. */
  steps: string[];
  /** One for each tool call. */
  toolNames: string[];
  turns: number;
  errors: number;
  created: { path: string; size: number }[];
  totalTokens?: number;
  elapsedMs: number;
}

/** The input files of a case, by their path in the scratch folder. */
export function inputsOf({ files }: EvalCase): Map<string, Buffer> {
  const found = files.flatMap(({ path, source = "" }) =>
    statSync(source).isDirectory()
      ? filesIn(source).map((file) => ({ path: posix.join(path, file.path), real: file.real }))
      : [{ path, real: realpathSync(source) }],
  );
  const served = found.filter(({ real }) => !isNeverServed(real));
  return new Map(served.map(({ path, real }) => [path, readBytes(real, MAX_FOLDER_BYTES)]));
}

export function listingOf(inputs: ReadonlyMap<string, Buffer>): string | false {
  return (
    inputs.size > 0 && `Files in the working folder:\n${[...inputs.keys()].slice(0, MAX_LISTED_INPUTS).join("\n")}`
  );
}

/** Copies what was made in `scratch` to the run's folder. An input that was not changed is no output. */
export function storeOutputs(scratch: string, inputs: ReadonlyMap<string, Buffer>, folder: string): Attempt["created"] {
  const outputs = join(folder, "outputs");
  rmSync(outputs, { recursive: true, force: true });
  return filesIn(scratch, (path) => path === CLIENT_STATE).flatMap(({ path: made, real }) => {
    const bytes = readFileSync(real);
    if (inputs.get(made)?.equals(bytes)) return [];
    const path = made.replace(/^outputs\//, "");
    writeResult(join(outputs, storedName(path)), bytes);
    return [{ path, size: bytes.length }];
  });
}

/** timing.json is written last, so a folder that has one is complete. */
export function storeAttempt(folder: string, { prompt }: EvalCase, attempt: Attempt, start: Date, end: Date): void {
  const { answer, toolNames: names, created } = attempt;
  const transcript = `${paragraphs([`## Eval Prompt\n\n${prompt}`, ...attempt.steps])}\n`;
  writeResult(join(folder, "outputs", FINAL_ANSWER), answer);
  writeResult(join(folder, "transcript.md"), transcript);
  writeResult(join(folder, "outputs", "metrics.json"), {
    tool_calls: Object.fromEntries(names.map((name) => [name, names.filter((other) => other === name).length])),
    total_tool_calls: names.length,
    total_steps: attempt.turns,
    files_created: created.map(({ path }) => path),
    errors_encountered: attempt.errors,
    output_chars: created.reduce((sum, { size }) => sum + size, answer.length),
    transcript_chars: transcript.length,
  });
  const durationMs = Math.max(1, Math.round(attempt.elapsedMs));
  writeResult(join(folder, "timing.json"), {
    total_tokens: attempt.totalTokens ?? 0,
    duration_ms: durationMs,
    total_duration_seconds: durationMs / 1000,
    executor_start: start.toISOString(),
    executor_end: end.toISOString(),
    executor_duration_seconds: durationMs / 1000,
  });
}
