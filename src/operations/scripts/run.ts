import * as z from "zod";
import { parseJsonArguments } from "../../core/gateway/arguments";
import { type Refusal, refusalOf } from "../../core/gateway/refusal";
import { previewRun, type RunPreview, type RunRequest, type RunResult, runTool } from "../../core/gateway/run";
import { clientStarting } from "../../core/hooks/calls";
import type { Project } from "../../core/project/project";
import type { Caller } from "../../core/system/caller";
import { callback, field, toggle } from "../fields";
import { defineOperation } from "../operation";

const options = z.object({
  args: field(
    z.union([z.string(), z.array(z.string())]).optional(),
    "The script's arguments. Quotes group words, and there is no shell.",
    { placeholder: "line" },
  ),
  jsonArgs: field(z.unknown().optional(), "Named arguments, for a tool with an argsSchema.", { placeholder: "json" }),
  timeoutMs: z.number().optional().describe("How long it may run, from 1,000 to 300,000."),
  env: z
    .object({ keys: z.array(z.string()), values: z.record(z.string(), z.string()) })
    .partial()
    .optional(),
  stdin: z.union([z.string(), z.object({ inherit: z.literal(true) })]).optional(),
  onOutput: callback<NonNullable<RunRequest["onOutput"]>>(),
});

const one = options.extend({
  name: field(z.string("Name a tool."), "The tool.", { argument: "<tool>", flags: ["--name"] }),
});

const several = options.extend({
  names: z.array(z.string()).min(1, "Name at least one tool.").describe("The tools, in place of the argument."),
  keepGoing: toggle("Go on after a failure.", "--continue"),
});

export const runToolAsPerson = defineOperation({
  name: "runToolAsPerson",
  description: "Run a skill's script, if the policy allows it",
  input: one,
  changes: true,
  run: (project, input, caller) => runTyped(project, { ...input, pickedBy: "person" }, caller),
});

export const dryRunTool = defineOperation({
  name: "dryRunTool",
  description: "Show what a run would start, and start nothing",
  input: one,
  changes: false,
  run: (project, input) => previewRun(project, { ...input, pickedBy: "person" }),
});

export const runBatch = defineOperation({
  name: "runBatch",
  description: "Run several tools in order, and stop at the first failure",
  input: several,
  changes: true,
  async run(project, input, caller) {
    const results: (RunResult | Refusal)[] = [];
    for (const request of requestsIn(input)) {
      results.push(await runTyped(project, request, caller).catch(refusalOf(request)));
      if (caller.signal?.aborted || (!results.at(-1)!.ok && !input.keepGoing)) break;
    }
    return { count: results.length, results };
  },
});

export const dryRunBatch = defineOperation({
  name: "dryRunBatch",
  description: "Show what a run of several tools would start",
  input: several,
  changes: false,
  async run(project, input) {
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
  },
});

/** A command without a terminal may have been typed by a connected client's agent. */
function runTyped(project: Project, request: RunRequest, caller: Caller): Promise<RunResult> {
  const client = caller.surface === "cli" && !caller.terminal ? clientStarting(project.host, request.name) : undefined;
  return runTool(project, { ...request, client }, caller);
}

/** JSON arguments that have a tool's name as a key are a map from tool to arguments. Any others are shared. */
function requestsIn({ names, keepGoing: _keepGoing, jsonArgs, ...shared }: z.output<typeof several>): RunRequest[] {
  const values = jsonArgs === undefined ? undefined : parseJsonArguments(jsonArgs);
  const byTool = new Map(Object.entries(values ?? {}));
  const isByTool = names.some((name) => byTool.has(name));
  return names.map((name) => ({ ...shared, name, jsonArgs: isByTool ? byTool.get(name) : values, pickedBy: "person" }));
}
