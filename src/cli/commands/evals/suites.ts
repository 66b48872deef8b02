import { BLANK } from "../../../core/examples/triggers";
import { count } from "../../../core/system/text";
import { checkEvals, initEvals } from "../../../operations/evals/suites";
import { defineCommand } from "../../command";
import { levelFlags, levelsFrom } from "./flags";
import { printFinding } from "./print";

export const suiteCommands = [
  defineCommand({
    name: "evals check",
    operation: checkEvals,
    flags: levelFlags,
    examples: ["evals check", "evals check ./skills --strict", "evals check release-notes --level CHANGELOG=off"],
    run: ({ project, input, flags, caller }) =>
      checkEvals.run(project, { ...input, levels: levelsFrom(flags) }, caller),
    print({ results }, style) {
      const total = (level: "errors" | "warnings"): number => results.flatMap((result) => result[level]).length;
      return [
        ...results.flatMap(({ findings }) => findings).map((finding) => printFinding(finding, style)),
        `${count(results.length, "skill")}, ${count(total("errors"), "error")}, ${count(total("warnings"), "warning")}`,
      ];
    },
    exitCode: ({ ok, results }) => (results.some(({ readable }) => !readable) ? 2 : ok ? 0 : 1),
  }),
  defineCommand({
    name: "evals init",
    operation: initEvals,
    examples: ["evals init release-notes"],
    print: ({ skill, files, neighbours, dry_run }, style) => [
      ...files.map((file) => `${dry_run ? "Would write" : "Wrote"} ${style.path(file)}`),
      ...(neighbours.length > 0 ? [`Its nearest neighbours: ${neighbours.join(", ")}.`] : []),
      `Replace each ${BLANK}, then run "skilldeck evals run ${skill}".`,
    ],
  }),
];
