import { isatty } from "node:tty";
import { joinArguments, splitArguments } from "../../../core/gateway/arguments";
import type { Refusal } from "../../../core/gateway/refusal";
import type { RunResult } from "../../../core/gateway/run";
import { formatNumber } from "../../../core/system/text";
import type { InputOf } from "../../../operations/operation";
import { dryRunBatch, dryRunTool, runBatch, runToolAsPerson } from "../../../operations/scripts/run";
import { defineCommand, type Invocation } from "../../command";
import { dryRunFlag, listFlag, repeatedFlag, splitList, usageError } from "../../flags";

const runFlags = {
  toolEnv: repeatedFlag("K=V,K=V", "Set these variables for the script."),
  envFilter: listFlag("a,b", "Pass these variables, in place of those in tools.env."),
  dryRun: dryRunFlag,
};

type Options = Omit<InputOf<typeof runToolAsPerson>, "name">;

export const runCommands = [
  defineCommand({
    name: "tools run",
    arguments: "<tool> [-- argument...]",
    operation: runToolAsPerson,
    flags: runFlags,
    examples: ["tools run csv-summary__summarize -- sales.csv"],
    async run(invocation) {
      const run = invocation.flags.dryRun ? dryRunTool : runToolAsPerson;
      return run.run(invocation.project, singleRequest(invocation), invocation.caller);
    },
    print: (result, _style, { write }) =>
      "argv" in result ? JSON.stringify(result, null, 2) : report([result], write),
    exitCode: (result) => ("argv" in result || result.ok ? 0 : 1),
  }),
  defineCommand({
    name: "tools dry-run",
    arguments: "<tool> [-- argument...]",
    operation: dryRunTool,
    flags: runFlags,
    examples: ["tools dry-run csv-summary__summarize -- sales.csv"],
    run: (invocation) => dryRunTool.run(invocation.project, singleRequest(invocation), invocation.caller),
  }),
  defineCommand({
    name: "tools run-batch",
    arguments: "<a,b,c> [-- argument...]",
    operation: runBatch,
    flags: runFlags,
    examples: ["tools run-batch csv-summary__summarize --args sales.csv --dry-run"],
    async run(invocation) {
      const { project, input, words, passed, flags, caller } = invocation;
      const names = input.names ?? splitList(words.slice(0, words.length - passed.length).join(","));
      return (flags.dryRun ? dryRunBatch : runBatch).run(project, { ...optionsOf(invocation, passed), names }, caller);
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

function singleRequest(
  invocation: Invocation<typeof runFlags, Options & { name?: string }>,
): Options & { name: string } {
  const { words, input } = invocation;
  const [name, ...rest] = input.name === undefined ? words : [input.name, ...words];
  if (name === undefined) throw usageError("Name a tool.", 1).suggest("listTools");
  return { ...optionsOf(invocation, rest), name };
}

function optionsOf({ project, input, flags, write }: Invocation<typeof runFlags, Options>, words: string[]): Options {
  const typed = String(input.args ?? "");
  return {
    ...input,
    args: words.length === 0 ? typed : [...splitArguments(typed, project.host), ...words],
    env: { keys: flags.envFilter, values: Object.fromEntries((flags.toolEnv ?? []).flatMap(parseAssignments)) },
    // The script runs in the background of a terminal, where it could not read what is typed.
    stdin: isatty(0) ? undefined : { inherit: true },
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
