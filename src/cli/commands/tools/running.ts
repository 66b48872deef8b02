import { joinArguments, splitArguments } from "../../../core/gateway/arguments";
import type { RunResult } from "../../../core/gateway/run";
import { UserError } from "../../../core/system/errors";
import { formatNumber } from "../../../core/system/text";
import { dryRunBatch, dryRunTool, type Refusal, runBatch, runToolAsPerson } from "../../../operations/run-tools";
import { defineCommand, type Invocation } from "../../command";
import { dryRun, list, number, repeated, splitList, text, toggle, usageError } from "../../flags";

const runFlags = {
  args: text("line", "the script's arguments; quotes group words, and there is no shell"),
  jsonArgs: text("json", "named arguments, for a tool with an argsSchema"),
  timeoutMs: number("ms", "how long it may run, from 1000 to 300000"),
  toolEnv: repeated("K=V,K=V", "set these variables for the script"),
  envFilter: list("a,b", "pass these variables, in place of those in tools.env"),
  dryRun,
};
const singleFlags = { ...runFlags, name: text("tool", "the tool, in place of the first argument") };

type Options = Omit<Parameters<typeof runToolAsPerson>[1], "name">;

export const runCommands = [
  defineCommand({
    name: "tools run",
    arguments: "<tool> [-- argument...]",
    summary: "Run a skill's script, if policy allows it",
    flags: singleFlags,
    examples: ["tools run csv-summary__summarize -- sales.csv"],
    async run(invocation) {
      const run = invocation.flags.dryRun ? dryRunTool : runToolAsPerson;
      return run(invocation.project, singleRequest(invocation), invocation.caller);
    },
    print: (result, _style, { write }) =>
      "argv" in result ? JSON.stringify(result, null, 2) : report([result], write),
    exitCode: (result) => ("argv" in result || result.ok ? 0 : 1),
  }),
  defineCommand({
    name: "tools dry-run",
    arguments: "<tool> [-- argument...]",
    summary: "Show what a run would start, and start nothing",
    flags: singleFlags,
    examples: ["tools dry-run csv-summary__summarize -- sales.csv"],
    run: (invocation) => dryRunTool(invocation.project, singleRequest(invocation), invocation.caller),
  }),
  defineCommand({
    name: "tools run-batch",
    arguments: "<a,b,c> [-- argument...]",
    summary: "Run several tools in order, and stop at the first failure",
    flags: {
      ...runFlags,
      names: list("a,b,c", "the tools, in place of the argument"),
      continue: toggle("go on after a failure"),
    },
    examples: ["tools run-batch csv-summary__summarize --args sales.csv --dry-run"],
    async run(invocation) {
      const { project, words, passed, flags, caller } = invocation;
      const names = flags.names ?? splitList(words.slice(0, words.length - passed.length).join(","));
      const input = { ...optionsOf(invocation, passed), names, keepGoing: flags.continue };
      return (flags.dryRun ? dryRunBatch : runBatch)(project, input, caller);
    },
    print(result, _style, { write }) {
      if ("results" in result) return report(result.results, write);
      return result.previews.map((preview) =>
        preview.ok ? `Would run ${preview.name}: ${preview.command} ${joinArguments(preview.argv)}` : preview.stderr,
      );
    },
    exitCode(result) {
      if ("results" in result)
        return Math.max(...result.results.map((run) => ("code" in run ? run.status : Number(!run.ok))));
      return Math.max(...result.previews.map((preview) => (preview.ok ? 0 : preview.status === 3 ? 3 : 1)));
    },
  }),
];

function singleRequest(invocation: Invocation<typeof singleFlags>): Options & { name: string } {
  const { words, flags } = invocation;
  const [name, ...rest] = flags.name === undefined ? words : [flags.name, ...words];
  if (name === undefined) throw new UserError("usage", 'Name a tool. "skilldeck tools" lists them.');
  return { ...optionsOf(invocation, rest), name };
}

function optionsOf({ project, flags, write }: Invocation<typeof runFlags>, words: string[]): Options {
  const typed = flags.args ?? "";
  return {
    args: words.length === 0 ? typed : [...splitArguments(typed, project.host.platform), ...words],
    jsonArgs: flags.jsonArgs,
    timeoutMs: flags.timeoutMs,
    env: { keys: flags.envFilter, values: Object.fromEntries((flags.toolEnv ?? []).flatMap(parseAssignments)) },
    onOutput: flags.json ? undefined : write,
  };
}

/** A comma starts a new assignment only where a name and "=" follow it. */
function parseAssignments(typed: string): [string, string][] {
  return typed.split(/,\s*(?=\w+=)/).map((assignment) => {
    const [, name, value] = /^\s*(\w+)=(.*)$/s.exec(assignment) ?? [];
    if (name === undefined) throw usageError("--tool-env takes NAME=value, with commas between several.");
    return [name, value!];
  });
}

/** Standard output has had the scripts' own output, and gets nothing else. */
function report(results: (RunResult | Refusal)[], write: Invocation["write"]): string {
  for (const result of results) {
    const lines =
      "code" in result
        ? [result.stderr]
        : [...result.notes, `[tool ${result.name}: exit ${result.status} in ${formatNumber(result.duration_ms)} ms]`];
    write("stderr", `${lines.join("\n")}\n`);
  }
  return "";
}
