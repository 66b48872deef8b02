import {
  comparisonNotes,
  comparisonRow,
  type ComparisonRow,
  comparisonTable,
} from "../../../core/evals/run/comparison";
import { UserError } from "../../../core/system/errors";
import { count, formatNumber } from "../../../core/system/text";
import { setBaseline } from "../../../operations/evals/baseline";
import { runEvals } from "../../../operations/evals/run";
import { defineCommand } from "../../command";
import { switchFlag, usageError, yes } from "../../flags";
import { modelFlags } from "../../model-flags";
import type { Style } from "../../style";
import { levelFlags, levelsFrom, modelIn } from "./flags";
import { printBriefly, printRun, printVerdict } from "./print";

export const runCommands = [
  defineCommand({
    name: "evals run",
    operation: runEvals,
    flags: {
      router: switchFlag("Use no model, even if the environment names one."),
      ...modelFlags,
      ...levelFlags,
      yes,
    },
    examples: [
      "evals run release-notes",
      "evals run release-notes --agent claude-code,codex --compare-hooks",
      "evals run --all --isolated --junit evals.xml",
      "evals run release-notes --endpoint http://127.0.0.1:8080/v1 --model local",
    ],
    async run(invocation) {
      const { project, flags, caller, write } = invocation;
      const hasAgents = Boolean(invocation.input.agents?.length);
      if (hasAgents && flags.router) throw usageError("Choose either --router or --agent.");
      // Beside agents a model is only the judge, and one that the environment happens to name is not meant for that.
      const isWanted = hasAgents ? Boolean(flags.endpoint ?? flags.model) : !flags.router;
      const model = isWanted ? await modelIn(invocation) : undefined;
      const input = { ...invocation.input, levels: levelsFrom(flags), model };
      if (model && !hasAgents && !input.dryRun) {
        const { planned } = await runEvals.run(project, { ...input, dryRun: true }, caller);
        if (planned.length > 0) write("stderr", `Ahead: ${describeCalls(planned)} to ${model.name}.\n`);
      }
      const result = await runEvals.run(project, input, caller);
      const { runs, errors } = result;
      if (input.all || runs.length + errors.length > 1) return result;
      if (errors[0])
        throw Object.assign(new UserError(errors[0].code, errors[0].message, 2), { nextSteps: errors[0].next_steps });
      return runs[0] ?? result;
    },
    print(result, style, { input }) {
      if ("gates" in result)
        return [
          ...(result.model === null ? [] : printComparison([comparisonRow(result)], style)),
          ...printRun(result, style),
        ];
      const { runs, errors, planned, obstacles = [], verdict, dry_run } = result;
      const broken = errors.map(({ skill, message }) => `${style.red("ERROR")} ${skill}: ${message}`);
      if (dry_run) {
        const lines = planned.map(
          ({ skill, queries, cases }) =>
            `Would test ${skill}: ${count(queries, "query", "queries")}, ${count(cases, "case")}.`,
        );
        const runsAhead = planned.reduce((sum, { model_calls }) => sum + model_calls.max, 0);
        const cost = input.agents?.length ? `up to ${count(runsAhead, "agent run")}` : describeCalls(planned);
        return [...lines, `That takes ${cost}.`, ...obstacles.map((obstacle) => style.yellow(obstacle)), ...broken];
      }
      const passed = runs.filter((run) => run.verdict === "PASS").length;
      const total = `${passed} of ${count(runs.length + errors.length, runs.some(({ agent }) => agent) ? "run" : "skill")} passed: ${printVerdict(verdict, style)}`;
      const compared = runs.some(({ model }) => model !== null) ? printComparison(result.comparison, style) : [];
      return [...compared, ...printBriefly(runs, style), ...broken, total];
    },
    exitCode(result) {
      if ("errors" in result && result.errors.length > 0) return 2;
      return result.verdict === "PASS" || ("dry_run" in result && result.dry_run) ? 0 : 1;
    },
  }),
  defineCommand({
    name: "evals baseline",
    operation: setBaseline,
    examples: ["evals baseline release-notes"],
    print: ({ skill, date, passed, total, accepted, shared, notes, dry_run }, style) => [
      `The baseline of ${skill} ${dry_run ? "would be" : "is now"} the run of ${date.slice(0, 10)}: ${passed} of ${count(total, "check")} passed.`,
      ...(accepted.length > 0 ? [style.yellow(`That accepts ${count(accepted.length, "regression")}.`)] : []),
      ...(shared ? [`Commit ${style.path(shared)}, so that every isolated run is compared with it.`] : []),
      ...notes.map((note) => style.dim(note)),
    ],
  }),
];

function printComparison(rows: readonly ComparisonRow[], style: Style): string[] {
  if (
    rows.every(({ trigger_rate, false_trigger_rate, pass_rate }) => !(trigger_rate ?? false_trigger_rate ?? pass_rate))
  )
    return [];
  const [heading = [], ...cells] = comparisonTable(rows);
  // In a pipe a table has no heading, but these columns depend on what was measured and cannot be read without one.
  const showsHeading = style.table(heading, []) !== "";
  return [
    style.table(heading, showsHeading ? cells : [heading, ...cells]),
    ...comparisonNotes(rows).map(style.dim),
    "",
  ];
}

function describeCalls(planned: readonly { model_calls: { min: number; max: number } }[]): string {
  const total = (bound: "min" | "max"): number => planned.reduce((sum, { model_calls }) => sum + model_calls[bound], 0);
  const rest = total("max") > total("min") ? ` (up to ${formatNumber(total("max"))} if the cases use tools)` : "";
  return count(total("min"), "model call") + rest;
}
