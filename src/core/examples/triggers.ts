import { statSync } from "node:fs";
import { sep } from "node:path";
import * as z from "zod";
import { stampOf } from "../skills/folder-reader";
import { readTextIfPresent } from "../system/disk";
import { quietly } from "../system/errors";
import { parseJsonFile } from "../system/json";
import { isInside, realPath } from "../system/paths";
import { MAX_EXAMPLES, tidyExamples } from "./store";

export const TRIGGER_FILE_NAMES = ["triggers.json", "eval_set.json", "eval_queries.json", "trigger-eval.json", "trigger-evals.json", "trigger_eval.json", "trigger_evals.json"];

/** Marks what a scaffold leaves for its author to write. */
export const BLANK = "[FILL IN]";

const MAX_BYTES = 1024 * 1024;

export interface TriggerFile {
  path: string;
  stamp: string;
}

/** The file of trigger tests in a suite's folder. A folder that cannot be searched has none. */
export function triggerFileIn(folder: string): TriggerFile | undefined {
  for (const name of TRIGGER_FILE_NAMES) {
    const stats = quietly(() => statSync(folder + sep + name, { throwIfNoEntry: false }));
    if (stats) return { path: folder + sep + name, stamp: stampOf(stats) };
  }
  return undefined;
}

/**
 * The first should-trigger queries of a file that lies inside one of the `allowed` folders. A malformed file has none:
 * running the skill's tests reports it, and routing goes on without it.
 */
export function shouldTriggerQueries({ path }: TriggerFile, allowed: string[]): string[] {
  const wanted = z.object({ query: z.string(), should_trigger: z.literal(true) });
  try {
    if (!allowed.some((folder) => isInside(folder, realPath(path)))) return [];
    const entries = parseJsonFile(path, readTextIfPresent(path, MAX_BYTES) ?? "[]", z.array(z.unknown()));
    const queries = entries.flatMap((entry) => wanted.safeParse(entry).data?.query ?? []);
    return tidyExamples(queries.filter((query) => !query.includes(BLANK))).slice(0, MAX_EXAMPLES.triggers);
  } catch {
    return [];
  }
}
