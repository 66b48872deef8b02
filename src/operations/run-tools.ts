import * as z from "zod";
import { parseJsonArguments } from "../core/gateway/arguments";
import { previewRun, type RunPreview, type RunRequest, type RunResult, runTool } from "../core/gateway/run";
import { UserError } from "../core/system/errors";
import { callback } from "./callback";
import { defineOperation } from "./operation";

// Everything here counts as a person's own pick, so no surface may offer it to a model.

const options = z.object({
  args: z.union([z.string(), z.array(z.string())]).optional(),
  jsonArgs: z.unknown().optional(),
  timeoutMs: z.number().optional(),
  env: z
    .object({ keys: z.array(z.string()), values: z.record(z.string(), z.string()) })
    .partial()
    .optional(),
  onOutput: callback<NonNullable<RunRequest["onOutput"]>>(),
});
const one = options.extend({ name: z.string() });
const several = options.extend({
  names: z.array(z.string()).min(1, "name at least one tool"),
  /** Go on after a failure. */
  keepGoing: z.boolean().default(false),
});

export interface Refusal {
  ok: false;
  name: string;
  code: string;
  /** The exit code that it has on the command line. */
  status: number;
  /** By policy. */
  blocked: boolean;
  stderr: string;
  duration_ms: 0;
}

export const runToolAsPerson = defineOperation(one, (project, input, caller) =>
  runTool(project, { ...input, pickedBy: "person" }, caller),
);

export const dryRunTool = defineOperation(one, (project, input) =>
  previewRun(project, { ...input, pickedBy: "person" }),
);

export const runBatch = defineOperation(several, async (project, input, caller) => {
  const results: (RunResult | Refusal)[] = [];
  for (const request of requestsIn(input)) {
    results.push(await runTool(project, request, caller).catch(refusalOf(request)));
    if (caller.signal?.aborted || (!results.at(-1)!.ok && !input.keepGoing)) break;
  }
  return { count: results.length, results };
});

export const dryRunBatch = defineOperation(several, async (project, input) => {
  const previews: ((RunPreview & { ok: true; timeout_ms: number }) | Refusal)[] = [];
  for (const request of requestsIn(input)) {
    const previewed = previewRun(project, request).then((preview) => ({
      ok: true as const,
      ...preview,
      timeout_ms: preview.timeoutMs,
    }));
    previews.push(await previewed.catch(refusalOf(request)));
  }
  return { count: previews.length, dry_run: true as const, previews };
});

/** JSON arguments that have a tool's name as a key are a map from tool to arguments. Any others are shared. */
function requestsIn({ names, keepGoing: _keepGoing, jsonArgs, ...shared }: z.output<typeof several>): RunRequest[] {
  const values = jsonArgs === undefined ? undefined : parseJsonArguments(jsonArgs);
  const byTool = new Map(Object.entries(values ?? {}));
  const isByTool = names.some((name) => byTool.has(name));
  return names.map((name) => ({ ...shared, name, jsonArgs: isByTool ? byTool.get(name) : values, pickedBy: "person" }));
}

function refusalOf({ name }: RunRequest): (error: unknown) => Refusal {
  return (error) => {
    if (!(error instanceof UserError)) throw error;
    const blocked = error.exitCode === 2 && !/^(?:unknown-tool|missing-interpreter)$/.test(error.code);
    return {
      ok: false,
      name,
      code: error.code,
      status: error.exitCode,
      blocked,
      stderr: error.message,
      duration_ms: 0,
    };
  };
}
