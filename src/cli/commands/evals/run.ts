import { UserError } from "../../../core/system/errors";
import { count, formatNumber } from "../../../core/system/text";
import { setBaseline } from "../../../operations/evals-baseline";
import { runEvals } from "../../../operations/evals-run";
import { defineCommand } from "../../command";
import { dryRun, list, number, text, toggle } from "../../flags";
import { checkFlags, checkOptions, evals, modelIn, onlySkill, triggerFlags } from "./flags";
import { printBriefly, printRun, printVerdict } from "./print";

export const runCommands = [
  defineCommand({
    name: "evals run",
    arguments: "[skill...]",
    summary: "Test skills: triggers with the router or a model, and quality with a model",
    flags: {
      all: toggle("every skill that has a suite"),
      case: list("id", "only these: a case's id, or trigger-<n>"),
      description: text("text", "try the triggers with this description, and record nothing"),
      junit: text("file", "also write a JUnit report"),
      workspace: text("dir", "write the results here"),
      evals,
      router: toggle("use no model, even if the environment names one"),
      ...triggerFlags,
      qualityRuns: number("n", "how often each case runs in each configuration (default 1)"),
      againstBaseline: toggle("compare with the skill as it was at its baseline, instead of with no skill"),
      ...checkFlags,
      dryRun,
    },
    examples: [
      "evals run release-notes",
      "evals run --all --junit evals.xml",
      "evals run release-notes --endpoint http://127.0.0.1:8080/v1 --model local",
    ],
    async run(invocation) {
      const { project, words, flags, cwd, caller, write } = invocation;
      const model = flags.router ? undefined : await modelIn(invocation);
      const renamed = { skills: words, only: flags.case, triggerTimeoutMs: flags.triggerTimeout };
      const input = { ...flags, ...checkOptions(flags), ...renamed, cwd, model };
      if (model && !flags.dryRun) {
        const { planned } = await runEvals(project, { ...input, dryRun: true }, caller);
        if (planned.length > 0)
          write(
            "stderr",
            `Ahead: ${describeCalls(planned)} to ${model.name}.
`,
          );
      }
      const result = await runEvals(project, input, caller);
      const { runs, errors } = result;
      if (flags.all || runs.length + errors.length > 1) return result;
      if (errors[0]) throw new UserError(errors[0].code, errors[0].message, 2);
      return runs[0] ?? result;
    },
    print(result, style) {
      if ("gates" in result) return printRun(result, style);
      const { runs, errors, planned, verdict, dry_run } = result;
      const broken = errors.map(({ skill, message }) => `${style.red("ERROR")} ${skill}: ${message}`);
      if (dry_run) {
        const lines = planned.map(
          ({ skill, queries, cases }) =>
            `Would test ${skill}: ${count(queries, "query", "queries")}, ${count(cases, "case")}.`,
        );
        return [...lines, `That takes ${describeCalls(planned)}.`, ...broken];
      }
      const passed = runs.filter((run) => run.verdict === "PASS").length;
      const total = `${passed} of ${count(runs.length + errors.length, "skill")} passed: ${printVerdict(verdict, style)}`;
      return [...runs.flatMap((run) => printBriefly(run, style)), ...broken, total];
    },
    exitCode(result) {
      if ("errors" in result && result.errors.length > 0) return 2;
      return result.verdict === "PASS" || ("dry_run" in result && result.dry_run) ? 0 : 1;
    },
  }),
  defineCommand({
    name: "evals baseline",
    arguments: "<skill>",
    summary: "Make a skill's latest run the one that later runs are compared with",
    flags: { dryRun },
    examples: ["evals baseline release-notes"],
    run: ({ project, words, flags, cwd, caller }) =>
      setBaseline(project, { skill: onlySkill(words), cwd, dryRun: flags.dryRun }, caller),
    print: ({ skill, date, passed, total, accepted, notes, dry_run }, style) => [
      `The baseline of ${skill} ${dry_run ? "would be" : "is now"} the run of ${date.slice(0, 10)}: ${passed} of ${count(total, "check")} passed.`,
      ...(accepted.length > 0 ? [style.yellow(`That accepts ${count(accepted.length, "regression")}.`)] : []),
      ...notes.map((note) => style.dim(note)),
    ],
  }),
];

function describeCalls(planned: readonly { model_calls: { min: number; max: number } }[]): string {
  const total = (bound: "min" | "max"): number => planned.reduce((sum, { model_calls }) => sum + model_calls[bound], 0);
  const rest = total("max") > total("min") ? ` (up to ${formatNumber(total("max"))} if the cases use tools)` : "";
  return count(total("min"), "model call") + rest;
}
