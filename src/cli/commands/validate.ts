import { count } from "../../core/system/text";
import { isError, validateSkills } from "../../operations/validate";
import { defineCommand } from "../command";

export const commands = [
  defineCommand({
    name: "validate",
    arguments: "[skill...]",
    summary: "Check skills against the Agent Skills spec",
    examples: ["validate", "validate release-notes --json"],
    run: ({ project, words, caller }) => validateSkills(project, { names: words }, caller),
    print({ total, problems }, style) {
      const paint = { error: style.red, warning: style.yellow, info: style.dim };
      const errors = problems.filter(isError).length;
      return [
        ...problems.map(
          ({ file, line, severity, message, code }) =>
            `${style.path(file)}:${line}: ${paint[severity](severity)}: ${message} ${style.dim(`[${code}]`)}`,
        ),
        `${count(total, "skill")}, ${count(errors, "error")}, ${count(problems.length - errors, "other problem")}`,
      ];
    },
    exitCode: ({ problems }) => (problems.some(isError) ? 1 : 0),
  }),
];
